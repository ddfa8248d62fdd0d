/* A team takes a block of rows, and a thread a row, so neighbouring threads read neighbouring
 * memory. CG's own kernels take only pointers and scalars, which a launch passes without a
 * transfer. */
#include <partita/kernel.h>

#include "base/integers.h"
#include "cg/engine/kernels.h"

static pt_exec exec_of(const pt_cg_arguments *arguments) {
  return (pt_exec){.device = arguments->device, .threads = 1};
}

static inline double strided_dot(const double *u, const double *v, int rows, int lane) {
  double sum = 0;
  for (int i = lane; i < rows; i += PT_CG_DOT_LANES) sum = fma(u[i], v[i], sum);
  return sum;
}

static void direction(const pt_cg_arguments *arguments) {
  const pt_exec exec = exec_of(arguments);
  const double alpha = arguments->alpha, beta = arguments->beta, *z = arguments->vectors.w;
  double *x = arguments->vectors.x, *p = arguments->vectors.p;
  PT_FOR(&exec, i, (int64_t)arguments->matrix->block_count * arguments->matrix->block_rows, {
    const double old = p[i];
    x[i] = fma(alpha, old, x[i]);
    p[i] = fma(beta, old, z[i]);
  });
}

/* A loose row's chain stays on one thread, but the whole team fetches the block's entries for it, a
 * batch at a time. */
enum { BATCH = 256 };
typedef struct {
  double values[BATCH], x[BATCH];
  pt_cg_row_sum sums[PT_CG_BLOCK_ROWS];
} loose_scratch;

static inline const int32_t *loose_starts(const pt_cg_matrix *a, int64_t block) {
  return a->loose_start + a->blocks[block].first_loose;
}

static inline int loose_entries(const pt_cg_matrix *a, int64_t block) {
  return loose_starts(a, block)[a->blocks[block].loose] - loose_starts(a, block)[0];
}

PT_CG_INLINE void fetch_loose(const pt_cg_matrix *a, pt_cg_row_job job, int64_t block,
                              int64_t batch, int k, loose_scratch *scratch) {
  if (batch + k >= loose_entries(a, block)) return;
  const int64_t at = loose_starts(a, block)[0] + batch + k;
  scratch->values[k] = a->loose_values[at];
  scratch->x[k] = job.x[a->loose_columns[at]];
}

PT_CG_INLINE void chain_loose(const pt_cg_matrix *a, pt_cg_row_job job, int64_t block,
                              int64_t batch, int row, loose_scratch *scratch) {
  const int32_t *start = loose_starts(a, block);
  const int64_t begin = start[row] - start[0] - batch, end = start[row + 1] - start[0] - batch;
  if (end < 0 || begin >= BATCH) return;
  pt_cg_row_sum sum = begin >= 0 ? (pt_cg_row_sum){0, 0} : scratch->sums[row];
  for (int64_t k = pt_max(begin, 0); k < pt_min(end, BATCH); k++)
    pt_cg_add_term(&sum, job.residual, scratch->values[k], scratch->x[k]);
  if (end >= BATCH) scratch->sums[row] = sum;
  else
    pt_cg_finish_row(job, block * a->block_rows + a->loose_rows[a->blocks[block].first_loose + row],
                     sum);
}

/* Inside PT_TEAMS. */
#define RUN_ROWS(a, job, block)                                                                    \
  do {                                                                                             \
    loose_scratch scratch;                                                                         \
    if ((a)->blocks[block].banded)                                                                 \
      PT_TEAM_FOR(i, (a)->block_rows, pt_cg_band_row(a, job, (block) * (a)->block_rows + i););     \
    if ((a)->blocks[block].slices)                                                                 \
      PT_TEAM_FOR(item, pt_cg_slice_items(a, block), pt_cg_slice_item(a, job, block, item););      \
    for (int64_t batch = 0; (a)->blocks[block].loose && batch <= loose_entries(a, block);          \
         batch += BATCH) {                                                                         \
      PT_TEAM_FOR(k, BATCH, fetch_loose(a, job, block, batch, k, &scratch););                      \
      PT_TEAM_FOR(row, (a)->blocks[block].loose,                                                   \
                  chain_loose(a, job, block, batch, row, &scratch););                              \
    }                                                                                              \
  } while (0)

static inline pt_cg_row_job product_job(const double *p, double *w) {
  return (pt_cg_row_job){.x = p, .result = w};
}

static inline pt_cg_row_job residual_job(const double *p, const double *b, double *r) {
  return (pt_cg_row_job){.residual = true, .x = p, .b = b, .result = r};
}

static void product(const pt_cg_arguments *arguments, int64_t first, int64_t count) {
  const pt_exec exec = exec_of(arguments);
  const pt_cg_matrix *a = arguments->there;
  const int32_t *order = arguments->matrix->order + first;
  const int rows = arguments->matrix->block_rows;
  const double *p = arguments->vectors.p;
  double *w = arguments->vectors.w;
  pt_exact *sum = arguments->sums;
  PT_TEAMS(&exec, team, count, {
    double lanes[PT_CG_DOT_LANES];
    RUN_ROWS(a, product_job(p, w), (int64_t)order[team]);
    PT_TEAM_FOR(lane, PT_CG_DOT_LANES, {
      const int64_t begin = (int64_t)order[team] * rows;
      lanes[lane] = strided_dot(p + begin, w + begin, rows, lane);
    });
    PT_TEAM_FOR(one, 1, pt_exact_add_atomic(sum, pt_cg_join_lanes(lanes)););
  });
}

static void interior(const pt_cg_arguments *arguments) {
  product(arguments, 0, arguments->matrix->interior_count);
}

static void boundary(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  product(arguments, a->interior_count, a->block_count - a->interior_count);
}

static void update(const pt_cg_arguments *arguments) {
  const pt_exec exec = exec_of(arguments);
  const int rows = arguments->matrix->block_rows;
  const double minus_alpha = -arguments->alpha, *factors = arguments->vectors.preconditioner;
  double *r = arguments->vectors.r, *w = arguments->vectors.w;
  const double *measured = arguments->measures_z ? w : r;
  pt_exact *sums = arguments->sums;
  PT_TEAMS(&exec, block, arguments->matrix->block_count, {
    double lanes[2][PT_CG_DOT_LANES];
    PT_TEAM_FOR(k, rows, {
      const int64_t i = block * rows + k;
      const double residual = fma(minus_alpha, w[i], r[i]);
      r[i] = residual;
      w[i] = factors[i] * residual;
    });
    PT_TEAM_FOR(k, 2 * PT_CG_DOT_LANES, {
      const int which = k / PT_CG_DOT_LANES, lane = k % PT_CG_DOT_LANES;
      lanes[which][lane] = strided_dot((which ? measured : r) + block * rows,
                                       (which ? measured : w) + block * rows, rows, lane);
    });
    PT_TEAM_FOR(which, 2, pt_exact_add_atomic(&sums[which], pt_cg_join_lanes(lanes[which])););
  });
}

static void residual(const pt_cg_arguments *arguments) {
  const pt_exec exec = exec_of(arguments);
  const pt_cg_matrix *a = arguments->there;
  const double *p = arguments->vectors.p, *b = arguments->vectors.b;
  double *r = arguments->vectors.r;
  PT_TEAMS(&exec, block, arguments->matrix->block_count,
           RUN_ROWS(a, residual_job(p, b, r), block););
}

static inline pt_cg_row_job block_job(const double *x, double *products, int64_t first) {
  return (pt_cg_row_job){.x = x, .result = products, .first = first};
}

static void apply(const pt_cg_arguments *arguments, int64_t first, int64_t count) {
  const pt_exec exec = exec_of(arguments);
  const pt_cg_matrix *a = arguments->there;
  const int32_t *order = arguments->matrix->order + first;
  const int rows = arguments->matrix->block_rows;
  const pt_cg_use use = *arguments->use;
  PT_TEAMS(&exec, team, count, {
    double products[PT_CG_BLOCK_ROWS];
    RUN_ROWS(a, block_job(use.x, products, (int64_t)order[team] * rows), (int64_t)order[team]);
    PT_TEAM_FOR(k, rows, {
      const int64_t i = (int64_t)order[team] * rows + k;
      use.to[i] = pt_cg_used(&use, i, products[k]);
    });
  });
}

static void apply_interior(const pt_cg_arguments *arguments) {
  apply(arguments, 0, arguments->matrix->interior_count);
}

static void apply_boundary(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  apply(arguments, a->interior_count, a->block_count - a->interior_count);
}

static void combine(const pt_cg_arguments *arguments) {
  const pt_exec exec = exec_of(arguments);
  const int rows = arguments->matrix->block_rows;
  const pt_cg_combination c = *arguments->combination;
  pt_exact *sums = arguments->sums;
  PT_TEAMS(&exec, block, arguments->matrix->block_count, {
    double lanes[PT_CG_MAX_DOTS][PT_CG_DOT_LANES];
    PT_TEAM_FOR(k, rows, {
      const int64_t i = block * rows + k;
      for (int n = 0; n < c.term_count; n++) c.terms[n].to[i] = pt_cg_term_at(&c.terms[n], i);
    });
    PT_TEAM_FOR(k, c.dot_count * PT_CG_DOT_LANES, {
      const int which = k / PT_CG_DOT_LANES, lane = k % PT_CG_DOT_LANES;
      lanes[which][lane] =
          strided_dot(c.dots[which][0] + block * rows, c.dots[which][1] + block * rows, rows, lane);
    });
    PT_TEAM_FOR(which, c.dot_count,
                pt_exact_add_atomic(&sums[which], pt_cg_join_lanes(lanes[which])););
  });
}

const pt_cg_kernels pt_cg_device_kernels = {.direction = direction,
                                            .interior = interior,
                                            .boundary = boundary,
                                            .update = update,
                                            .residual = residual,
                                            .apply_interior = apply_interior,
                                            .apply_boundary = apply_boundary,
                                            .combine = combine};
