/* The coarsest level's inverse. Each rank that has some of its rows forms all of it. */
#include "cg/multigrid/setup.h"
#include "comm/collective.h"

/* A pivot below this share of its diagonal entry shows a null vector. */
static const double LEAST_PIVOT = 1e-10;
/* One below minus this share shows an indefinite matrix, which is for CG to report. */
static const double NOISE = 1e-6;

/* Gauss and Jordan's, in place. A pivot that vanishes gives way to the diagonal entry, which fixes
 * that unknown by a spring. One that is negative also loses its couplings. An unknown without a
 * diagonal entry stays 0. */
static void invert(double *a, const double *diagonal, int64_t n) {
  for (int64_t k = 0; k < n; k++) {
    double *restrict row = a + k * n;
    if (row[k] / diagonal[k] < -NOISE)
      for (int64_t j = 0; j < n; j++) row[j] = a[j * n + k] = 0;
    const double pivot = row[k] / diagonal[k] > LEAST_PIVOT ? row[k] : diagonal[k];
    const double inverse = diagonal[k] != 0 ? 1 / pivot : 0;
    row[k] = 1;
    for (int64_t j = 0; j < n; j++) row[j] *= inverse;
    for (int64_t i = 0; i < n; i++) {
      if (i == k) continue;
      double *restrict other = a + i * n;
      const double factor = other[k];
      other[k] = 0;
      for (int64_t j = 0; j < n; j++) other[j] -= factor * row[j];
    }
  }
}

static pt_status invert_rows(const pt_cg_fine *fine, const pt_cg_widened *all, pt_cg_csr *inverse) {
  const int64_t rows = fine->matrix.own.count, n = rows ? fine->matrix.rows->total : 0;
  double *dense = NULL;
  PT_PASS(pt_cg_csr_allocate(inverse, rows, rows * n));
  PT_PASS(PT_NEW(dense, n * n + n));
  double *diagonal = dense + n * n;
  for (int64_t i = 0; i < n; i++) {
    const pt_cg_global_row row = pt_cg_widened_row(all, i);
    for (int64_t k = 0; k < row.length; k++)
      dense[i * n + row.columns[k]] = fine->scale * row.values[k];
    diagonal[i] = dense[i * n + i];
  }
  invert(dense, diagonal, n);
  for (int64_t i = 0; i < rows; i++) {
    for (int64_t j = 0; j < n; j++)
      inverse->columns[i * n + j] = j, inverse->values[i * n + j] =
                                           dense[(fine->matrix.rows->begin + i) * n + j];
    inverse->row_start[i + 1] = (i + 1) * n;
  }
  pt_free(dense);
  return PT_OK;
}

pt_status pt_cg_invert(const pt_cg_fine *fine, pt_cg_csr *inverse) {
  pt_context *ctx = fine->matrix.ctx;
  pt_cg_numbering rows = pt_cg_own_numbering(fine->matrix.rows);
  pt_cg_widened all = {0};
  pt_status status;
  PT_TRY(pt_agree(ctx, pt_cg_add_all_ghosts(&rows, fine->matrix.rows->total)));
  PT_TRY(pt_cg_widen(&fine->matrix, &rows, &all));
  status = pt_agree(ctx, invert_rows(fine, &all, inverse));
done:
  pt_cg_widened_free(&all);
  pt_free(rows.ghosts.ids);
  return status;
}
