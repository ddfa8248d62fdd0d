#include "md/commands/command.h"

static pt_status skip(pt_md *md, pt_args *args) { return pt_console_skip(md, args->words[0]); }

/* These choose among ways to the same result, and partita makes those choices itself. */
static const pt_command HINTS[] = {
    {"atom_modify", "{ id yes | map $STYLE | first $GROUP | sort %EVERY #SIZE }"},
    {"balance", "#THRESHOLD $STYLE ..."},
    {"box", "$KEYWORD ...", PT_ANY_TIME, skip},
    {"comm_modify", "$KEYWORD ..."},
    {"comm_style", "brick|tiled"},
    {"min_modify", "$KEYWORD ...", PT_ANY_TIME, skip},
    {"newton", "?on/off [ ?on/off ]"},
    {"package", "$NAME ..."},
    {"processors", "%X|* %Y|* %Z|* ..."},
    {"suffix", "$STYLE ..."},
    {0}};

static const pt_command *const TABLES[] = {PT_FLOW_COMMANDS,
                                           PT_SETTING_COMMANDS,
                                           PT_LATTICE_COMMANDS,
                                           PT_REGION_COMMANDS,
                                           PT_BOX_COMMANDS,
                                           PT_CREATION_COMMANDS,
                                           PT_DELETION_COMMANDS,
                                           PT_RENUMBERING_COMMANDS,
                                           PT_DISPLACEMENT_COMMANDS,
                                           PT_SET_COMMANDS,
                                           PT_DATA_COMMANDS,
                                           PT_GROUP_COMMANDS,
                                           PT_VELOCITY_COMMANDS,
                                           PT_FORCE_FIELD_COMMANDS,
                                           PT_MODULE_COMMANDS,
                                           PT_THERMO_COMMANDS,
                                           PT_DUMP_COMMANDS,
                                           PT_RUN_COMMANDS,
                                           HINTS};

static const pt_command *find_command(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(TABLES); k++)
    for (const pt_command *each = TABLES[k]; each->name; each++)
      if (pt_same(each->name, name)) return each;
  return NULL;
}

pt_status pt_check_command(pt_args *args, const pt_command **command) {
  *command = find_command(args->words[0]);
  if (!*command)
    return PT_FAIL(PT_ERR_INPUT,
                   "the command '%.96s' is not supported; the manual lists those that are",
                   args->words[0]);
  PT_PASS(pt_match_usage(args, (*command)->usage));
  pt_args aside = *args;
  return (*command)->check ? (*command)->check(&aside) : PT_OK;
}

pt_name pt_take_style(pt_args *args) {
  static const char *const SUFFIXES[] = {"/opt",       "/omp",     "/gpu",  "/kk",
                                         "/kk/device", "/kk/host", "/intel"};
  pt_name name = pt_take_name(args);
  for (size_t k = 0; k < PT_COUNT_OF(SUFFIXES); k++) {
    char *suffix = strstr(name.text, SUFFIXES[k]);
    if (suffix && pt_same(suffix, SUFFIXES[k])) *suffix = '\0';
  }
  return name;
}

pt_status pt_no_such_style(const char *kind, const char *name) {
  return PT_FAIL(PT_ERR_INPUT,
                 "the %s style '%s' is not supported; the manual lists those that are", kind, name);
}

void pt_md_print_commands(FILE *out) {
  for (size_t k = 0; k < PT_COUNT_OF(TABLES); k++)
    for (const pt_command *each = TABLES[k]; each->name; each++)
      pt_print_usage(out, each->name, "", each->usage);
  pt_print_styles(out);
  pt_print_dump_styles(out);
  for (size_t k = 0; pt_keyword_at(k); k++)
    pt_print_usage(out, "thermo_style custom", pt_keyword_at(k)->name, "");
}
