/* The commands for data and restart files. */
#include "md/commands/command.h"
#include "md/engine/engine.h"
#include "md/formats/data_file.h"
#include "md/formats/restart_file.h"

static pt_status run_read_data(pt_md *md, pt_args *args) {
  int spare_types[1 + PT_TERM_KINDS];
  PT_PASS(pt_take_type_counts(md, args, "extra/", spare_types));
  return pt_read_data(md, pt_peek(args), spare_types);
}

static pt_status check_name(pt_args *args) { return pt_check_text_file(pt_peek(args), false); }

static pt_status foresee(pt_md *md, pt_args *args) {
  return pt_foresee_output(md, pt_peek(args), false);
}

static pt_status run_write_data(pt_md *md, pt_args *args) {
  return pt_write_data(md, pt_peek(args),
                       pt_has_option(args, "nocoeff")     ? PT_NO_COEFFICIENTS
                       : pt_option_is(args, "pair", "ij") ? PT_ALL_PAIRS
                                                          : PT_LIKE_PAIRS);
}

static pt_status check_restart_names(pt_args *args) {
  for (; pt_more(args); args->next++)
    if (strchr(pt_peek(args), '%')) return pt_check_text_file(pt_peek(args), false);
  return PT_OK;
}

static pt_status run_write_restart(pt_md *md, pt_args *args) {
  PT_PASS(pt_wrap_store(md));
  return pt_write_restart(md, pt_peek(args));
}

static pt_status run_read_restart(pt_md *md, pt_args *args) {
  return pt_read_restart(md, pt_peek(args));
}

/* The file brings groups of its own. */
static pt_status rehearse_read_restart(pt_md *md, pt_args *args) {
  (void)args;
  return pt_note_id(md, "restart", "");
}

/* As in lmp, a single name without a * gets the step at its end. */
static pt_status run_restart(pt_md *md, pt_args *args) {
  pt_restart_plan *plan = &md->restarts;
  const int64_t every = pt_take_whole(args, "an interval", 0, PT_LAST_STEP);
  const int files = args->count - args->next;
  if (every && files == 0) PT_REJECT(args, "restart lacks a file; add it");
  PT_PASS(args->status);
  for (int k = 0; k < 2; k++) pt_free(plan->paths[k]);
  *plan = (pt_restart_plan){0};
  for (int k = 0; k < files; k++) {
    const char *name = pt_take_text(args, "a file");
    pt_path path;
    snprintf(path.text, sizeof path.text, "%s%s", name,
             files == 1 && !strchr(name, '*') ? ".*" : "");
    PT_PASS(pt_agree(md->ctx, pt_copy_text(&plan->paths[k], path.text)));
    PT_PASS(pt_check_writable(md->ctx, pt_path_for_step(md, path.text, 0).text));
  }
  plan->every = every;
  return PT_OK;
}

const pt_command PT_DATA_COMMANDS[] = {
    {"read_data",
     "$FILE { "
     "extra/atom/types|extra/bond/types|extra/angle/types|extra/dihedral/types|extra/improper/"
     "types %N | " PT_ROOM_USAGE " }",
     PT_BEFORE_BOX, run_read_data},
    {"write_data", "$FILE { pair ii|ij | nocoeff | nofix }", PT_AFTER_BOX, run_write_data,
     check_name, foresee, true},
    {"read_restart", "$FILE [ remap ]", PT_BEFORE_BOX, run_read_restart, check_restart_names,
     rehearse_read_restart},
    {"write_restart", "$FILE", PT_AFTER_BOX, run_write_restart, check_restart_names, foresee, true},
    {"restart", "%N [ $FILE [ $OTHER ] ]", PT_ANY_TIME, run_restart, check_restart_names},
    {0}};
