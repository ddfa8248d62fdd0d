/* The kinetic energy and the local potentials. */
#pragma once

#include "qmc/engine/determinant.h"
#include "qmc/engine/jastrow.h"

/* The sum of 1/r over some entries; in a cell, of its near part. */
PT_INLINE real near_coulomb(const qmc_system *s, row from, int32_t first, int32_t end) {
  real sum = real_of(0);
  if (s->cell.kind == QMC_OPEN) {
    for (int32_t k = first; k < end; k++) sum += 1 / from.distances[k].v;
    return sum;
  }
  const double radius = s->cell.radius, scale = 2 / (radius * radius), *terms = s->ewald.smooth;
  for (int32_t k = first; k < end; k++) {
    const real r = from.distances[k].v, x = mad(r * r, real_of(scale), real_of(-1)), square = x * x;
    real even = real_of(terms[QMC_SMOOTH_TERMS - 2]), odd = real_of(terms[QMC_SMOOTH_TERMS - 1]);
    PT_UNROLLED for (int p = QMC_SMOOTH_TERMS - 4; p >= 0; p -= 2) {
      even = mad(even, square, real_of(terms[p]));
      odd = mad(odd, square, real_of(terms[p + 1]));
    }
    sum += pick(r < radius, 1 / r - mad(odd, x, even), real_of(0));
  }
  return sum;
}

/* r V(r) + Z. */
PT_INLINE real channel_at(const qmc_channel *channel, real r) {
  return piece_at(&channel->values, greater(r - channel->origin, real_of(0))).value;
}

PT_INLINE real near_ions(const walker *w) {
  const qmc_system *s = w->system;
  real sum = real_of(0);
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++) {
    sum -= kind->charge * near_coulomb(s, w->ion_row, kind->first, kind->end);
    for (int32_t ion = kind->first; ion < kind->end && kind->local.values.intervals; ion++) {
      const real r = w->ion_row.distances[ion].v;
      sum += channel_at(&kind->local, r) / r;
    }
  }
  return sum;
}

/* For the waves l and -l of a rod, the structure factor follows from four sums of real products. */
PT_INLINE void add_to_structure(const qmc_ewald *ewald, const phase_table tables[QMC_EWALD_CHUNK],
                                slot *sums) {
  for (const qmc_rod *rod = ewald->rods; rod < ewald->rods + ewald->rod_count; rod++) {
    phase base[QMC_EWALD_CHUNK];
    PT_UNROLLED for (int e = 0; e < QMC_EWALD_CHUNK; e++) base[e] =
        turned(get_phase(tables[e].axes[0], rod->h), get_phase(tables[e].axes[1], rod->k));
    for (int32_t l = 0, length = rod->length; l < length; l++, sums += 4) {
      real cc = sums[0].v, ss = sums[1].v, cs = sums[2].v, sc = sums[3].v;
      PT_UNROLLED for (int e = 0; e < QMC_EWALD_CHUNK; e++) {
        const phase z = get_phase(tables[e].axes[2], l);
        cc = mad(base[e].cos, z.cos, cc), ss = mad(base[e].sin, z.sin, ss);
        cs = mad(base[e].cos, z.sin, cs), sc = mad(base[e].sin, z.cos, sc);
      }
      sums[0].v = cc, sums[1].v = ss, sums[2].v = cs, sums[3].v = sc;
    }
  }
}

static void add_far_coulomb(const walker *w, real energies[QMC_TALLIES]) {
  const qmc_system *s = w->system;
  const qmc_ewald *ewald = &s->ewald;
  const int64_t table_size = qmc_phase_table_size(ewald->highest);
  slot *sums = w->scratch + w->plan->structure;
  clear_slots(sums, 4L * ewald->pair_count);
  for (int32_t first = 0; first < s->electrons; first += QMC_EWALD_CHUNK) {
    phase_table tables[QMC_EWALD_CHUNK];
    for (int e = 0; e < QMC_EWALD_CHUNK; e++) {
      slot *start = w->scratch + w->plan->phases + e * table_size;
      tables[e] = phase_table_at(start, ewald->highest);
      if (first + e >= s->electrons) clear_slots(start, table_size);
      else
        fill_phase_table(&s->cell, ewald->highest, get_point(w->positions, first + e), tables[e]);
    }
    add_to_structure(ewald, tables, sums);
  }
  real among = real_of(ewald->among_electrons), with_ions = real_of(ewald->with_ions);
  for (const qmc_wave_pair *pair = ewald->pairs; pair < ewald->pairs + ewald->pair_count;
       pair++, sums += 4) {
    const phase up = {sums[0].v - sums[1].v, sums[3].v + sums[2].v};
    const phase down = {sums[0].v + sums[1].v, sums[3].v - sums[2].v};
    among += mad(real_of(pair->weights[0]), mad(up.cos, up.cos, up.sin * up.sin),
                 pair->weights[1] * mad(down.cos, down.cos, down.sin * down.sin));
    if (!s->ions_attract) continue;
    with_ions += mad(real_of(pair->from_ions[0][0]), up.cos, pair->from_ions[0][1] * up.sin) +
                 mad(real_of(pair->from_ions[1][0]), down.cos, pair->from_ions[1][1] * down.sin);
  }
  if (s->electrons_repel) energies[QMC_AMONG_ELECTRONS] += among;
  if (s->ions_attract) energies[QMC_WITH_IONS] += with_ions;
}

static void add_local_energies(const walker *w, int spin, real energies[QMC_TALLIES]) {
  const qmc_system *s = w->system;
  const determinant d = determinant_of(w, spin);
  const real half_mobility = real_of(s->inverse_masses[spin] / 2);
  for (int32_t k = 0; k < d.n; k++) {
    const int32_t index = d.first + k;
    const record own = row_products(d.inverse + k * d.n, slopes_of(w, &d, k), d.n, 4);
    const point slope = {own.at[0], own.at[1], own.at[2]};
    const field u = jastrow_laplacian(w, electron_of(w, index), get_point(w->positions, index));
    const real of_both = dot(u.gradient, along(u.gradient, real_of(-2), slope));
    energies[QMC_KINETIC] -= half_mobility * (own.at[3] - u.laplacian + of_both);
    if (s->electrons_repel) energies[QMC_AMONG_ELECTRONS] += near_coulomb(s, w->pair_row, 0, index);
    if (s->ions_attract) energies[QMC_WITH_IONS] += near_ions(w);
    if (w->order->differentiates)
      differentiate_jastrow(w, spin,
                            (ledger){.is_kinetic = true,
                                     .weight = half_mobility,
                                     .gradient = minus(slope, u.gradient)});
  }
}
