#include "md/run/minimize.h"

#include "md/computes/totals.h"

typedef struct {
  int column, other;
  double keep, factor;
} blend;

static void blend_columns(pt_view atoms, const void *argument) {
  const blend by = *(const blend *)argument;
  double *values = atoms.table->columns[by.column].data;
  const double *others = atoms.table->columns[by.other].data;
  PT_FOR(&atoms.exec, i, 3 * atoms.count, values[i] = by.keep * values[i] + by.factor * others[i];);
}

void pt_blend_columns(pt_md *md, int column, double keep, double factor, int other) {
  pt_update_atoms(md, blend_columns, &(blend){column, other, keep, factor});
}

static pt_status take_stock(pt_descent *descent) {
  pt_md *md = descent->run->md;
  descent->energy = pt_potential_energy(md);
  descent->force2 = pt_column_dot(md, PT_FORCE, PT_FORCE);
  if (descent->relaxer) {
    double work = 0;
    PT_PASS(pt_relaxer_pull(md, descent->relaxer, &work, descent->pulls));
    descent->energy += work;
    for (int k = 0; k < PT_TENSOR; k++) descent->force2 += descent->pulls[k] * descent->pulls[k];
  }
  if (isfinite(descent->energy + descent->force2)) return PT_OK;
  return PT_FAIL(PT_ERR_NOT_FINITE,
                 "the energy or a force is not finite at step %" PRId64
                 "; start with 'pair_style soft'",
                 md->step);
}

pt_status pt_descent_evaluate(pt_descent *descent) {
  descent->evaluations++;
  PT_PASS(pt_run_forces(descent->run));
  return take_stock(descent);
}

bool pt_descent_begin_iteration(pt_descent *descent) {
  const pt_md *md = descent->run->md;
  if (!descent->stop && md->step == md->last_step) descent->stop = "max iterations";
  if (descent->stop) return false;
  descent->previous_energy = descent->energy;
  pt_run_count_step(descent->run);
  return true;
}

static double shown(const pt_md *md, double energy) {
  return pt_thermo_shown(md, (pt_quantity){energy, true});
}

pt_status pt_descent_end_iteration(pt_descent *descent, bool counts) {
  const pt_minimize_limits *limits = &descent->limits;
  const double now = shown(descent->run->md, descent->energy),
               before = shown(descent->run->md, descent->previous_energy);
  if (descent->stop) return PT_OK;
  if (descent->evaluations >= limits->most_evaluations) descent->stop = "max force evaluations";
  else if (counts &&
           fabs(now - before) < limits->energy_tolerance * 0.5 * (fabs(now) + fabs(before) + 1e-8))
    descent->stop = "energy tolerance";
  else if (descent->force2 < limits->force_tolerance * limits->force_tolerance)
    descent->stop = "force tolerance";
  return descent->stop ? PT_OK : pt_run_output(descent->run);
}

typedef struct {
  pt_descent descent;
  double first_energy, first_force2;
} record;

static pt_status descend(pt_run *run) {
  record *all = run->argument;
  if (!run->is_resumed) {
    PT_PASS(take_stock(&all->descent));
    all->first_energy = all->descent.previous_energy = all->descent.energy;
    all->first_force2 = all->descent.force2;
    run->md->minimizer->begin(&all->descent);
  }
  return run->md->minimizer->descend(&all->descent);
}

static void carry(void *argument, pt_tape *tape) {
  record *all = argument;
  pt_descent *descent = &all->descent;
  void *const fields[] = {&all->first_energy,        &all->first_force2, &descent->energy,
                          &descent->previous_energy, &descent->force2,   &descent->evaluations};
  for (size_t k = 0; k < PT_COUNT_OF(fields); k++) pt_carry_words(tape, fields[k], 1);
  PT_CARRY(tape, descent->memory);
  PT_CARRY(tape, descent->pulls);
}

static void report(const pt_md *md, const record *all) {
  const pt_descent *descent = &all->descent;
  pt_console_print(md, "Minimization stats:\n  Stopping criterion = %s\n", descent->stop);
  pt_console_print(md, "  Energy initial, next-to-last, final = \n    %18.15g %18.15g %18.15g\n",
                   shown(md, all->first_energy), shown(md, descent->previous_energy),
                   shown(md, descent->energy));
  pt_console_print(md, "  Force two-norm initial, final = %.8g %.8g\n", sqrt(all->first_force2),
                   sqrt(descent->force2));
  pt_console_print(md, "  Iterations, force evaluations = %" PRId64 " %" PRId64 "\n\n",
                   md->step - md->first_step, descent->evaluations);
}

pt_status pt_minimize(pt_md *md, pt_minimize_limits limits) {
  pt_run run = {md, .minimizes = true, .tally = PT_TALLY_ENERGY, .carry = carry};
  record all = {{&run, limits}};
  run.argument = &all;
  int *columns = all.descent.columns;
  pt_status status = PT_OK;
  all.descent.relaxer = pt_find_relaxer(md);
  if (all.descent.relaxer) run.tally = PT_TALLY_ALL;
  if (all.descent.relaxer && !md->minimizer->can_strain)
    return PT_FAIL(PT_ERR_INPUT,
                   "this minimiser does not support fix box/relax; use 'min_style cg'");
  if (md->minimizer->starts_at_rest) pt_scale_velocities(md, 1, (pt_xyz){{0, 0, 0}});
  for (int k = 0; k < md->minimizer->columns && status == PT_OK; k++)
    status = pt_borrow_column(md, 3, &columns[k]);
  if (status == PT_OK) status = pt_carry_out_run(&run, limits.most_iterations, true, descend);
  for (int k = 0; k < md->minimizer->columns; k++) pt_return_column(md, columns[k]);
  if (status == PT_OK) report(md, &all);
  return status;
}
