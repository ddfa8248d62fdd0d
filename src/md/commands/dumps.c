#include "md/commands/command.h"
#include "md/output/dump.h"

static pt_status check_dump(pt_args *args) {
  if (args->count > 5) PT_PASS(pt_check_text_file(args->words[5]));
  args->next = 3;
  if (!pt_more(args)) return PT_OK;
  const bool custom = pt_take_if(args, "custom");
  if (!custom && !pt_take_if(args, "atom") && !pt_take_if(args, "xyz"))
    return pt_no_such_style("dump", pt_peek(args));
  PT_PASS(pt_match_usage(args, custom ? "%N $FILE $COLUMN ..." : "%N $FILE"));
  for (args->next = 6; pt_more(args); args->next++)
    if (!pt_find_property(pt_peek(args)) && strncmp(pt_peek(args), "v_", 2) != 0)
      PT_REJECT(args, "the dump column '%s' is not supported; the manual lists those that are",
                pt_peek(args));
  return args->status;
}

static pt_dump *find_dump(const pt_md *md, const char *id) {
  pt_dump *all = md->dumps.items;
  for (int64_t k = 0; k < md->dumps.count; k++)
    if (pt_same(all[k].id.text, id)) return &all[k];
  return NULL;
}

static pt_status take_dump(const pt_md *md, pt_args *args, pt_dump **dump) {
  const pt_name id = pt_take_name(args);
  *dump = find_dump(md, id.text);
  return *dump ? PT_OK : PT_FAIL(PT_ERR_INPUT, "there is no dump '%s'; define it first", id.text);
}

static pt_status add_column(const pt_md *md, pt_dump *dump, const char *name) {
  pt_column column = {.property = pt_find_property(name), .reference = {'v'}};
  if (column.property) PT_PASS(pt_need_property(md, column.property));
  else snprintf(column.reference.id.text, sizeof column.reference.id.text, "%s", name + 2);
  return pt_add_column(&dump->columns, column);
}

static pt_status describe(const pt_md *md, pt_args *args, pt_dump *dump) {
  static const char *const FIXED[][6] = {
      [PT_DUMP_ATOM] = {"id", "type", "xs", "ys", "zs"}, [PT_DUMP_XYZ] = {"type", "x", "y", "z"}};
  dump->id = pt_take_name(args);
  if (find_dump(md, dump->id.text))
    PT_REJECT(args, "there is a dump '%s' already; undump it first", dump->id.text);
  dump->group = pt_take_group(md, args);
  dump->style =
      (pt_dump_style)pt_take_choice(args, (const char *[]){"atom", "custom", "xyz", NULL});
  dump->every = pt_take_whole(args, "an interval", 1, INT64_MAX);
  PT_PASS(args->status);
  PT_PASS(pt_copy_text(&dump->path, pt_take_text(args, "a file")));
  for (const char *const *name = FIXED[dump->style]; *name; name++)
    PT_PASS(add_column(md, dump, *name));
  while (pt_more(args)) PT_PASS(add_column(md, dump, pt_take_text(args, "a column")));
  return PT_OK;
}

static pt_status run_dump(pt_md *md, pt_args *args) {
  pt_dump dump = {.last_written = -1};
  pt_status status = describe(md, args, &dump);
  if (status == PT_OK) status = pt_list_reserve(&md->dumps, md->dumps.count + 1, sizeof dump);
  status = pt_agree(md->ctx, status);
  if (status == PT_OK && !strchr(dump.path, '*'))
    status = pt_journal_open(md->ctx, &dump.file, dump.path, false);
  if (status == PT_OK) return PT_APPEND(&md->dumps, dump);
  pt_dump_destroy(&dump);
  return status;
}

static pt_status run_dump_modify(pt_md *md, pt_args *args) {
  pt_dump *dump = NULL;
  PT_PASS(take_dump(md, args, &dump));
  while (pt_more(args)) {
    if (pt_take_if(args, "format")) PT_PASS(pt_take_format(args, &dump->columns));
    if (!pt_take_if(args, "sort")) continue;
    const bool by_id = pt_take_if(args, "id") || pt_take_if(args, "off");
    const int64_t sort =
        by_id ? 0 : pt_take_whole(args, "a column", -dump->columns.count, dump->columns.count);
    if (args->status == PT_OK) dump->sort = sort;
  }
  return args->status;
}

static pt_status run_undump(pt_md *md, pt_args *args) {
  pt_dump *dump = NULL;
  PT_PASS(take_dump(md, args, &dump));
  pt_dump_destroy(dump);
  *dump = ((pt_dump *)md->dumps.items)[--md->dumps.count];
  return PT_OK;
}

const pt_command PT_DUMP_COMMANDS[] = {
    {"dump", "$ID $GROUP $STYLE ...", PT_AFTER_BOX, run_dump, check_dump},
    {"dump_modify", "$ID { sort off|id|%COLUMN | " PT_FORMAT_USAGE " }", PT_AFTER_BOX,
     run_dump_modify},
    {"undump", "$ID", PT_AFTER_BOX, run_undump},
    {0}};
