#include "md/output/thermo.h"

#include "md/commands/command.h"
#include "md/modules/thermometer.h"

static const pt_name DEFAULT_THERMOMETER = {"thermo_temp"};

static pt_status add_keyword(pt_list *columns, const char *name) {
  return pt_add_column(columns, (pt_column){.keyword = pt_find_keyword(name)});
}

static pt_status add_defaults(pt_list *columns, bool is_multi) {
  static const char *const NAMES[][14] = {
      {"step", "temp", "epair", "emol", "etotal", "press", "vol"},
      {"etotal", "ke", "temp", "pe", "ebond", "eangle", "edihed", "eimp", "evdwl", "ecoul", "elong",
       "press", "vol"}};
  for (const char *const *name = NAMES[is_multi]; *name; name++)
    PT_PASS(add_keyword(columns, *name));
  return PT_OK;
}

pt_status pt_thermo_begin(pt_md *md) {
  md->thermo = (pt_thermo){.thermometer = DEFAULT_THERMOMETER, .norm = PT_NORM_BY_UNITS};
  PT_PASS(pt_agree(md->ctx, add_defaults(&md->thermo.columns, false)));
  PT_PASS(pt_add_compute(md, (pt_module){.id = DEFAULT_THERMOMETER, .group = 1}, "temp", NULL));
  PT_PASS(pt_add_compute(md, (pt_module){.id = {"thermo_press"}, .group = 1}, "pressure",
                         "thermo_temp"));
  return pt_add_compute(md, (pt_module){.id = {"thermo_pe"}, .group = 1}, "pe", NULL);
}

void pt_thermo_destroy(pt_thermo *thermo) { pt_list_free(&thermo->columns); }

double pt_thermo_shown(const pt_md *md, pt_quantity quantity) {
  const bool per_atom =
      md->thermo.norm == PT_NORM_BY_UNITS ? md->units->reduced : md->thermo.norm == PT_NORM_YES;
  return quantity.extensive && per_atom && md->atoms ? quantity.value / (double)md->atoms
                                                     : quantity.value;
}

static int64_t columns_shown(const pt_md *md) {
  bool changes = pt_box_shrinks(&md->box);
  for (int64_t k = 0; k < md->fixes.count; k++)
    changes |= pt_module_at(&md->fixes, k)->style->changes_box;
  return md->thermo.columns.count - (!md->thermo.custom && !changes);
}

static void write_header(const pt_md *md, int64_t count) {
  const pt_column *columns = md->thermo.columns.items;
  for (int64_t k = 0; k < count && !md->thermo.is_multi; k++) {
    const int room =
        (int)pt_max((columns[k].whole ? 11 : 14) - (int64_t)strlen(columns[k].title), 0);
    pt_console_print(md, "%*s%s%*s%s", room / 2, "", columns[k].title, room - room / 2, "",
                     k + 1 < count ? " " : "\n");
  }
}

void pt_thermo_repeat_header(pt_md *md) {
  pt_console *console = &md->session.console;
  const pt_journal log = console->log;
  console->log = (pt_journal){0};
  if (!console->screen_file.path) write_header(md, columns_shown(md));
  console->log = log;
}

static void write_block(pt_md *md, const pt_quantity *values, int64_t count) {
  const pt_column *columns = md->thermo.columns.items;
  pt_console_print(md, "------------ Step %14" PRId64 " ----- CPU = %12.7g (sec) -------------",
                   md->step, md->run_started > 0 ? pt_now() - md->run_started : 0);
  for (int64_t k = 0; k < count; k++) {
    char cell[PT_LONGEST_CELL + 1];
    pt_print_cell(&columns[k], columns[k].whole ? "%14" PRId64 : "%14.4f",
                  pt_thermo_shown(md, values[k]), cell);
    pt_console_print(md, "%s%-8s = %s%s", k % 3 ? "" : "\n", columns[k].title, cell,
                     k + 1 < count ? " " : "\n");
  }
}

pt_status pt_thermo_write(pt_md *md, bool with_header) {
  const pt_column *columns = md->thermo.columns.items;
  const int64_t count = columns_shown(md);
  pt_quantity values[PT_MOST_COLUMNS] = {{0}};
  for (int64_t k = 0; k < count; k++)
    PT_PASS(columns[k].keyword ? pt_keyword_value(md, columns[k].keyword, &values[k].value)
                               : pt_reference_value(md, &columns[k].reference, &values[k]));
  if (with_header) write_header(md, count);
  if (md->thermo.is_multi) write_block(md, values, count);
  for (int64_t k = 0; k < count && !md->thermo.is_multi; k++) {
    char cell[PT_LONGEST_CELL + 1];
    pt_print_cell(&columns[k], columns[k].whole ? "%10" PRId64 " " : "% -14.8g",
                  pt_thermo_shown(md, values[k]), cell);
    pt_console_print(md, "%s%s", cell, k + 1 < count ? " " : "\n");
  }
  return md->thermo.flushes ? pt_console_flush(md) : PT_OK;
}

static pt_status run_thermo(pt_md *md, pt_args *args) {
  md->thermo.every = pt_take_whole(args, "an interval", 0, INT64_MAX);
  return args->status;
}

static bool is_column(const char *word) { return pt_find_keyword(word) || pt_is_reference(word); }

static pt_status check_thermo_style(pt_args *args) {
  args->next++;
  return pt_check_words(args, is_column, "thermo keyword");
}

static pt_status take_column(const pt_md *md, pt_args *args, pt_list *columns) {
  if (!pt_is_reference(pt_peek(args))) return add_keyword(columns, pt_take_text(args, "a keyword"));
  return pt_take_referring_columns(md, args, PT_OVER_ROWS, columns);
}

/* As in lmp, a new style undoes thermo_modify. */
static pt_status run_thermo_style(pt_md *md, pt_args *args) {
  const char *style = pt_take_text(args, "a style");
  pt_thermo thermo = {.custom = pt_same(style, "custom"),
                      .is_multi = pt_same(style, "multi"),
                      .every = md->thermo.every,
                      .thermometer = DEFAULT_THERMOMETER,
                      .norm = PT_NORM_BY_UNITS};
  pt_status status = thermo.custom ? PT_OK : add_defaults(&thermo.columns, thermo.is_multi);
  while (thermo.custom && status == PT_OK && pt_more(args))
    status = take_column(md, args, &thermo.columns);
  pt_thermo_destroy(status == PT_OK ? &md->thermo : &thermo);
  if (status == PT_OK) md->thermo = thermo;
  return status;
}

static pt_status use_thermometer(pt_md *md, pt_name id) {
  pt_thermometer *meter = NULL;
  pt_module *pressure = NULL;
  PT_PASS(pt_find_thermometer(md, id.text, &meter));
  PT_PASS(pt_need_module(md, false, "thermo_press", &pressure));
  md->thermo.thermometer = pressure->thermometer = id;
  return PT_OK;
}

static pt_status run_thermo_modify(pt_md *md, pt_args *args) {
  pt_thermo *thermo = &md->thermo;
  while (pt_more(args)) {
    if (pt_take_if(args, "temp")) PT_PASS(use_thermometer(md, pt_take_name(args)));
    if (pt_take_if(args, "format")) PT_PASS(pt_take_format(args, &thermo->columns));
    if (pt_take_if(args, "norm")) thermo->norm = pt_take_switch(args) ? PT_NORM_YES : PT_NORM_NO;
    if (pt_take_if(args, "flush")) thermo->flushes = pt_take_switch(args);
    if (pt_take_if(args, "line"))
      thermo->is_multi = pt_same(pt_take_text(args, "a style"), "multi");
    if (pt_take_if(args, "lost"))
      thermo->lost =
          (pt_loss_rule)pt_take_choice(args, (const char *[]){"error", "warn", "ignore", NULL});
  }
  return args->status;
}

const pt_command PT_THERMO_COMMANDS[] = {
    {"thermo", "%N", PT_ANY_TIME, run_thermo},
    {"thermo_style", "( one | multi | custom $KEYWORD ... )", PT_ANY_TIME, run_thermo_style,
     check_thermo_style},
    {"thermo_modify",
     "{ temp $ID | norm|flush ?yes/no | lost error|warn|ignore | line one|multi | " PT_FORMAT_USAGE
     " }",
     PT_ANY_TIME, run_thermo_modify},
    {0}};
