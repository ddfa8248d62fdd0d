/* The one kernel of a run: it takes each walker through some steps. Compiled for each vector unit,
 * and once more for the devices. */
#include "qmc/engine/jumps.h"

#if PT_REAL_LANES == 1
#define PT_PER_UNIT(name) name##_device
#endif

/* Leaves the terms of the energy, and their sum. */
static void measure(const walker *w, real energies[QMC_TALLIES]) {
  const qmc_system *s = w->system;
  if (w->order->differentiates) {
    clear_slots(w->scratch + w->plan->log_derivatives, s->coefficient_count);
    clear_slots(w->scratch + w->plan->energy_derivatives, s->coefficient_count);
  }
  for (int spin = 0; spin < QMC_SPINS; spin++) add_local_energies(w, spin, energies);
  if (s->ewald.pair_count) add_far_coulomb(w, energies);
  if (s->is_nonlocal)
    energies[QMC_NONLOCAL] = nonlocal_energy(w, 0, s->electrons, w->is_present, QMC_FOR_OFFERS);
  energies[QMC_ENERGY] = real_of(s->ion_energy);
  for (int k = QMC_KINETIC; k <= QMC_NONLOCAL; k++) energies[QMC_ENERGY] += energies[k];
  energies[QMC_ENERGY_SQUARED] = energies[QMC_ENERGY] * energies[QMC_ENERGY];
}

static void take_step(const walker *w, real tally[QMC_TALLIES]) {
  for (int32_t sweep = 0; sweep < w->order->sweeps; sweep++) {
    draw_moves(w, sweep);
    for (int spin = 0; spin < QMC_SPINS; spin++) sweep_spin(w, spin, tally);
  }
  if (!w->order->measures) return;
  measure(w, tally);
  if (w->order->jumps == QMC_JUMPS_V0) jump_once(w);
  else if (w->order->jumps != QMC_NO_JUMPS) jump_in_turn(w);
}

static void report_derivatives(const walker *w, real energy, double *out) {
  const int64_t count = w->system->coefficient_count;
  EACH_LANE(k) {
    double *own = out + k * qmc_derivative_count(w->system);
    own[0] = LANE(energy, k);
    for (int64_t c = 0; c < count; c++) {
      own[1 + c] = LANE(w->scratch[w->plan->log_derivatives + c].v, k);
      own[1 + count + c] = LANE(w->scratch[w->plan->energy_derivatives + c].v, k);
    }
  }
}

PT_INLINE walker walker_at(const qmc_walkers *all, const qmc_order *order, int64_t first) {
  const qmc_system *s = all->system;
  const int64_t lane = first % TILE, tile = first - lane;
  slot *state = (slot *)(all->states + tile * all->plan.state_size + lane);
  slot *scratch = (slot *)(all->scratch + (LANES > 1 ? 0 : tile * all->plan.scratch_size + lane));
  real numbers = real_of(0);
  EACH_LANE(k) LANE(numbers, k) = (double)(first + k);
  return (walker){numbers < (double)all->count,
                  s,
                  &all->plan,
                  order,
                  state,
                  scratch,
                  {state, s->electrons},
                  row_at(scratch + all->plan.pair_row, s->electrons),
                  row_at(scratch + all->plan.ion_row, s->ions),
                  all->ids + first};
}

static void walk_tile(const qmc_walkers *all, const qmc_order *order, int64_t first) {
  walker w = walker_at(all, order, first);
  const qmc_system *s = w.system;
  for (int spin = 0; spin < QMC_SPINS && order->rebuilds; spin++) rebuild_determinant(&w, spin);
  for (int32_t i = 0; i < s->electrons && s->has_bodies[QMC_THREE_BODY]; i++) {
    fill_ion_row(&w, get_point(w.positions, i), 0, s->ions, false);
    keep_ion_distances(&w, i, w.is_present);
  }
  double *tallies = all->tallies + first * QMC_TALLIES;
  for (int k = 0; k < LANES * QMC_TALLIES && order->clears_tally; k++) tallies[k] = 0;
  for (w.step = order->first_step; w.step < order->first_step + order->steps; w.step++) {
    real tally[QMC_TALLIES] = {0};
    take_step(&w, tally);
    EACH_LANE(k)
      for (int n = 0; n < QMC_TALLIES; n++) tallies[k * QMC_TALLIES + n] += LANE(tally[n], k);
    if (order->differentiates)
      report_derivatives(&w, tally[QMC_ENERGY], all->derivatives + first * qmc_derivative_count(s));
  }
}

static void walk(const pt_exec *exec, qmc_walkers walkers, qmc_order order) {
#if PT_REAL_LANES == 1
  PT_FOR(exec, k, walkers.count, walk_tile(&walkers, &order, k););
#else
  (void)exec;
  for (int64_t first = 0; first < walkers.count; first += LANES) walk_tile(&walkers, &order, first);
#endif
}

const qmc_kernels PT_PER_UNIT(pt_qmc_kernels) = {TILE, walk};
