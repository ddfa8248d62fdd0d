/* The embedded-atom method on the host, compiled once for each vector unit. Compilers would gather
 * a table's coefficients one by one; this loads rows whole, and transposes them. Its lists are
 * pruned, so only vacant places are not within the cutoff. */
#include "md/pairs/eam.h"

typedef pt_eam_coefficients coefficients;
enum { READS_VALUES = true, PREPARATIONS = 2, IS_PRUNED = true };
#include "md/pairs/sweep.h"

/* The notes: r, which becomes the place within the table's interval; and 1 / r. */
enum { DISTANCE, FRACTION = DISTANCE, INVERSE };

PT_INLINE void find_distances(pt_stage *stage) {
#pragma omp simd
  for (int k = 0; k < PT_BUNDLE; k++) stage->notes[DISTANCE][k] = sqrt(stage->r2[k]);
}

/* As pt_knot_at. */
PT_INLINE void locate(const pt_sweep *in, pt_stage *stage) {
  pt_quad intervals, whole;
  const double per_r = in->first.per_r, last = in->first.last_r;
#pragma omp simd
  for (int k = 0; k < PT_BUNDLE; k++) {
    intervals[k] = stage->notes[DISTANCE][k] * per_r;
    whole[k] = intervals[k] < last ? intervals[k] : last;
  }
  pt_quad_truncate(whole, stage->rows);
  *(pt_four_halves *)stage->rows *= 4;
#pragma omp simd
  for (int k = 0; k < PT_BUNDLE; k++)
    stage->notes[FRACTION][k] = intervals[k] - whole[k] < 1 ? intervals[k] - whole[k] : 1;
}

/* The coefficients of a vector of pairs, in the table whose start is the member at `offset`. */
#define TABLE(member) offsetof(coefficients, member)
PT_INLINE void load_cubics(const pt_sweep *in, const pt_stage *stage, int at, size_t offset,
                           pt_vec cubics[4]) {
  const double *rows[PT_WIDTH];
  PT_UNROLLED
  for (int k = 0; k < PT_WIDTH; k++) {
    const coefficients *own = in->uniform ? &in->first : stage->kinds[at + k];
    const double *table = in->job.tables + *(const int32_t *)((const char *)own + offset);
    rows[k] = (in->uniform ? pt_opaque(table) : table) + stage->rows[at + k];
  }
  const pt_records records = pt_load_records(rows);
  PT_UNROLLED
  for (int power = 0; power < 4; power++) cubics[power] = pt_member(&records, power);
}

PT_INLINE pt_vec unless_vacant(const pt_sweep *in, pt_stage *stage, int at, pt_vec value) {
  return (pt_vec)((pt_words)value & (pt_words)(PT_PIECE(stage->r2, at) < in->job.cutoff2));
}

PT_INLINE void find_densities(const pt_sweep *in, pt_stage *stage, size_t table, pt_sizes *largest,
                              pt_quad fixed) {
  PT_EACH_PIECE(at) {
    pt_vec cubics[4];
    load_cubics(in, stage, at, table, cubics);
    const pt_vec density =
        unless_vacant(in, stage, at, PT_CUBIC(cubics, PT_PIECE(stage->notes[FRACTION], at)));
    note_sizes(largest, density);
    PT_PIECE_WORDS(fixed, at) = fixed_of(density * in->job.scales.of[PT_SCALE_DENSITY]);
  }
}

/* The stages' values hold the densities at either end, in fixed point. */
PT_INLINE void sweep_densities(const pt_pair_job *job, pt_sweep_list list, bool uniform) {
  enum { LOCATED = 1, EVALUATED, ADDED };
  const pt_sweep in = sweep_of(job, list, uniform, false, false);
  const size_t to_add = (size_t)ADDED * PT_LAG;
  uint64_t *sums = job->density_sums;
  pt_stage ring[PT_RING];
  pt_sizes largest = {0};
  fill_ring(&in, ring);
  for (size_t k = 0; k < list.count + to_add; k++) {
    pt_stage *stage = stage_in(ring, k, 0);
    copy_squares(&in, k, stage);
    find_distances(stage);
    find_kinds(&in, k, stage);
    locate(&in, stage_in(ring, k, LOCATED));
    stage = stage_in(ring, k, EVALUATED);
    find_densities(&in, stage, TABLE(at_first), &largest, stage->first_values);
    if (!uniform) find_densities(&in, stage, TABLE(at_second), &largest, stage->second_values);
    if (k < to_add) continue;

    const pt_bundle *bundle = &list.bundles[k - to_add];
    stage = stage_in(ring, k, ADDED);
    uint64_t total = 0;
    PT_UNROLLED
    for (int lane = 0; lane < PT_BUNDLE; lane++) {
      const uint64_t at_first = pt_bits_of(stage->first_values[lane]);
      total += at_first;
      PT_ITEM_OF_SITE(sums, bundle->seconds[lane]) +=
          uniform ? at_first : pt_bits_of(stage->second_values[lane]);
    }
    PT_ITEM_OF_SITE(sums, bundle->first) += total;
  }
  hand_in_sizes(largest, &job->largest[PT_SCALE_DENSITY]);
}

static void densities(const pt_pair_job *job, pt_sweep_list list) {
  if (job->uniform) sweep_densities(job, list, true);
  else sweep_densities(job, list, false);
}

PT_INLINE void prepare_bundle(const pt_sweep *in, pt_stage *stage, size_t which) {
  if (which == 0) {
    find_distances(stage);
    return;
  }
  PT_EACH_PIECE(at) PT_PIECE(stage->notes[INVERSE], at) = 1 / PT_PIECE(stage->notes[DISTANCE], at);
  locate(in, stage);
}

PT_INLINE void evaluate_bundle(const pt_sweep *in, pt_stage *stage, pt_quad energies[2]) {
  PT_EACH_PIECE(at) {
    const pt_vec p = PT_PIECE(stage->notes[FRACTION], at),
                 inverse = PT_PIECE(stage->notes[INVERSE], at);
    pt_vec cubics[4];
    load_cubics(in, stage, at, TABLE(at_first), cubics);
    pt_vec both = PT_PIECE(stage->first_values, at) * PT_CUBIC_SLOPE(cubics, p);
    if (!in->uniform) load_cubics(in, stage, at, TABLE(at_second), cubics);
    both += PT_PIECE(stage->second_values, at) * PT_CUBIC_SLOPE(cubics, p);
    load_cubics(in, stage, at, TABLE(pair), cubics);
    const pt_vec phi = PT_CUBIC(cubics, p) * inverse;
    const pt_vec force =
        PT_EAM_FORCE(both, PT_CUBIC_SLOPE(cubics, p), phi, in->first.per_r, inverse);
    PT_PIECE(stage->forces, at) = unless_vacant(in, stage, at, force);
    PT_PIECE(energies[PT_PAIR_VDWL], at) = unless_vacant(in, stage, at, phi);
    PT_PIECE(energies[PT_PAIR_COULOMB], at) = pt_splat(0);
  }
}

const pt_sweep_kernel PT_PER_UNIT(pt_eam_densities) = {densities};
const pt_sweep_kernel PT_PER_UNIT(pt_eam_forces) = {sweep_forces};
