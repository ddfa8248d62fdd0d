#include "qmc/engine/placing.h"

#include "comm/collective.h"

#define SPREAD 1.2 /* times the sum of four uniform numbers: about 0.7 bohr */

/* Electrons of each spin are dealt to the ions in proportion to charge. NULL without any. */
static const double *home_of(const qmc_system *s, int32_t electron) {
  const int spin = electron >= s->first[1];
  double left = 0;
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++)
    left += fmax(0, kind->charge) * (kind->end - kind->first);
  left *= (electron - s->first[spin] + 0.25 + 0.5 * spin) / s->orbitals[spin].count;
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++) {
    const double charge = fmax(0, kind->charge) * (kind->end - kind->first);
    if (left < charge)
      return &s->ion_positions[3 *
                               pt_min(kind->first + (int64_t)(left / kind->charge), kind->end - 1)];
    left -= charge;
  }
  return NULL;
}

static double random_coordinate(const qmc_system *s, uint64_t key, uint64_t walker,
                                int32_t electron, int axis) {
  const double *home = home_of(s, electron), (*cell)[3] = s->cell.vectors;
  const bool is_even = !home && s->cell.kind != QMC_OPEN;
  const pt_noise u = qmc_noise(key, QMC_FOR_PLACING, walker, is_even ? 0 : axis, electron);
  if (is_even) return qmc_dot(u.at, (double[]){cell[0][axis], cell[1][axis], cell[2][axis]});
  return (home ? home[axis] : 0) + SPREAD * (u.at[0] + u.at[1] + u.at[2] + u.at[3]);
}

pt_status pt_qmc_place_walkers(pt_context *ctx, const qmc_input *input, uint64_t key, int64_t count,
                               qmc_ensemble *ensemble) {
  const int32_t n = input->system.electrons;
  PT_PASS(pt_agree(ctx, qmc_ensemble_resize(ensemble, count, ctx->rank, ctx->ranks)));
  for (int64_t w = 0; w < ensemble->parcels.count; w++) {
    qmc_parcel *parcel = qmc_ensemble_at(ensemble, w);
    parcel->member = (qmc_member){(uint64_t)(ensemble->first + w), 1};
    for (int32_t k = 0; k < 3 * n; k++)
      parcel->numbers[k] =
          input->start ? input->start[3 * (k % n) + k / n]
                       : random_coordinate(&input->system, key, parcel->member.id, k % n, k / n);
  }
  return PT_OK;
}
