/* The host's way through a list of bundles, on a vector unit. It is a pipeline: each round measures
 * one bundle, evaluates an earlier one and adds a still earlier one to its atoms. So divisions,
 * loads and stores overlap, no chain of operations is long, and no branch depends on the atoms.
 *
 * The includer has defined `coefficients`, READS_VALUES, IS_PRUNED and PREPARATIONS, and goes on to
 * define `prepare_bundle` and `evaluate_bundle`. */
#pragma once

#include "base/integers.h"
#include "md/lists/bundle.h"
#include "md/pairs/job.h"

/* The rounds between two stages, and the bundles that are under way. */
enum { PT_LAG = 3, PT_RING = 16 };
_Static_assert((PREPARATIONS + 3) * PT_LAG - PT_RING < 0 && PT_RING - PT_LIST_PADDING <= 0,
               "the pipeline is too long");

/* Its size is a power of two, for cheap addresses. */
typedef struct {
  _Alignas(512) pt_quad separations[PT_BUNDLE];
  pt_quad r2;
  pt_quad forces;                       /* as pt_pair_term has them */
  pt_quad first_values, second_values;  /* if READS_VALUES */
  pt_quad notes[2];                     /* for the style, as are the rows */
  const coefficients *kinds[PT_BUNDLE]; /* unless the job is uniform */
  int32_t rows[PT_BUNDLE];
} pt_stage;
_Static_assert((PT_RING * sizeof(pt_stage) & (PT_RING * sizeof(pt_stage) - 1)) == 0,
               "stage_in relies on wrapping around");

/* The flags are constants, so that each of their cases gets code of its own. The rest are copies,
 * which no store can reach. */
typedef struct {
  bool uniform, tallies, singles;
  pt_sweep_list list;
  pt_pair_job job;
  double weight, coulomb_weight;
  coefficients first;
} pt_sweep;

/* Each preparation has a stage of its own. Then the evaluation sets the forces and, for a tally,
 * both energies. All three are 0 beyond the cutoff. */
PT_INLINE void prepare_bundle(const pt_sweep *in, pt_stage *stage, size_t which);
PT_INLINE void evaluate_bundle(const pt_sweep *in, pt_stage *stage, pt_quad energies[2]);

PT_INLINE pt_sweep sweep_of(const pt_pair_job *job, pt_sweep_list list, bool uniform, bool tallies,
                            bool singles) {
  return (pt_sweep){uniform,
                    tallies,
                    singles,
                    list,
                    *job,
                    job->weights.plain[list.mark],
                    job->weights.coulomb[list.mark],
                    *(const coefficients *)job->coefficients};
}

/* That of the bundle which was measured so many stages before this round. */
PT_INLINE pt_stage *stage_in(pt_stage *ring, size_t round, size_t stages) {
  const size_t bytes = round * sizeof *ring - stages * PT_LAG * sizeof *ring;
  return (pt_stage *)((char *)ring + bytes % (PT_RING * sizeof *ring));
}

PT_INLINE void fill_ring(const pt_sweep *in, pt_stage *ring) {
  const double far = in->job.cutoff2;
  const coefficients *any = in->job.coefficients;
  for (int k = 0; k < PT_RING; k++)
    ring[k] = (pt_stage){
        .r2 = {far, far, far, far}, .notes = {{1, 1, 1, 1}}, .kinds = {any, any, any, any}};
}

/* The offsets in a place of bundle k. */
PT_INLINE uint32_t first_in(const pt_sweep *in, size_t k, int lane) {
  return in->singles ? pt_half_of(in->list.pairs + k * PT_BUNDLE + lane, false)
                     : in->list.bundles[k].first;
}

PT_INLINE uint32_t second_in(const pt_sweep *in, size_t k, int lane) {
  return in->singles ? pt_half_of(in->list.pairs + k * PT_BUNDLE + lane, true)
                     : in->list.bundles[k].seconds[lane];
}

PT_INLINE bool knows_squares(const pt_sweep *in) { return IS_PRUNED || in->singles; }

PT_INLINE void find_kinds(const pt_sweep *in, size_t k, pt_stage *stage) {
  if (in->uniform) return;
  const pt_identity *who = in->job.identities;
  const coefficients *all = in->job.coefficients;
  PT_UNROLLED
  for (int lane = 0; lane < PT_BUNDLE; lane++) {
    const coefficients *row =
        all + pt_kind_of(in->job.types, PT_ITEM_OF_SITE(who, first_in(in, k, lane)).type, 1);
    stage->kinds[lane] = row + (PT_ITEM_OF_SITE(who, second_in(in, k, lane)).type - (ptrdiff_t)1);
  }
}

PT_INLINE void copy_squares(const pt_sweep *in, size_t k, pt_stage *stage) {
  if (!in->singles) __builtin_prefetch(in->list.bundles + k + PT_BUNDLES_AHEAD);
  __builtin_prefetch(in->list.r2 + (k + PT_BUNDLES_AHEAD) * PT_BUNDLE);
  PT_EACH_PIECE(at) PT_PIECE(stage->r2, at) = pt_load(in->list.r2 + k * PT_BUNDLE + at);
}

PT_INLINE void copy_values(const pt_sweep *in, size_t k, pt_stage *stage) {
  const double *values = in->job.values;
#define FIRST_VALUE(lane) PT_ITEM_OF_SITE(values, first_in(in, k, at + (lane)))
#define SECOND_VALUE(lane) PT_ITEM_OF_SITE(values, second_in(in, k, at + (lane)))
  PT_EACH_PIECE(at) {
    const pt_vec firsts = PT_VEC_OF(FIRST_VALUE), seconds = PT_VEC_OF(SECOND_VALUE);
    PT_PIECE(stage->first_values, at) = firsts, PT_PIECE(stage->second_values, at) = seconds;
  }
#undef FIRST_VALUE
#undef SECOND_VALUE
}

/* Rows so short leave a processor no pattern by which to guess the atoms. */
PT_INLINE void fetch_atoms(const pt_sweep *in, size_t k) {
  PT_UNROLLED
  for (int lane = 0; lane < PT_BUNDLE; lane++) {
    __builtin_prefetch((const double *)in->job.sites + second_in(in, k, lane));
    __builtin_prefetch((const uint64_t *)in->job.force_sums + second_in(in, k, lane), 1);
  }
}

PT_INLINE void measure_bundle(const pt_sweep *in, size_t k, pt_stage *stage) {
  if (READS_VALUES) copy_values(in, k, stage);
  if (in->singles) fetch_atoms(in, k);
  find_kinds(in, k, stage);
  if (knows_squares(in)) copy_squares(in, k, stage);
  else
    pt_bundle_measure(&in->list.bundles[k], in->job.sites, in->job.cutoff2, stage->separations,
                      stage->r2);
}

/* Where the squares are known, they are not needed before they are used, and so are not kept. */
PT_INLINE pt_quad *separations_of(const pt_sweep *in, size_t k, pt_stage *stage, pt_quad *room) {
  if (!knows_squares(in)) return stage->separations;
  PT_UNROLLED
  for (int lane = 0; lane < PT_BUNDLE; lane++)
    pt_separate(in->job.sites, first_in(in, k, lane), second_in(in, k, lane), room[lane]);
  return room;
}

/* Lane by lane, as pt_size_of orders them. */
typedef int64_t pt_sizes __attribute__((vector_size(sizeof(pt_vec))));
PT_INLINE void note_sizes(pt_sizes *largest, pt_vec values) {
  const pt_sizes sizes = (pt_sizes)values & INT64_MAX;
#if defined(PT_COMPILE_FOR_avx512)
  *largest = (pt_sizes)_mm256_max_epi64((__m256i)sizes, (__m256i)*largest);
#else
  /* A record is rare, and a size's difference from it cannot overflow. */
  if (__builtin_expect(!pt_any_negative((pt_words)(*largest - sizes)), 1)) return;
  for (int k = 0; k < PT_WIDTH; k++) (*largest)[k] = pt_max((*largest)[k], sizes[k]);
#endif
}

PT_INLINE void hand_in_sizes(pt_sizes largest, int64_t *finding) {
  for (int k = 0; k < PT_WIDTH; k++) pt_raise(false, finding, largest[k]);
}

PT_INLINE void add_bundle(const pt_sweep *in, size_t k, pt_stage *stage) {
  uint64_t *sums = (uint64_t *)in->job.force_sums;
  pt_words totals[PT_BUNDLE / PT_WIDTH] = {0};
  pt_quad room[PT_BUNDLE], *d = separations_of(in, k, stage, room);
  PT_UNROLLED
  for (int lane = 0; lane < PT_BUNDLE; lane++) {
    uint64_t *first = sums + first_in(in, k, lane), *second = sums + second_in(in, k, lane);
    const double force = stage->forces[lane];
    PT_EACH_PIECE(at) {
      const pt_words term = (pt_words)(PT_PIECE(d[lane], at) * force + PT_FIXED_BIAS);
      PT_PIECE_WORDS(second, at) -= term;
      totals[at / PT_WIDTH] += term;
      if (in->singles) PT_PIECE_WORDS(first, at) += term;
      else if (lane == PT_BUNDLE - 1) PT_PIECE_WORDS(first, at) += totals[at / PT_WIDTH];
    }
  }
}

/* In fixed point, lane by lane, and of fewer terms than can overflow. */
enum { PT_TALLIED_TOGETHER = 256 };
typedef struct {
  pt_words sums[PT_PAIR_TALLIES];
  pt_sizes largest_energy, largest_virial;
} pt_sweep_tally;

PT_INLINE pt_words fixed_of(pt_vec scaled) {
  return (pt_words)(scaled + PT_FIXED_BIAS) - pt_bits_of(PT_FIXED_BIAS);
}

PT_INLINE void tally_bundle(const pt_sweep *in, size_t bundle, pt_stage *stage, pt_quad energies[2],
                            pt_sweep_tally *tally) {
  const double *scales = in->job.scales.of;
  PT_UNROLLED
  for (int which = PT_PAIR_VDWL; which <= PT_PAIR_COULOMB; which++)
    if (in->job.tally & PT_TALLY_ENERGY) PT_EACH_PIECE(at) {
        note_sizes(&tally->largest_energy, PT_PIECE(energies[which], at));
        tally->sums[which] += fixed_of(PT_PIECE(energies[which], at) * scales[PT_SCALE_ENERGY]);
      }
  if (!(in->job.tally & PT_TALLY_VIRIAL)) return;
  pt_quad room[PT_BUNDLE], *separations = separations_of(in, bundle, stage, room);
  PT_EACH_PIECE(at) {
    const pt_records records = pt_load_quads(separations[at]);
    const pt_vec d[] = {pt_member(&records, 0), pt_member(&records, 1), pt_member(&records, 2)};
    const pt_vec force = PT_PIECE(stage->forces, at), scaled = force * scales[PT_SCALE_VIRIAL];
    note_sizes(&tally->largest_virial, force * PT_PIECE(stage->r2, at));
    PT_UNROLLED
    for (int k = 0; k < PT_TENSOR; k++)
      tally->sums[PT_PAIR_VIRIAL + k] +=
          fixed_of(d[pt_first_axis(k)] * d[pt_second_axis(k)] * scaled);
  }
}

/* A pair with a ghost is listed again where that atom is owned, so the others count twice. */
static inline void hand_in_tally(const pt_pair_job *job, pt_sweep_tally tally) {
  const double times = job->side == PT_INTERIOR ? 2 : 1;
  for (int k = 0; k < PT_PAIR_TALLIES; k++) {
    uint64_t sum = 0;
    for (int lane = 0; lane < PT_WIDTH; lane++) sum += tally.sums[k][lane];
    pt_exact_add(&job->sums[k], times * pt_fixed_high((int64_t)sum));
    pt_exact_add(&job->sums[k], times * pt_fixed_low((int64_t)sum));
  }
  hand_in_sizes(tally.largest_energy, &job->largest[PT_SCALE_ENERGY]);
  hand_in_sizes(tally.largest_virial, &job->largest[PT_SCALE_VIRIAL]);
}

PT_INLINE void sweep_as(const pt_pair_job *job, pt_sweep_list list, bool uniform, bool tallies,
                        bool singles) {
  enum { EVALUATED = PREPARATIONS + 1, SCALED, ADDED };
  const pt_sweep in = sweep_of(job, list, uniform, tallies, singles);
  const size_t to_evaluate = (size_t)EVALUATED * PT_LAG, to_add = (size_t)ADDED * PT_LAG;
  pt_stage ring[PT_RING];
  pt_sweep_tally tally = {0};
  pt_sizes largest = {0};
  fill_ring(&in, ring);
  for (size_t k = 0; k < list.count + to_add; k++) {
    measure_bundle(&in, k, stage_in(ring, k, 0));
    PT_UNROLLED
    for (size_t which = 0; which < PREPARATIONS; which++)
      prepare_bundle(&in, stage_in(ring, k, which + 1), which);

    pt_stage *stage = stage_in(ring, k, EVALUATED);
    pt_quad energies[2];
    evaluate_bundle(&in, stage, energies);
    if (tallies && k >= to_evaluate) tally_bundle(&in, k - to_evaluate, stage, energies, &tally);
    if (tallies && k % PT_TALLIED_TOGETHER == 0) {
      hand_in_tally(job, tally);
      PT_UNROLLED
      for (int which = 0; which < PT_PAIR_TALLIES; which++) tally.sums[which] = (pt_words){0};
    }

    stage = stage_in(ring, k, SCALED);
    PT_EACH_PIECE(at) {
      const pt_vec force = PT_PIECE(stage->forces, at);
      note_sizes(&largest, force * PT_PIECE(stage->r2, at) * force);
      PT_PIECE(stage->forces, at) = force * in.job.scales.of[PT_SCALE_FORCE];
    }

    if (k >= to_add) add_bundle(&in, k - to_add, stage_in(ring, k, ADDED));
  }
  if (tallies) hand_in_tally(job, tally);
  hand_in_sizes(largest, &job->largest[PT_SCALE_FORCE]);
}

PT_INLINE void sweep_any(const pt_pair_job *job, pt_sweep_list list, bool singles) {
  if (job->tally && job->uniform) sweep_as(job, list, true, true, singles);
  else if (job->tally) sweep_as(job, list, false, true, singles);
  else if (job->uniform) sweep_as(job, list, true, false, singles);
  else sweep_as(job, list, false, false, singles);
}

static void sweep_forces(const pt_pair_job *job, pt_sweep_list list) {
  if (!IS_PRUNED && list.pairs) sweep_any(job, list, true);
  else sweep_any(job, list, false);
}
