#include "md/commands/command.h"
#include "md/output/dump.h"

static const char *const STYLES[] = {"atom", "custom", "xyz", "cfg", "image", "movie", NULL};
static const char *const COLUMN_USAGES[] = {
    "", "$COLUMN ...", "", "mass type ( xs ys zs | xsu ysu zsu ) ...", "...", "..."};
static const char MODIFY_USAGE[] = "{ sort off|id|%COLUMN | append|first|flush|scale|image ?yes/no "
                                   "| pad %DIGITS | " PT_FORMAT_USAGE " }";

void pt_print_dump_styles(FILE *out) {
  for (int k = 0; STYLES[k]; k++) {
    pt_name usage;
    snprintf(usage.text, sizeof usage.text, "N FILE %s", COLUMN_USAGES[k]);
    pt_print_usage(out, "dump ID GROUP", STYLES[k], usage.text);
  }
  pt_print_usage(out, "dump ID GROUP custom N FILE", "", "element|" PT_PROPERTY_USAGE);
  pt_print_usage(out, "dump_modify ID", "", MODIFY_USAGE);
  pt_print_usage(out, "dump_modify ID", "element", "$NAME ...");
}

static bool is_picture(const char *style) {
  return pt_same(style, "image") || pt_same(style, "movie");
}

static bool is_column(const char *word) {
  return pt_find_property(word) || pt_is_reference(word) || pt_same(word, "element");
}

static bool is_modifier(const char *word) {
  return pt_is_one_of(word, "element sort append first flush scale image pad format every header "
                            "units time thresh region");
}

/* The usage cannot count the elements, so it is matched between them. */
static pt_status check_modifiers(pt_args args) {
  for (const int end = args.count; args.next < end;) {
    for (args.count = args.next; args.count < end && !pt_same(args.words[args.count], "element");)
      args.count++;
    PT_PASS(pt_match_usage(&args, MODIFY_USAGE));
    for (args.next = args.count + 1; args.next < end && !is_modifier(args.words[args.next]);)
      args.next++;
  }
  return PT_OK;
}

/* From the style on. Only `dump` has an interval, and only write_dump has words after `modify`. */
static pt_status check_form(pt_args args, bool has_interval) {
  int style = 0, end = args.next;
  if (!pt_more(&args)) return PT_OK;
  while (STYLES[style] && !pt_same(STYLES[style], pt_peek(&args))) style++;
  if (!STYLES[style]) return pt_no_such_style("dump", pt_peek(&args));
  args.next++;
  PT_PASS(pt_match_usage(&args, has_interval ? "%N $FILE ..." : "$FILE ..."));
  args.next += has_interval;
  if (style >= PT_DUMP_PICTURE || !pt_more(&args)) return PT_OK;
  const char *path = pt_take_text(&args, "a file");
  PT_PASS(pt_check_text_file(path, true));
  if (style == PT_DUMP_CFG && has_interval && !strchr(path, '*'))
    return PT_FAIL(PT_ERR_INPUT, "a cfg file holds one snapshot; put a * into '%s'", path);
  while (end < args.count && (has_interval || !pt_same(args.words[end], "modify"))) end++;
  PT_PASS(
      check_modifiers((pt_args){args.words, args.options, args.count, end + 1, args.open_ended}));
  args.count = end;
  PT_PASS(pt_match_usage(&args, COLUMN_USAGES[style]));
  return pt_check_words(&args, is_column, "dump column");
}

static pt_status check_dump(pt_args *args) { return args->next = 3, check_form(*args, true); }
static pt_status check_write_dump(pt_args *args) {
  return args->next = 2, check_form(*args, false);
}

static pt_status rehearse_dump(pt_md *md, pt_args *args) {
  if (args->count > 3 && is_picture(args->words[3]))
    return pt_note_id(md, "picture", args->words[1]);
  return args->count > 5 ? pt_foresee_output(md, args->words[5], true) : PT_OK;
}

static pt_status rehearse_write_dump(pt_md *md, pt_args *args) {
  return args->count > 3 && !is_picture(args->words[2])
             ? pt_foresee_output(md, args->words[3], true)
             : PT_OK;
}

static pt_dump *find_dump(const pt_md *md, const char *id) {
  pt_dump *all = md->dumps.items;
  for (int64_t k = 0; k < md->dumps.count; k++)
    if (pt_same(all[k].id.text, id)) return &all[k];
  return NULL;
}

/* It can tell only for a dump that it knows to be no picture. */
static pt_status rehearse_dump_modify(pt_md *md, pt_args *args) {
  const char *id = pt_peek(args);
  args->next++;
  return pt_was_given(md, "dump", id) && !pt_was_given(md, "picture", id) ? check_modifiers(*args)
                                                                          : PT_OK;
}

static pt_status take_dump(const pt_md *md, pt_args *args, pt_dump **dump) {
  const pt_name id = pt_take_name(args);
  *dump = find_dump(md, id.text);
  return *dump ? PT_OK : PT_FAIL(PT_ERR_INPUT, "there is no dump '%s'; define it first", id.text);
}

static pt_status add_properties(pt_dump *dump, const char *names) {
  for (pt_span rest = pt_span_of(names), word; pt_span_length(word = pt_take_word(&rest)) > 0;) {
    char name[8];
    snprintf(name, sizeof name, "%.*s", (int)pt_span_length(word), word.begin);
    PT_PASS(pt_add_column(&dump->columns, (pt_column){.property = pt_find_property(name)}));
  }
  return PT_OK;
}

static pt_status describe(const pt_md *md, pt_args *args, bool has_interval, pt_dump *dump) {
  dump->group = pt_take_group(md, args);
  dump->style = (pt_dump_style)pt_min(pt_take_choice(args, STYLES), PT_DUMP_PICTURE);
  if (has_interval) dump->every = pt_take_whole(args, "an interval", 1, INT64_MAX);
  PT_PASS(args->status);
  PT_PASS(pt_copy_text(&dump->path, pt_take_text(args, "a file")));
  if (dump->style == PT_DUMP_PICTURE) return PT_OK;
  if (dump->style == PT_DUMP_ATOM) PT_PASS(add_properties(dump, "id type xs ys zs"));
  if (dump->style == PT_DUMP_XYZ) PT_PASS(add_properties(dump, "type x y z"));
  while (pt_more(args) && !pt_take_if(args, "modify"))
    PT_PASS(pt_take_if(args, "element")
                ? pt_add_column(&dump->columns, (pt_column){"element", .is_element = true,
                                                            .property = pt_find_property("type")})
                : pt_take_atom_columns(md, args, &dump->columns));
  return PT_OK;
}

static pt_status take_elements(const pt_md *md, pt_args *args, pt_dump *dump) {
  if (!dump->elements) PT_PASS(PT_NEW(dump->elements, md->types + 1));
  for (int type = 1; type <= md->types; type++) {
    if (!pt_more(args)) PT_REJECT(args, "an element is missing; name one for each atom type");
    dump->elements[type] = pt_take_name(args);
  }
  if (pt_more(args) && !is_modifier(pt_peek(args)))
    PT_REJECT(args, "'%s' is an element too many; leave it out", pt_peek(args));
  return args->status;
}

static pt_status reshape(pt_args *args, bool of_images, pt_dump *dump) {
  if (dump->style != PT_DUMP_ATOM)
    return PT_FAIL(PT_ERR_INPUT, "scale and image are for dump atom; name the columns");
  const bool wanted = pt_take_switch(args),
             has_images = of_images ? wanted : dump->columns.count > 5;
  const bool is_scaled =
      of_images ? ((const pt_column *)dump->columns.items)[2].property->source == PT_OF_SCALED
                : wanted;
  dump->columns.count = 2;
  PT_PASS(add_properties(dump, is_scaled ? "xs ys zs" : "x y z"));
  return add_properties(dump, has_images ? "ix iy iz" : "");
}

static pt_status modify_one(const pt_md *md, pt_args *args, pt_dump *dump) {
  const char *keyword = pt_take_text(args, "a keyword");
  const int64_t columns = dump->columns.count;
  if (pt_same(keyword, "format")) return pt_take_format(args, &dump->columns);
  if (pt_same(keyword, "element")) return take_elements(md, args, dump);
  if (pt_same(keyword, "scale") || pt_same(keyword, "image"))
    return reshape(args, *keyword == 'i', dump);
  if (pt_same(keyword, "pad")) dump->digits = (int)pt_take_whole(args, "pad", 0, 20);
  else if (pt_same(keyword, "append")) dump->appends = pt_take_switch(args);
  else if (pt_same(keyword, "first")) dump->takes_first = pt_take_switch(args);
  else if (pt_same(keyword, "flush")) args->next++; /* every snapshot is */
  else if (pt_take_if(args, "id") || pt_take_if(args, "off")) dump->sort = 0;
  else dump->sort = pt_take_whole(args, "a column", -columns, columns);
  return args->status;
}

static pt_status modify(const pt_md *md, pt_args *args, pt_dump *dump) {
  if (dump->style == PT_DUMP_PICTURE) return PT_OK;
  PT_PASS(check_modifiers(*args));
  while (pt_more(args)) PT_PASS(modify_one(md, args, dump));
  return args->status;
}

static pt_status prepare(pt_md *md, const pt_dump *dump) {
  if (dump->style == PT_DUMP_PICTURE)
    return pt_agree(md->ctx, pt_console_skip(md, "dump image or movie"));
  PT_PASS(pt_check_writable(md->ctx, pt_path_for_step(md, dump->path, 0).text));
  return strchr(dump->path, '*') ? PT_OK : pt_journal_foresee(md->ctx, dump->path);
}

static pt_status run_dump(pt_md *md, pt_args *args) {
  pt_dump dump = {pt_take_name(args), .last_written = -1};
  if (find_dump(md, dump.id.text))
    PT_REJECT(args, "there is a dump '%s' already; undump it first", dump.id.text);
  pt_status status = describe(md, args, true, &dump);
  if (status == PT_OK) status = pt_list_reserve(&md->dumps, md->dumps.count + 1, sizeof dump);
  status = pt_agree(md->ctx, status);
  if (status == PT_OK) status = prepare(md, &dump);
  if (status == PT_OK) return PT_APPEND(&md->dumps, dump);
  pt_dump_destroy(&dump);
  return status;
}

static pt_status run_write_dump(pt_md *md, pt_args *args) {
  pt_dump dump = {0};
  pt_status status = describe(md, args, false, &dump);
  status = pt_agree(md->ctx, status == PT_OK ? modify(md, args, &dump) : status);
  if (status == PT_OK) status = prepare(md, &dump);
  if (status == PT_OK && dump.style != PT_DUMP_PICTURE && !pt_replays(md))
    status = pt_journal_finish(md->ctx, &dump.file, pt_dump_write(md, &dump));
  pt_dump_destroy(&dump);
  return status;
}

static pt_status run_dump_modify(pt_md *md, pt_args *args) {
  pt_dump *dump = NULL;
  PT_PASS(take_dump(md, args, &dump));
  return modify(md, args, dump);
}

static pt_status run_undump(pt_md *md, pt_args *args) {
  pt_dump *dump = NULL;
  PT_PASS(take_dump(md, args, &dump));
  pt_dump_destroy(dump);
  *dump = ((pt_dump *)md->dumps.items)[--md->dumps.count];
  return PT_OK;
}

const pt_command PT_DUMP_COMMANDS[] = {
    {"dump", "$ID $GROUP $STYLE ...", PT_AFTER_BOX, run_dump, check_dump, rehearse_dump},
    {"write_dump", "$GROUP $STYLE $FILE ... [ modify ... ]", PT_AFTER_BOX, run_write_dump,
     check_write_dump, rehearse_write_dump},
    {"dump_modify", "$ID ...", PT_AFTER_BOX, run_dump_modify, .rehearse = rehearse_dump_modify},
    {"undump", "$ID", PT_AFTER_BOX, run_undump},
    {0}};
