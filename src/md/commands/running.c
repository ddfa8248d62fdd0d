#include "md/commands/command.h"
#include "md/modules/legacy.h"
#include "md/output/dump.h"
#include "md/run/minimize.h"

static pt_status run_run(pt_md *md, pt_args *args) {
  const int64_t done = pt_has_option(args, "upto") ? md->step : 0;
  const int64_t steps = pt_take_whole(args, "the number of steps", done, PT_LAST_STEP) - done;
  return args->status == PT_OK ? pt_run_dynamics(md, steps, pt_switch_or(args, "post", true))
                               : args->status;
}

static pt_status run_minimize(pt_md *md, pt_args *args) {
  pt_minimize_limits limits;
  limits.energy_tolerance = pt_take_at_least(args, "a tolerance", 0);
  limits.force_tolerance = pt_take_at_least(args, "a tolerance", 0);
  limits.most_iterations = pt_take_whole(args, "the number of iterations", 0, PT_LAST_STEP);
  limits.most_evaluations = pt_take_whole(args, "the number of evaluations", 0, INT64_MAX);
  return args->status == PT_OK ? pt_minimize(md, limits) : args->status;
}

static pt_status run_min_style(pt_md *md, pt_args *args) {
  md->minimizer = pt_take_if(args, "fire") ? &PT_MINIMIZER_FIRE : &PT_MINIMIZER_CG;
  return PT_OK;
}

static pt_status run_reset_timestep(pt_md *md, pt_args *args) {
  const int64_t step = pt_take_whole(args, "a step", 0, PT_LAST_STEP);
  PT_PASS(args->status);
  if (step < md->step) md->time_then = 0, md->step_then = step; /* going back restarts the time */
  md->step = step;
  for (int64_t k = 0; k < md->dumps.count; k++) ((pt_dump *)md->dumps.items)[k].last_written = -1;
  return PT_OK;
}

const pt_command PT_RUN_COMMANDS[] = {{"run", "%N { post ?yes/no | upto }", PT_AFTER_BOX, run_run,
                                       .only_moves_atoms = true, .skip = pt_forget_legacies},
                                      {"run_style", "verlet|verlet/kk"},
                                      {"minimize", "#ETOL #FTOL %ITERATIONS %EVALUATIONS",
                                       PT_AFTER_BOX, run_minimize, .only_moves_atoms = true,
                                       .skip = pt_forget_legacies},
                                      {"min_style", "cg|fire", PT_ANY_TIME, run_min_style},
                                      {"reset_timestep", "%N", PT_ANY_TIME, run_reset_timestep},
                                      {0}};
