/* The host's way through a half list, compiled once for each vector unit.
 *
 * A batch at a time, it keeps the pairs that are within the cutoff, lets the style work on them as
 * plain arrays, and adds the results to both atoms. Each of these loops is short, so the processor
 * overlaps many of its rounds, and none has a branch that depends on the atoms. */

#include "device/simd.h"
#include "md/pairs/job.h"

enum {
  GROUP = 4 * PT_WIDTH,
  STREAMS = 4,
  ROUNDED_TO = 8,
  FIRST_HALF = __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
};

/* To load an offset by itself costs less than to take a pair apart. */
typedef uint32_t __attribute__((may_alias)) half;
PT_INLINE uint32_t first_at(const uint64_t *pair) { return ((const half *)pair)[FIRST_HALF]; }
PT_INLINE uint32_t second_at(const uint64_t *pair) { return ((const half *)pair)[!FIRST_HALF]; }

#define SEPARATION(sites, pair)                                                                    \
  (*(const pt_quad *)((sites) + pt_first_offset(pair)) -                                           \
   *(const pt_quad *)((sites) + pt_second_offset(pair)))

/* Each is (x x + y y) + z z, as pt_dot has it. */
PT_INLINE pt_vec squared_distances(const double *sites, const uint64_t *pairs) {
  const double *firsts[PT_WIDTH], *seconds[PT_WIDTH];
  PT_UNROLLED
  for (int k = 0; k < PT_WIDTH; k++) {
    firsts[k] = sites + first_at(pairs + k);
    seconds[k] = sites + second_at(pairs + k);
  }
  pt_records d = pt_load_records(firsts);
  const pt_records others = pt_load_records(seconds);
  PT_UNROLLED
  for (int k = 0; k < 4; k++) d.parts[k] -= others.parts[k];
  const pt_vec x = pt_member(&d, 0), y = pt_member(&d, 1), z = pt_member(&d, 2);
  return x * x + y * y + z * z;
}

static void pad_batch(pt_pair_batch *batch, int count) {
  for (; count % ROUNDED_TO; count++) {
    batch->r2[count] = batch->job->cutoff2;
    batch->pairs[count] = 0;
  }
  batch->count = count;
}

static int keep_near_pairs(pt_pair_batch *restrict batch, const uint64_t *restrict pairs,
                           int count) {
  const double *sites = (const double *)batch->job->sites, cutoff2 = batch->job->cutoff2;
  double *restrict kept_r2 = batch->r2;
  uint64_t *restrict kept_pairs = batch->pairs;
  _Alignas(64) double r2[PT_BATCH];
  for (int k = 0; k < count; k += PT_WIDTH) {
    __builtin_prefetch(pairs + k + PT_BATCH);
    pt_store(r2 + k, squared_distances(sites, pairs + k));
  }
  int kept = 0;
  if (PT_WIDTH == 2) { /* where moving lanes costs more than it saves */
    for (int k = 0; k < count; k++) {
      kept_r2[kept] = r2[k];
      kept_pairs[kept] = pairs[k];
      kept += r2[k] < cutoff2;
    }
    return kept;
  }
  for (int k = count; k % GROUP; k++) r2[k] = cutoff2;

  /* Loads come before stores: some processors let no load pass a store whose address is open. */
  for (int k = 0; k < count; k += GROUP) {
    pt_vec squares[4];
    pt_words listed[4];
    PT_UNROLLED
    for (int v = 0; v < 4; v++) {
      squares[v] = pt_load(&r2[k + v * PT_WIDTH]);
      listed[v] = *(const pt_words *)&pairs[k + v * PT_WIDTH];
    }
    PT_UNROLLED
    for (int v = 0; v < 4; v++) {
      const unsigned near = pt_below(squares[v], pt_splat(cutoff2));
      *(pt_words *)&kept_r2[kept] = pt_compress((pt_words)squares[v], near);
      *(pt_words *)&kept_pairs[kept] = pt_compress(listed[v], near);
      kept += pt_lanes_in(near);
    }
  }
  return kept;
}

static void run_style(pt_pair_batch *restrict batch, const pt_batch_kernel *kernel) {
  const pt_pair_job *job = batch->job;
  const pt_identity *who = job->identities;
  const double *values = job->values;
  const uint64_t *pairs = batch->pairs;
  const int count = batch->count, types = job->types;
  for (int k = 0; k < count && !job->uniform; k++)
    batch->kinds[k] = pt_kind_of(types, who[pt_first_site(batch->pairs[k])].type,
                                 who[pt_second_site(batch->pairs[k])].type);
  for (int k = 0; k < count && kernel->reads_values; k += PT_WIDTH) {
#define FIRST_VALUE(lane) values[first_at(pairs + k + (lane)) / PT_SITE_DOUBLES]
#define SECOND_VALUE(lane) values[second_at(pairs + k + (lane)) / PT_SITE_DOUBLES]
    pt_store(&batch->first_values[k], PT_VEC_OF(FIRST_VALUE));
    pt_store(&batch->second_values[k], PT_VEC_OF(SECOND_VALUE));
  }
  kernel->run(batch);
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

/* A pair with a ghost is listed again where that atom is owned, so the others count twice. */
static void add_tally(const pt_pair_job *job, int which, uint64_t sum) {
  const double times = job->side == PT_INTERIOR ? 2 : 1;
  pt_exact_add(&job->sums[which], times * pt_fixed_high((int64_t)sum));
  pt_exact_add(&job->sums[which], times * pt_fixed_low((int64_t)sum));
}

static void tally_energies(const pt_pair_batch *batch) {
  const pt_pair_job *job = batch->job;
  const double scale = job->scales.of[PT_SCALE_ENERGY];
  int64_t largest = job->largest[PT_SCALE_ENERGY];
  for (int which = PT_PAIR_VDWL; which <= PT_PAIR_COULOMB; which++) {
    uint64_t sum = 0;
    for (int k = 0; k < batch->count; k++) {
      largest = larger(largest, pt_size_of(batch->results[1 + which][k]));
      sum += pt_fixed(batch->results[1 + which][k] * scale);
    }
    add_tally(job, which, sum);
  }
  job->largest[PT_SCALE_ENERGY] = largest;
}

static void tally_virial(const pt_pair_batch *batch) {
  const pt_pair_job *job = batch->job;
  const double *sites = (const double *)job->sites, *forces = batch->results[0];
  const double scale = job->scales.of[PT_SCALE_VIRIAL];
  int64_t largest = job->largest[PT_SCALE_VIRIAL];
  for (int k = 0; k < batch->count; k++)
    largest = larger(largest, pt_size_of(forces[k] * batch->r2[k]));
  job->largest[PT_SCALE_VIRIAL] = largest;

  pt_quad_words squares = {0}, products = {0}; /* xx yy zz, and xy yz zx; then the bias */
  for (int k = 0; k < batch->count; k++) {
    const pt_quad d = SEPARATION(sites, batch->pairs[k]);
    const double force = forces[k] * scale;
    squares += (pt_quad_words)(d * d * force + PT_FIXED_BIAS);
    products +=
        (pt_quad_words)(d * __builtin_shufflevector(d, d, 1, 2, 0, 3) * force + PT_FIXED_BIAS);
  }
  const uint64_t tensor[] = {squares[0],  squares[1],  squares[2],
                             products[0], products[2], products[1]};
  for (int k = 0; k < PT_TENSOR; k++) add_tally(job, PT_PAIR_VIRIAL + k, tensor[k] - squares[3]);
}

/* Neighbouring pairs share an atom, and would wait for each other's sums. So the batch is taken as
 * several streams. */
static void add_forces(pt_pair_batch *restrict batch) {
  const pt_pair_job *job = batch->job;
  const double *sites = (const double *)job->sites, scale = job->scales.of[PT_SCALE_FORCE];
  uint64_t *sums = (uint64_t *)job->force_sums;
  double *forces = batch->results[0];
  int64_t largest = job->largest[PT_SCALE_FORCE];
  const int count = batch->count, length = count / STREAMS;
  for (int k = 0; k < count; k++) {
    largest = larger(largest, pt_size_of(forces[k] * batch->r2[k] * forces[k]));
    forces[k] *= scale;
  }
  job->largest[PT_SCALE_FORCE] = largest;

  const uint64_t *pairs = batch->pairs;
  for (int k = 0; k < length; k++) {
    uint32_t firsts[STREAMS], seconds[STREAMS];
    pt_quad_words terms[STREAMS];
    PT_UNROLLED
    for (int s = 0; s < STREAMS; s++) {
      const int at = s * length + k;
      firsts[s] = first_at(pairs + at), seconds[s] = second_at(pairs + at);
      terms[s] = (pt_quad_words)((*(const pt_quad *)(sites + firsts[s]) -
                                  *(const pt_quad *)(sites + seconds[s])) *
                                     forces[at] +
                                 PT_FIXED_BIAS);
    }
    PT_UNROLLED
    for (int s = 0; s < STREAMS; s++) {
      *(pt_quad_words *)(sums + firsts[s]) += terms[s];
      *(pt_quad_words *)(sums + seconds[s]) -= terms[s];
    }
  }
}

static void finish_forces(pt_pair_batch *batch) {
  if (batch->job->tally & PT_TALLY_ENERGY) tally_energies(batch);
  if (batch->job->tally & PT_TALLY_VIRIAL) tally_virial(batch);
  add_forces(batch);
}

static void finish_densities(pt_pair_batch *restrict batch) {
  const pt_pair_job *job = batch->job;
  const double scale = job->scales.of[PT_SCALE_DENSITY];
  const int count = batch->count, length = count / STREAMS;
  uint64_t terms[2][PT_BATCH], *sums = job->density_sums;
  int64_t largest = job->largest[PT_SCALE_DENSITY];
  for (int end = 0; end < 2; end++) {
    for (int k = 0; k < count; k++) {
      largest = larger(largest, pt_size_of(batch->results[end][k]));
      terms[end][k] = pt_fixed(batch->results[end][k] * scale);
    }
  }
  job->largest[PT_SCALE_DENSITY] = largest;
  for (int k = 0; k < length; k++) {
    uint64_t pairs[STREAMS];
    PT_UNROLLED
    for (int s = 0; s < STREAMS; s++) pairs[s] = batch->pairs[s * length + k];
    PT_UNROLLED
    for (int s = 0; s < STREAMS; s++) {
      sums[pt_first_site(pairs[s])] += terms[0][s * length + k];
      sums[pt_second_site(pairs[s])] += terms[1][s * length + k];
    }
  }
}

static void run_batch(pt_pair_batch *batch, int count, int mark, const pt_batch_kernel *kernel) {
  batch->weight = batch->job->weights.plain[mark];
  batch->coulomb_weight = batch->job->weights.coulomb[mark];
  pad_batch(batch, count);
  run_style(batch, kernel);
}

static int size_of_batch(int64_t left) { return left < PT_BATCH ? (int)left : PT_BATCH; }

/* Where an atom has few pairs and the system outgrows the cache, most pairs would wait for memory.
 */
static bool is_sparse_and_large(const pt_pair_job *job, int64_t pairs) {
  return job->owned > 100000 && pairs < 12 * job->owned;
}

static void fetch_ahead(const pt_pair_job *job, const uint64_t *pairs, int count) {
  for (int k = 0; k < count; k += 2) {
    __builtin_prefetch((const double *)job->sites + first_at(pairs + k), 0, 2);
    __builtin_prefetch((const uint64_t *)job->force_sums + first_at(pairs + k), 1, 2);
    __builtin_prefetch((const double *)job->sites + second_at(pairs + k), 0, 2);
    __builtin_prefetch((const uint64_t *)job->force_sums + second_at(pairs + k), 1, 2);
  }
}

static void forces(const pt_pair_job *job, pt_half_list *list, const pt_batch_kernel *kernel) {
  _Alignas(64) double r2[PT_BATCH];
  _Alignas(64) uint64_t pairs[PT_BATCH];
  pt_pair_batch batch;
  batch.job = job;
  for (int mark = 0; mark < PT_MARKS; mark++) {
    const pt_list *listed = &list->pairs[job->side][mark];
    const pt_near_pairs *near = &list->near[job->side][mark];
    const bool known = near->pairs.data;
    const int64_t total = known ? near->count : listed->count;
    for (int64_t done = 0; done < total; done += PT_BATCH) {
      int count = size_of_batch(total - done);
      batch.pairs = known ? (uint64_t *)near->pairs.data + done : pairs;
      batch.r2 = known ? (double *)near->r2.data + done : r2;
      if (!known) count = keep_near_pairs(&batch, (const uint64_t *)listed->items + done, count);
      if (!known && done + PT_BATCH < total && is_sparse_and_large(job, total))
        fetch_ahead(job, (const uint64_t *)listed->items + done + PT_BATCH,
                    size_of_batch(total - done - PT_BATCH));
      run_batch(&batch, count, mark, kernel);
      finish_forces(&batch);
    }
  }
}

static void densities(const pt_pair_job *job, pt_half_list *list, const pt_batch_kernel *kernel) {
  pt_pair_batch batch;
  batch.job = job;
  for (int mark = 0; mark < PT_MARKS; mark++) {
    const pt_list *listed = &list->pairs[job->side][mark];
    pt_near_pairs *near = &list->near[job->side][mark];
    near->count = 0;
    for (int64_t done = 0; done < listed->count; done += PT_BATCH) {
      batch.pairs = (uint64_t *)near->pairs.data + near->count;
      batch.r2 = (double *)near->r2.data + near->count;
      const int count = keep_near_pairs(&batch, (const uint64_t *)listed->items + done,
                                        size_of_batch(listed->count - done));
      near->count += count;
      run_batch(&batch, count, mark, kernel);
      finish_densities(&batch);
    }
  }
}

const pt_host_pairs PT_PER_UNIT(pt_host_pairs) = {forces, densities};
