/* One host thread's kernels. Compiled once for each vector unit. */
#include "base/integers.h"
#include "cg/engine/kernels.h"
#include "device/simd.h"

enum {
  STRIP = PT_CG_DOT_LANES, /* rows that the loops over a block take at a time */
  STRIP_VECTORS = STRIP / PT_WIDTH,
  VALUES_AHEAD = 256, /* of a slice, for the prefetch */
  SLICE_VECTORS = PT_CG_HOST_LANES / PT_WIDTH,
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): v is a name to declare. */
#define EACH_VECTOR(v, count) PT_UNROLLED for (int64_t v = 0; v < (count); v++)

PT_INLINE void add_block_dot(pt_exact *sum, const pt_vec *strip) {
  double lanes[STRIP];
  EACH_VECTOR(v, STRIP_VECTORS) pt_store(lanes + v * PT_WIDTH, strip[v]);
  pt_exact_add(sum, pt_cg_join_lanes(lanes));
}

/* The direction kernel's view of one block. */
typedef struct {
  pt_vec alpha, beta;
  const double *z;
  double *x, *p;
} turn;

PT_INLINE turn turn_of(const pt_cg_arguments *arguments, int64_t block) {
  const int64_t begin = block * arguments->matrix->block_rows;
  const pt_cg_vectors *vectors = &arguments->vectors;
  return (turn){pt_splat(arguments->alpha), pt_splat(arguments->beta), vectors->w + begin,
                vectors->x + begin, vectors->p + begin};
}

PT_INLINE void direct_strip(const turn *t, int64_t strip) {
  EACH_VECTOR(v, STRIP_VECTORS) {
    const int64_t i = strip + v * PT_WIDTH;
    const pt_vec old = pt_load(t->p + i);
    pt_store(t->x + i, pt_fma(t->alpha, old, pt_load(t->x + i)));
    pt_store(t->p + i, pt_fma(t->beta, old, pt_load(t->z + i)));
  }
}

static void direct_block(const pt_cg_arguments *arguments, int64_t block) {
  const int64_t rows = arguments->matrix->block_rows;
  const turn t = turn_of(arguments, block);
  for (int64_t strip = 0; strip < rows; strip += STRIP) direct_strip(&t, strip);
}

PT_INLINE void add_diagonal(pt_vec *sums, const double *values, const double *x) {
  enum { LINE = 8, AHEAD = 2 * STRIP }; /* in doubles */
  EACH_VECTOR(line, STRIP / LINE) __builtin_prefetch(values + AHEAD + line * LINE);
  EACH_VECTOR(v, STRIP_VECTORS) {
    sums[v] = pt_fma(pt_load(values + v * PT_WIDTH), pt_load(x + v * PT_WIDTH), sums[v]);
  }
}

/* Runs the direction on the block `along` in the same loop, which keeps all streams from memory
 * flowing. Prefetchers lose track of many more streams than that, so a wide band takes several
 * sweeps over the block, whose chains go on through w. */
static void multiply_band(const pt_cg_matrix *a, int64_t block, const double *p, double *w,
                          const turn *along) {
  enum { DIAGONALS_PER_SWEEP = 9 };
  const int64_t rows = a->block_rows, count = a->diagonal_count;
  const pt_cg_diagonal *diagonals = a->diagonals;
  const double *values = a->band_values + block * rows;
  const turn t = along ? *along : (turn){0};

  for (int64_t first = 0; first < count; first += DIAGONALS_PER_SWEEP) {
    const int64_t end = pt_min(first + DIAGONALS_PER_SWEEP, count);
    for (int64_t strip = 0; strip < rows; strip += STRIP) {
      pt_vec sums[STRIP_VECTORS] = {0};
      if (first > 0) {
        EACH_VECTOR(v, STRIP_VECTORS) sums[v] = pt_load(w + strip + v * PT_WIDTH);
      }
      for (int64_t d = first; d < end; d++)
        add_diagonal(sums, pt_opaque(values + strip + diagonals[d].values_at),
                     pt_opaque(p + strip + diagonals[d].offset));
      EACH_VECTOR(v, STRIP_VECTORS) pt_store(w + strip + v * PT_WIDTH, sums[v]);
      if (along && end == count) direct_strip(&t, strip);
    }
  }
}

PT_INLINE void multiply_slice_as(const pt_cg_matrix *a, int64_t which, int64_t height, bool far,
                                 const double *p, double *block_w) {
  const pt_cg_slice *slice = &a->slices[which];
  const double *values = a->slice_values + slice->values_at, *x = pt_opaque(p + slice->base);
  const int64_t end = slice->columns_at + (int64_t)slice->width * PT_CG_HOST_LANES;
  pt_vec sums[PT_CG_MAX_HEIGHT][SLICE_VECTORS] = {0};
  for (int64_t at = slice->columns_at; at < end; at += PT_CG_HOST_LANES) {
    EACH_VECTOR(v, SLICE_VECTORS) {
      const pt_vec gathered = far ? pt_gather32(x, a->far_columns + at + v * PT_WIDTH)
                                  : pt_gather16(x, a->near_columns + at + v * PT_WIDTH);
      EACH_VECTOR(level, height) {
        const pt_vec value = pt_load(values + level * PT_CG_HOST_LANES + v * PT_WIDTH);
        sums[level][v] = pt_fma(value, gathered, sums[level][v]);
      }
    }
    EACH_VECTOR(level, height) __builtin_prefetch(values + VALUES_AHEAD + level * PT_CG_HOST_LANES);
    values += height * PT_CG_HOST_LANES;
  }
  const uint8_t *rows = a->lane_rows + which * PT_CG_MAX_HEIGHT * PT_CG_HOST_LANES;
  EACH_VECTOR(level, height) {
    EACH_VECTOR(lane, PT_CG_HOST_LANES) {
      block_w[rows[level * PT_CG_HOST_LANES + lane]] =
          sums[level][lane / PT_WIDTH][lane % PT_WIDTH];
    }
  }
}

PT_INLINE void multiply_slice_of_height(const pt_cg_matrix *a, int64_t which, int64_t height,
                                        const double *p, double *block_w) {
  if (a->slices[which].far) multiply_slice_as(a, which, height, true, p, block_w);
  else multiply_slice_as(a, which, height, false, p, block_w);
}

static void multiply_slices(const pt_cg_matrix *a, const pt_cg_block *about, const double *p,
                            double *block_w) {
  for (int64_t which = about->first_slice; which < about->first_slice + about->slices; which++) {
    const int height = a->slices[which].height;
    if (height == 1) multiply_slice_of_height(a, which, 1, p, block_w);
    else if (height == 2) multiply_slice_of_height(a, which, 2, p, block_w);
    else multiply_slice_of_height(a, which, PT_CG_MAX_HEIGHT, p, block_w);
  }
}

static void multiply_rows(const pt_cg_matrix *a, int64_t block, const double *x, double *block_w,
                          const turn *along) {
  const pt_cg_block *about = &a->blocks[block];
  const int64_t begin = block * a->block_rows;
  const pt_cg_row_job job = {.x = x, .result = block_w, .first = begin};
  if (about->banded) multiply_band(a, block, x + begin, block_w, along);
  multiply_slices(a, about, x, block_w);
  for (int k = 0; k < about->loose; k++) pt_cg_loose_row(a, job, begin, about->first_loose + k);
}

PT_INLINE void add_dot(pt_exact *sum, const double *u, const double *v, int64_t rows) {
  pt_vec dot[STRIP_VECTORS] = {0};
  for (int64_t strip = 0; strip < rows; strip += STRIP) {
    EACH_VECTOR(k, STRIP_VECTORS) {
      dot[k] = pt_fma(pt_load(u + strip + k * PT_WIDTH), pt_load(v + strip + k * PT_WIDTH), dot[k]);
    }
  }
  add_block_dot(sum, dot);
}

static void multiply_block(const pt_cg_arguments *arguments, int64_t block, const turn *along) {
  const int64_t rows = arguments->matrix->block_rows;
  double *w = arguments->vectors.w + block * rows;
  multiply_rows(arguments->matrix, block, arguments->vectors.p, w, along);
  add_dot(arguments->sums, arguments->vectors.p + block * rows, w, rows);
}

static void direct_blocks(const pt_cg_arguments *arguments, int64_t begin, int64_t end, bool sent) {
  for (int64_t block = begin; block < end; block++)
    if (arguments->matrix->blocks[block].sent == sent) direct_block(arguments, block);
}

static void direction(const pt_cg_arguments *arguments) {
  direct_blocks(arguments, 0, arguments->matrix->block_count, true);
}

/* The direction keeps just ahead of the furthest block that the product has to read. */
static void interior(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  if (arguments->backwards) {
    direct_blocks(arguments, 0, a->block_count, false);
    for (int k = a->interior_count - 1; k >= 0; k--) multiply_block(arguments, a->order[k], NULL);
    return;
  }
  int64_t directed = 0;
  for (int k = 0; k < a->interior_count; k++) {
    const pt_cg_block *about = &a->blocks[a->order[k]];
    const int64_t needed = about->reach + 1;
    direct_blocks(arguments, directed, needed, false);
    const bool takes_next =
        about->banded && directed <= needed && needed < a->block_count && !a->blocks[needed].sent;
    directed = pt_max(directed, needed + takes_next);
    const turn next = turn_of(arguments, takes_next ? needed : 0);
    multiply_block(arguments, a->order[k], takes_next ? &next : NULL);
  }
  direct_blocks(arguments, directed, a->block_count, false);
}

static void boundary(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  /* From the end of `order`, so that they rise. */
  for (int k = a->block_count - 1; k >= a->interior_count; k--)
    multiply_block(arguments, a->order[k], NULL);
}

PT_INLINE void update_block(const pt_cg_arguments *arguments, int64_t block, bool measures_z) {
  const int64_t rows = arguments->matrix->block_rows;
  const pt_vec minus_alpha = pt_splat(-arguments->alpha);
  const double *factors = arguments->vectors.preconditioner + block * rows;
  double *r = arguments->vectors.r + block * rows, *w = arguments->vectors.w + block * rows;
  pt_vec rz[STRIP_VECTORS] = {0}, rr[STRIP_VECTORS] = {0};
  for (int64_t strip = 0; strip < rows; strip += STRIP) {
    EACH_VECTOR(v, STRIP_VECTORS) {
      const int64_t i = strip + v * PT_WIDTH;
      const pt_vec residual = pt_fma(minus_alpha, pt_load(w + i), pt_load(r + i));
      const pt_vec z = pt_load(factors + i) * residual;
      pt_store(r + i, residual);
      pt_store(w + i, z);
      rz[v] = pt_fma(residual, z, rz[v]);
      rr[v] = measures_z ? pt_fma(z, z, rr[v]) : pt_fma(residual, residual, rr[v]);
    }
  }
  add_block_dot(&arguments->sums[0], rz);
  add_block_dot(&arguments->sums[1], rr);
}

/* The product sweeps up and the update down, so that each starts on what the other left in the
 * cache. It goes down in runs, within which it goes up, as prefetchers prefer. */
static void update(const pt_cg_arguments *arguments) {
  enum { RUN = 32 };
  for (int64_t end = arguments->matrix->block_count; end > 0; end -= RUN)
    for (int64_t block = end > RUN ? end - RUN : 0; block < end; block++)
      if (arguments->measures_z) update_block(arguments, block, true);
      else update_block(arguments, block, false);
}

/* As pt_cg_band_row, for a strip of rows at once. */
static void band_residual(const pt_cg_matrix *a, pt_cg_row_job job, int64_t first) {
  double sums[STRIP] = {0}, errors[STRIP] = {0};
  for (int d = 0; d < a->diagonal_count; d++) {
    const double *values = a->band_values + a->diagonals[d].values_at + first;
    const double *x = job.x + a->diagonals[d].offset + first;
#pragma omp simd
    for (int k = 0; k < STRIP; k++) {
      pt_cg_row_sum sum = {sums[k], errors[k]};
      pt_cg_add_term(&sum, true, values[k], x[k]);
      sums[k] = sum.sum, errors[k] = sum.error;
    }
  }
  for (int k = 0; k < STRIP; k++)
    pt_cg_finish_row(job, first + k, (pt_cg_row_sum){sums[k], errors[k]});
}

static void residual(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  const pt_cg_vectors *vectors = &arguments->vectors;
  const pt_cg_row_job job = {
      .residual = true, .x = vectors->p, .b = vectors->b, .result = vectors->r};
  for (int64_t block = 0; block < a->block_count; block++) {
    for (int i = 0; a->blocks[block].banded && i < a->block_rows; i += STRIP)
      band_residual(a, job, block * a->block_rows + i);
    for (int item = 0; item < pt_cg_slice_items(a, block); item++)
      pt_cg_slice_item(a, job, block, item);
    for (int k = 0; k < a->blocks[block].loose; k++)
      pt_cg_loose_row(a, job, block * a->block_rows, a->blocks[block].first_loose + k);
  }
}

/* NOLINTBEGIN(bugprone-branch-clone): each copy of a loop is compiled for its own case. */

PT_INLINE void use_block(pt_cg_use use, int64_t begin, int64_t rows, const double *products) {
#pragma omp simd
  /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each row is in a band, slice or list. */
  for (int64_t k = 0; k < rows; k++) use.to[begin + k] = pt_cg_used(&use, begin + k, products[k]);
}

static void apply_block(const pt_cg_arguments *arguments, int64_t block) {
  _Alignas(64) double products[PT_CG_BLOCK_ROWS];
  const pt_cg_use use = *arguments->use;
  const int64_t rows = arguments->matrix->block_rows, begin = block * rows;
  multiply_rows(arguments->matrix, block, use.x, use.b ? products : use.to + begin, NULL);
  if (!use.b) return;
  if (!use.factors) use_block(use, begin, rows, products);
  else if (use.previous) use_block(use, begin, rows, products);
  else use_block(use, begin, rows, products);
}

PT_INLINE void run_term(pt_cg_term term, int64_t begin, int64_t rows) {
#pragma omp simd
  for (int64_t i = begin; i < begin + rows; i++) term.to[i] = pt_cg_term_at(&term, i);
}

static void combine(const pt_cg_arguments *arguments) {
  const pt_cg_combination *c = arguments->combination;
  const int64_t rows = arguments->matrix->block_rows;
  for (int64_t begin = 0; begin < arguments->matrix->block_count * rows; begin += rows) {
    for (int k = 0; k < c->term_count; k++) {
      const pt_cg_term term = c->terms[k];
      if (term.factors && term.y) run_term(term, begin, rows);
      else if (term.factors) run_term(term, begin, rows);
      else if (term.y) run_term(term, begin, rows);
      else run_term(term, begin, rows);
    }
    for (int k = 0; k < c->dot_count; k++)
      add_dot(&arguments->sums[k], c->dots[k][0] + begin, c->dots[k][1] + begin, rows);
  }
}

/* NOLINTEND(bugprone-branch-clone) */

static void apply_interior(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  for (int k = 0; k < a->interior_count; k++) apply_block(arguments, a->order[k]);
}

static void apply_boundary(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  for (int k = a->block_count - 1; k >= a->interior_count; k--) apply_block(arguments, a->order[k]);
}

const pt_cg_kernels PT_PER_UNIT(pt_cg_host_kernels) = {.fuses_direction = true,
                                                       .direction = direction,
                                                       .interior = interior,
                                                       .boundary = boundary,
                                                       .update = update,
                                                       .residual = residual,
                                                       .apply_interior = apply_interior,
                                                       .apply_boundary = apply_boundary,
                                                       .combine = combine};
