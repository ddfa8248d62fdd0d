/* One host thread's kernels. Compiled once for each vector unit. */
#include "cg/kernels.h"
#include "device/simd.h"

enum {
  STRIP = PT_CG_DOT_LANES, /* rows that the loops over a block take at a time */
  STRIP_VECTORS = STRIP / PT_WIDTH,
  SLICE_VECTORS = PT_CG_HOST_LANES / PT_WIDTH,
};

#define EACH_VECTOR(v, count) PT_UNROLLED for (int64_t v = 0; v < (count); v++)

PT_INLINE void add_block_dot(pt_exact *sum, const pt_vec *strip) {
  double lanes[STRIP];
  EACH_VECTOR(v, STRIP_VECTORS) pt_store(lanes + v * PT_WIDTH, strip[v]);
  pt_exact_add(sum, pt_cg_join_lanes(lanes));
}

PT_INLINE void direct_block(const pt_cg_arguments *arguments, int64_t block) {
  const int64_t rows = arguments->matrix->block_rows;
  const pt_vec alpha = pt_splat(arguments->alpha), beta = pt_splat(arguments->beta);
  const double *z = arguments->vectors.w + block * rows;
  double *x = arguments->vectors.x + block * rows, *p = arguments->vectors.p + block * rows;
  for (int64_t strip = 0; strip < rows; strip += STRIP) {
    EACH_VECTOR(v, STRIP_VECTORS) {
      const int64_t i = strip + v * PT_WIDTH;
      const pt_vec old = pt_load(p + i);
      pt_store(x + i, pt_fma(alpha, old, pt_load(x + i)));
      pt_store(p + i, pt_fma(beta, old, pt_load(z + i)));
    }
  }
}

static void multiply_band(const pt_cg_matrix *a, int64_t begin, const double *p, double *w) {
  const pt_cg_diagonal *diagonals = a->diagonals;
  const int count = a->diagonal_count;
  const int64_t end = begin + a->block_rows;
  const double *band_values = a->band_values;
  for (int64_t strip = begin; strip < end; strip += STRIP) {
    pt_vec sums[STRIP_VECTORS] = {0};
    for (int d = 0; d < count; d++) {
      const double *values = band_values + strip + diagonals[d].values_at;
      const double *x = p + strip + diagonals[d].offset;
      EACH_VECTOR(v, STRIP_VECTORS) {
        sums[v] = pt_fma(pt_load(values + v * PT_WIDTH), pt_load(x + v * PT_WIDTH), sums[v]);
      }
    }
    EACH_VECTOR(v, STRIP_VECTORS) pt_store(w + strip + v * PT_WIDTH, sums[v]);
  }
}

PT_INLINE void multiply_slice_as(const pt_cg_matrix *a, int64_t which, int64_t height, bool far,
                                 const double *p, double *block_w) {
  const pt_cg_slice *slice = &a->slices[which];
  const double *values = a->slice_values + slice->values_at, *x = p + slice->base;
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
    values += height * PT_CG_HOST_LANES;
  }
  const uint8_t *rows = a->lane_rows + which * PT_CG_HOST_LANES;
  EACH_VECTOR(lane, PT_CG_HOST_LANES) {
    double *w = block_w + rows[lane];
    EACH_VECTOR(level, height) w[level] = sums[level][lane / PT_WIDTH][lane % PT_WIDTH];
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

static void multiply_block(const pt_cg_arguments *arguments, int64_t block) {
  const pt_cg_matrix *a = arguments->matrix;
  const pt_cg_block *about = &a->blocks[block];
  const int64_t begin = block * a->block_rows, end = begin + a->block_rows;
  const double *p = arguments->vectors.p;
  double *w = arguments->vectors.w;

  if (about->banded) multiply_band(a, begin, p, w);
  multiply_slices(a, about, p, w + begin);
  for (int k = 0; k < about->loose; k++)
    pt_cg_loose_row(a, (pt_cg_row_job){.x = p, .result = w}, begin, about->first_loose + k);

  pt_vec dot[STRIP_VECTORS] = {0};
  for (int64_t strip = begin; strip < end; strip += STRIP) {
    EACH_VECTOR(v, STRIP_VECTORS) {
      dot[v] = pt_fma(pt_load(p + strip + v * PT_WIDTH), pt_load(w + strip + v * PT_WIDTH), dot[v]);
    }
  }
  add_block_dot(arguments->sums, dot);
}

static void direction(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  for (int64_t block = 0; block < a->block_count; block++)
    if (a->blocks[block].sent) direct_block(arguments, block);
}

static void interior(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  int64_t directed = 0;
  for (int k = 0; k <= a->interior_count; k++) {
    const bool finished = k == a->interior_count;
    const int64_t needed = finished ? a->block_count : a->blocks[a->order[k]].reach + 1;
    for (; directed < needed; directed++)
      if (!a->blocks[directed].sent) direct_block(arguments, directed);
    if (!finished) multiply_block(arguments, a->order[k]);
  }
}

static void boundary(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  /* From the end of `order`, so that they rise. */
  for (int k = a->block_count - 1; k >= a->interior_count; k--)
    multiply_block(arguments, a->order[k]);
}

PT_INLINE void update_block(const pt_cg_arguments *arguments, int64_t block) {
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
      rr[v] = pt_fma(residual, residual, rr[v]);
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
      update_block(arguments, block);
}

static void residual(const pt_cg_arguments *arguments) {
  const pt_cg_matrix *a = arguments->matrix;
  const pt_cg_vectors *vectors = &arguments->vectors;
  const pt_cg_row_job job = {
      .residual = true, .x = vectors->p, .b = vectors->b, .result = vectors->r};
  for (int64_t block = 0; block < a->block_count; block++) {
    for (int i = 0; a->blocks[block].banded && i < a->block_rows; i++)
      pt_cg_band_row(a, job, block * a->block_rows + i);
    for (int item = 0; item < pt_cg_item_count(a, block); item++) pt_cg_item(a, job, block, item);
  }
}

const pt_cg_kernels PT_PER_UNIT(pt_cg_host_kernels) = {.fuses_direction = true,
                                                       .direction = direction,
                                                       .interior = interior,
                                                       .boundary = boundary,
                                                       .update = update,
                                                       .residual = residual};
