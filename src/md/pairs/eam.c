/* pair_style eam, eam/alloy and eam/fs, which differ only in their files. */
#include "md/pairs/eam.h"

#include "md/pairs/eam_tables.h"

typedef pt_eam_coefficients coefficients;

static inline pt_pair_term term(const coefficients *c, const double *tables, pt_pair pair) {
  const double r = sqrt(pair.r2), inverse = 1 / r;
  const pt_knot at = pt_knot_at(r * c->per_r, c->last_r);
  const double *row = tables + at.row, phi = PT_CUBIC(row + c->pair, at.p) * inverse;
  const double densities = pair.first_value * PT_CUBIC_SLOPE(row + c->at_first, at.p) +
                           pair.second_value * PT_CUBIC_SLOPE(row + c->at_second, at.p);
  return (pt_pair_term){
      PT_EAM_FORCE(densities, PT_CUBIC_SLOPE(row + c->pair, at.p), phi, c->per_r, inverse), phi, 0};
}

#define KERNEL eam_forces
#include "md/pairs/device_loop.h"

static void device_densities(pt_pair_job job) {
  const coefficients *all = job.coefficients;
  PT_EACH(&job.exec, thread, job.owned * PT_LANES, {
    const int64_t atom = thread / PT_LANES;
    uint64_t sum = 0;
    int64_t largest = 0;
    for (int32_t k = (int32_t)(thread % PT_LANES); k < job.rows.counts[2 * atom + job.side];
         k += PT_LANES) {
      pt_neighbor other;
      if (!pt_neighbor_at(&job, atom, k, &other)) continue;
      const coefficients *c = &all[other.kind];
      const pt_knot at = pt_knot_at(sqrt(other.pair.r2) * c->per_r, c->last_r);
      const double density = PT_CUBIC(job.tables + at.row + c->at_first, at.p);
      pt_note_size(&largest, density);
      sum += pt_fixed(density * job.scales.of[PT_SCALE_DENSITY]);
    }
    pt_add_atomic(&job.density_sums[atom], sum);
    PT_RAISE(&job.largest[PT_SCALE_DENSITY], largest);
  });
}

static inline double embed_atom(const pt_pair_job *job, int64_t atom) {
  const int32_t type = job->identities[atom].type;
  const coefficients *c =
      (const coefficients *)job->coefficients + pt_kind_of(job->types, type, type);
  const double density =
      (double)(int64_t)job->density_sums[atom] * (1 / job->scales.of[PT_SCALE_DENSITY]);
  const pt_knot at = pt_knot_at(density * c->per_density, c->last_density);
  const double *row = job->tables + c->embedding + at.row;
  const double slope = PT_CUBIC_SLOPE(row, at.p) * c->per_density;
  job->density_sums[atom] = 0;
  job->values[atom] = slope;
  return PT_CUBIC(row, at.p) +
         (density > c->most_density ? slope * (density - c->most_density) : 0);
}

static void embed(pt_pair_job job) {
  if (job.by_atom) PT_FOR(&job.exec, i, job.owned, job.embeddings[i] = embed_atom(&job, i););
  else if (job.tally & PT_TALLY_ENERGY)
    PT_SUM(&job.exec, job.sums, i, job.owned, PT_ADD(0, embed_atom(&job, i)););
  else PT_FOR(&job.exec, i, job.owned, embed_atom(&job, i););
}

static const pt_pair_kernels DENSITIES = {device_densities, PT_PER_UNIT_TABLE(pt_eam_densities)};
static const pt_pair_kernels FORCES = {KERNEL, PT_PER_UNIT_TABLE(pt_eam_forces)};

#define EAM_STYLE(its_name, reader)                                                                \
  {.name = (its_name),                                                                             \
   .coefficient_size = sizeof(coefficients),                                                       \
   .forces = &FORCES,                                                                              \
   .read = (reader),                                                                               \
   .tabulate = pt_eam_tabulate,                                                                    \
   .release = pt_eam_release,                                                                      \
   .densities = &DENSITIES,                                                                        \
   .embed = embed}

const pt_pair_style PT_PAIR_EAM = EAM_STYLE("eam", pt_eam_assign_single);
const pt_pair_style PT_PAIR_EAM_ALLOY = EAM_STYLE("eam/alloy", pt_eam_assign_alloy);
const pt_pair_style PT_PAIR_EAM_FS = EAM_STYLE("eam/fs", pt_eam_assign_finnis_sinclair);
