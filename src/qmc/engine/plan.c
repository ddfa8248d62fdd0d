#include "qmc/engine/plan.h"

#include "base/integers.h"

static int64_t take(int64_t *size, int64_t slots) { return (*size += slots) - slots; }

static int64_t work_of(const qmc_orbitals *set) {
  switch (set->kind) {
  case QMC_PLANE_WAVES: return qmc_phase_table_size(set->plane_waves.highest);
  case QMC_ATOMIC:
    return 3L * set->atomic.primitive_count +
           5L * (qmc_monomials_below(QMC_HIGHEST_L + 1) + set->atomic.functions);
  case QMC_SPLINES:
    return QMC_MESH_WEIGHTS + 2L * set->splines.k_point_count + 5L * set->splines.columns;
  }
  return 0;
}

static void plan_determinants(const qmc_system *s, bool drifts, qmc_plan *p) {
  int64_t orbitals = 0, functions = 0, work = 0;
  for (int spin = 0; spin < QMC_SPINS; spin++) {
    const qmc_orbitals *set = &s->orbitals[spin];
    const int64_t n = set->count;
    p->inverses[spin] = take(&p->state_size, n * n);
    if (drifts && set->kind != QMC_PLANE_WAVES) p->slopes[spin] = take(&p->state_size, 4 * n * n);
    orbitals = pt_max(orbitals, n);
    functions = pt_max(functions, set->atomic.functions);
    work = pt_max(work, work_of(set));
  }
  p->trial = take(&p->scratch_size, 5 * orbitals);
  p->delayed = take(&p->scratch_size, QMC_DELAY * orbitals);
  p->scaled = take(&p->scratch_size, orbitals);
  p->pivots = take(&p->scratch_size, orbitals);
  p->orbital_work = take(&p->scratch_size, work);
  p->ratio_row = take(&p->scratch_size, pt_max(orbitals, functions));
}

qmc_plan pt_qmc_plan(const qmc_system *s, bool drifts) {
  const int64_t electrons = s->electrons, ions = s->ions;
  int64_t powers = 0;
  for (const qmc_term *term = s->terms; term < s->terms + s->term_count; term++)
    powers = pt_max(powers, 3L * term->ion_powers * term->pair_powers);
  qmc_plan p = {.state_size = 3 * electrons};
  int64_t *size = &p.scratch_size;
  p.pair_row = take(size, 4 * electrons);
  p.ion_row = take(size, 4 * ions);
  p.ion_distances = take(size, powers ? electrons * ions : 0);
  p.powers = take(size, powers);
  p.noise = take(size, 4 * (electrons + 1));
  plan_determinants(s, drifts, &p);
  p.phases = take(size, QMC_EWALD_CHUNK * qmc_phase_table_size(s->ewald.highest));
  p.structure = take(size, 4L * s->ewald.pair_count);
  p.jobs = take(size, QMC_JOB_SIZE * electrons * s->most_spheres);
  p.directions = take(size, s->is_nonlocal ? 3L * QMC_MOST_POINTS : 0);
  p.shares = take(size, s->is_nonlocal ? QMC_MOST_POINTS : 0);
  p.offers = take(size, s->is_nonlocal ? 4 * electrons : 0);
  p.stirred = take(size, ions);
  p.log_derivatives = take(size, s->coefficient_count);
  p.energy_derivatives = take(size, s->coefficient_count);
  return p;
}
