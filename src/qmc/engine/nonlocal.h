/* The non-local part of the pseudopotentials. A job is an electron within an ion's sphere. Each
 * lane lists its own jobs, so that few lanes idle although walkers differ in which electrons those
 * are. */
#pragma once

#include "qmc/engine/energy.h"

typedef struct {
  electron self;
  indices ion;
  real r;
  point at, to_ion;
  truth is_real; /* lanes that have run out of jobs get a harmless one */
} job;

/* Leaves the rule's directions, turned by a uniformly random unit quaternion (Shoemake). */
PT_INLINE void turn_rule(const walker *w, const qmc_quadrature *rule, int32_t which) {
  const record u = draw_alike(w, QMC_FOR_ROTATIONS, which);
  const phase a = phase_of(u.at[1]), b = phase_of(u.at[2]);
  const real of_a = root(u.at[0]), of_b = root(1 - u.at[0]), s = of_a * a.cos;
  const point v = {of_a * a.sin, of_b * b.cos, of_b * b.sin};
  const points out = {w->scratch + w->plan->directions, QMC_MOST_POINTS};
  for (int32_t q = 0; q < rule->count; q++) {
    const point p = point_of(rule->points[q]);
    const point across = {v.y * p.z - v.z * p.y, v.z * p.x - v.x * p.z, v.x * p.y - v.y * p.x};
    put_point(out, q, along(along(times(2 * s * s - 1, p), 2 * dot(v, p), v), 2 * s, across));
  }
}

/* Gives the length of each lane's list. */
PT_INLINE indices list_jobs(const walker *w, const qmc_species *species, int32_t first, int32_t end,
                            truth lanes) {
  indices counts = {0};
  for (int32_t i = first; i < end; i++) {
    fill_ion_row(w, get_point(w->positions, i), species->first, species->end, true);
    for (int32_t ion = species->first; ion < species->end; ion++) {
      const real r = w->ion_row.distances[ion].v;
      const truth is_inside = lanes & (r < species->cutoff);
      if (!pt_any_lane(is_inside)) continue;
      const point d = get_point(w->ion_row.displacements, ion);
      const real entry[QMC_JOB_SIZE] = {real_of(i), real_of(ion), r, d.x, d.y, d.z};
      EACH_LANE(k) {
        if (!LANE(is_inside, k)) continue;
        slot *to = w->scratch + w->plan->jobs + (int64_t)QMC_JOB_SIZE * LANE(counts, k);
        for (int n = 0; n < QMC_JOB_SIZE; n++) LANE(to[n].v, k) = LANE(entry[n], k);
        LANE(counts, k) += 1;
      }
    }
  }
  return counts;
}

PT_INLINE job job_at(const walker *w, int spin, int64_t position, truth is_real) {
  const slot *entry = w->scratch + w->plan->jobs + QMC_JOB_SIZE * position;
  const real one = real_of(1), zero = real_of(0);
  job j = {{spin, indices_of(pick(is_real, entry[0].v, real_of(w->system->first[spin])))},
           indices_of(pick(is_real, entry[1].v, zero)),
           pick(is_real, entry[2].v, one),
           .to_ion = pick_point(is_real, (point){entry[3].v, entry[4].v, entry[5].v},
                                (point){one, zero, zero}),
           .is_real = is_real};
  EACH_LANE(k) {
    const point at = get_point(w->positions, LANE(j.self.index, k));
    LANE(j.at.x, k) = LANE(at.x, k), LANE(j.at.y, k) = LANE(at.y, k),
                 LANE(j.at.z, k) = LANE(at.z, k);
  }
  return j;
}

PT_INLINE point direction_of(const walker *w, int32_t q) {
  return get_point((points){w->scratch + w->plan->directions, QMC_MOST_POINTS}, q);
}

PT_INLINE real legendre_sum(const real *factors, int32_t count, real x) {
  real sum = factors[0], before = real_of(1), now = x;
  for (int32_t l = 1; l < count; l++) {
    sum = mad(factors[l], now, sum);
    const real next = ((2.0 * l + 1) * x * now - (double)l * before) * (1 / (l + 1.0));
    before = now, now = next;
  }
  return sum;
}

/* Gives the job's energy, and leaves each point's share of it. */
static real integrate(const walker *w, const qmc_species *species, const job *j) {
  real strengths[QMC_CHANNELS] = {0}, energy = real_of(0);
  const real local = channel_at(&species->local, j->r), inverse = 1 / j->r;
  for (int32_t l = 0; l < species->channel_end; l++)
    if (species->channels[l].values.intervals)
      strengths[l] = (2.0 * l + 1) * (channel_at(&species->channels[l], j->r) - local) * inverse;
  const point centre = plus(j->at, j->to_ion), outward = times(-inverse, j->to_ion);
  const real before = jastrow_value(w, j->self, j->at);
  prepare_ratios(w, j->self);
  for (int32_t q = 0; q < species->rule.count; q++) {
    const point direction = direction_of(w, q), at = along(centre, j->r, direction);
    const real ratio = ratio_at(w, j->self.spin, at, j->is_real) *
                       pt_real_exp(before - jastrow_value(w, j->self, at));
    const real strength = legendre_sum(strengths, species->channel_end, dot(direction, outward));
    const real share = pick(j->is_real, species->rule.points[q][3] * strength * ratio, real_of(0));
    w->scratch[w->plan->shares + q].v = share;
    energy += share;
    if (w->order->differentiates)
      differentiate_jastrow(w, j->self.spin, (ledger){.weight = -share});
  }
  if (w->order->differentiates) {
    jastrow_value(w, j->self, j->at);
    differentiate_jastrow(w, j->self.spin, (ledger){.weight = energy});
  }
  return energy;
}

/* For T-moves an electron has an offer: the sum of its negative shares, turned positive, and one of
 * their points, drawn in proportion to its share. */
PT_INLINE slot *offer_of(const walker *w, int64_t index) {
  return w->scratch + w->plan->offers + 4 * index;
}

static void add_to_offer(const walker *w, const qmc_species *species, const job *j,
                         qmc_purpose purpose) {
  const slot *shares = w->scratch + w->plan->shares;
  real total = real_of(0);
  EACH_LANE(k) LANE(total, k) = LANE(offer_of(w, LANE(j->self.index, k))->v, k);
  for (int32_t q = 0; q < species->rule.count; q++) total -= lesser(shares[q].v, real_of(0));
  real left = total * draw(w, purpose, j->self.index * QMC_MOST_PARTICLES + j->ion).at[0];
  point direction = {0};
  for (int32_t q = 0; q < species->rule.count; q++) {
    direction = pick_point(left >= 0, direction_of(w, q), direction);
    left += lesser(shares[q].v, real_of(0));
  }
  const point to = along(plus(j->at, j->to_ion), j->r, direction);
  EACH_LANE(k) {
    slot *offer = offer_of(w, LANE(j->self.index, k));
    LANE(offer[0].v, k) = LANE(total, k);
    if (!(LANE(left, k) < 0)) continue;
    LANE(offer[1].v, k) = LANE(to.x, k), LANE(offer[2].v, k) = LANE(to.y, k);
    LANE(offer[3].v, k) = LANE(to.z, k);
  }
}

PT_INLINE real run_jobs(const walker *w, const qmc_species *species, int spin, indices counts,
                        qmc_purpose purpose, real energy) {
  for (int32_t position = 0;; position++) {
    const truth is_real = real_of_indices(counts) > (double)position;
    if (!pt_any_lane(is_real)) return energy;
    const job j = job_at(w, spin, position, is_real);
    energy += integrate(w, species, &j);
    if (w->order->jumps != QMC_NO_JUMPS) add_to_offer(w, species, &j, purpose);
  }
}

/* Of the electrons from `first` up to `end`. It renews their offers in these lanes. */
static real nonlocal_energy(const walker *w, int32_t first, int32_t end, truth lanes,
                            qmc_purpose purpose) {
  const qmc_system *s = w->system;
  real energy = real_of(0);
  for (int32_t i = first; i < end; i++)
    offer_of(w, i)->v = pick(lanes, real_of(0), offer_of(w, i)->v);
  for (int32_t k = 0; k < s->species_count; k++) {
    const qmc_species *species = &s->species[k];
    if (!species->channel_end) continue;
    turn_rule(w, &species->rule, (purpose == QMC_FOR_OFFERS ? 0 : end) * s->species_count + k);
    for (int spin = 0; spin < QMC_SPINS; spin++) {
      const int32_t low = s->first[spin], high = s->first[spin + 1];
      const indices counts =
          list_jobs(w, species, first > low ? first : low, end < high ? end : high, lanes);
      energy = run_jobs(w, species, spin, counts, purpose, energy);
    }
  }
  return energy;
}
