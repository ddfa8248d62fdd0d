/* The embedded-atom method on the host, compiled once for each vector unit. Compilers would gather
 * a table's coefficients one by one; this loads rows whole, and transposes them. */
#include "device/simd.h"
#include "md/pairs/eam.h"

typedef struct {
  _Alignas(64) double p[PT_BATCH], inverse[PT_BATCH];
  int32_t rows[PT_BATCH];
} knots;

PT_INLINE void locate(const pt_pair_batch *batch, knots *restrict at, bool inverses) {
  const pt_eam_coefficients c = *(const pt_eam_coefficients *)batch->job->coefficients;
  const int count = batch->count;
  const double *r2 = batch->r2;
#pragma omp simd
  for (int k = 0; k < count; k++) {
    const double r = sqrt(r2[k]);
    const pt_knot knot = pt_knot_at(r * c.per_r, c.last_r);
    at->rows[k] = knot.row;
    at->p[k] = knot.p;
    if (inverses) at->inverse[k] = 1 / r;
  }
}

/* The coefficients of a vector of pairs, in the table whose start is the member at `offset`. */
PT_INLINE void load_cubics(const pt_pair_batch *batch, const knots *at, int k, bool uniform,
                           size_t offset, pt_vec cubics[4]) {
  const pt_eam_coefficients *all = batch->job->coefficients;
  const double *rows[PT_WIDTH];
  PT_UNROLLED
  for (int lane = 0; lane < PT_WIDTH; lane++) {
    const char *own = (const char *)&all[uniform ? 0 : batch->kinds[k + lane]];
    rows[lane] = batch->job->tables + *(const int32_t *)(own + offset) + at->rows[k + lane];
  }
  const pt_records records = pt_load_records(rows);
  PT_UNROLLED
  for (int power = 0; power < 4; power++) cubics[power] = pt_member(&records, power);
}

#define TABLE(member) offsetof(pt_eam_coefficients, member)
#define LANES(array) (*(pt_unaligned_vec *)&(array)[k])

/* The batch's padding lies at the cutoff, where the tables need not be zero. */
static void blank_padding(pt_pair_batch *batch) {
  for (int k = batch->count - 1; k >= 0 && batch->r2[k] >= batch->job->cutoff2; k--)
    batch->results[0][k] = batch->results[1][k] = 0;
}

PT_INLINE void density_loop(pt_pair_batch *restrict batch, const knots *at, bool uniform) {
  for (int k = 0, count = batch->count; k < count; k += PT_WIDTH) {
    pt_vec cubics[4];
    load_cubics(batch, at, k, uniform, TABLE(at_first), cubics);
    LANES(batch->results[0]) = PT_CUBIC(cubics, LANES(at->p));
    if (!uniform) load_cubics(batch, at, k, uniform, TABLE(at_second), cubics);
    LANES(batch->results[1]) = PT_CUBIC(cubics, LANES(at->p));
  }
}

static void densities(pt_pair_batch *batch) {
  knots at;
  locate(batch, &at, false);
  if (batch->job->uniform) density_loop(batch, &at, true);
  else density_loop(batch, &at, false);
  blank_padding(batch);
}

PT_INLINE void force_loop(pt_pair_batch *restrict batch, const knots *at, bool uniform) {
  const double per_r = ((const pt_eam_coefficients *)batch->job->coefficients)->per_r;
  for (int k = 0, count = batch->count; k < count; k += PT_WIDTH) {
    const pt_vec p = LANES(at->p), inverse = LANES(at->inverse);
    pt_vec cubics[4];
    load_cubics(batch, at, k, uniform, TABLE(at_first), cubics);
    pt_vec both = LANES(batch->first_values) * PT_CUBIC_SLOPE(cubics, p);
    if (!uniform) load_cubics(batch, at, k, uniform, TABLE(at_second), cubics);
    both += LANES(batch->second_values) * PT_CUBIC_SLOPE(cubics, p);
    load_cubics(batch, at, k, uniform, TABLE(pair), cubics);
    const pt_vec phi = PT_CUBIC(cubics, p) * inverse;
    LANES(batch->results[0]) = PT_EAM_FORCE(both, PT_CUBIC_SLOPE(cubics, p), phi, per_r, inverse);
    LANES(batch->results[1]) = phi;
  }
}

static void forces(pt_pair_batch *batch) {
  knots at;
  locate(batch, &at, true);
  if (batch->job->uniform) force_loop(batch, &at, true);
  else force_loop(batch, &at, false);
  blank_padding(batch);
  for (int k = 0; k < batch->count && batch->job->tally & PT_TALLY_ENERGY; k++)
    batch->results[2][k] = 0;
}

const pt_batch_kernel PT_PER_UNIT(pt_eam_densities) = {densities, false};
const pt_batch_kernel PT_PER_UNIT(pt_eam_forces) = {forces, true};
