/* The top of the spectrum of D^-1 A: the lower of Gershgorin's bound, and a few steps of CG with a
 * margin. */
#include "cg/multigrid/setup.h"
#include "cg/run/spectrum.h"
#include "comm/collective.h"
#include "numeric/bits.h"

enum { STEPS = 10 };
static const double MARGIN = 1.1;

/* Fills a residual with noise that is keyed by row, and gives this rank's Gershgorin bound. A row
 * without couplings gets none: it may fix a boundary value, and break the symmetry. */
static double survey(const pt_cg_fine *fine, double *noise) {
  const pt_cg_sparse *a = &fine->matrix;
  double bound = 1;
#pragma omp parallel for num_threads(a->ctx->threads) reduction(max : bound)
  for (int64_t i = 0; i < a->own.count; i++) {
    const int64_t id = a->rows->begin + i;
    const pt_cg_global_row row = pt_cg_global_row_at(&a->own, i);
    const double diagonal = fabs(fine->scale * pt_cg_entry_in(row, id));
    double sum = 0;
    for (int64_t k = 0; k < row.length; k++) sum += fabs(fine->scale * row.values[k]);
    if (diagonal == 0 || sum == diagonal) continue;
    const double disc = sum / diagonal;
    if (disc > bound) bound = disc;
    noise[i] = sqrt(diagonal) * (0x1p-63 * (double)(int64_t)pt_mix((uint64_t)id + 1));
  }
  return bound;
}

static void iterate(const pt_cg_operator *a, const pt_cg_vector *r, const pt_cg_vector *p,
                    const pt_cg_vector *w, double bound, pt_cg_spectrum *spectrum) {
  double alpha = 0, old_rz = 0, first_rz = 0;
  for (int step = 0; step < STEPS; step++) {
    double rz = 0, curvature = 0;
    pt_cg_pass_total(
        a, &(pt_cg_pass){{{r, -alpha, w, r}, {w, 1, r, .factors = &a->values.factors}}, {{r, w}}},
        &rz);
    if (step == 0) first_rz = rz;
    if (!(rz / first_rz > 0x1p-60)) return;
    const double beta = step ? rz / old_rz : 0;
    pt_cg_pass_run(a, &(pt_cg_pass){{{p, beta, p, w}}}, NULL);
    pt_cg_apply(a, &(pt_cg_application){w, p});
    pt_cg_pass_total(a, &(pt_cg_pass){.dots = {{p, w}}}, &curvature);
    alpha = rz / curvature, old_rz = rz;
    if (!(alpha > 0)) return;
    pt_cg_spectrum_add(spectrum, alpha, beta);
    if (pt_any(a->ctx,
               spectrum->status != PT_OK || MARGIN * pt_cg_spectrum_end(spectrum, true) >= bound))
      return;
  }
}

pt_status pt_cg_bound_spectrum(const pt_cg_operator *stored, pt_cg_fine *fine) {
  pt_context *ctx = stored->ctx;
  pt_cg_vector v[3] = {0};
  pt_cg_spectrum spectrum = {0};
  double *noise = NULL;
  pt_status status = PT_NEW(noise, fine->matrix.own.count);
  for (int k = 0; k < 3 && status == PT_OK; k++)
    status = pt_cg_vector_create(stored, k == 1 ? stored : NULL, NULL, &v[k]);
  PT_TRY(pt_agree(ctx, status));
  const double bound = pt_largest(ctx, survey(fine, noise));
  pt_cg_vector_upload(stored, &v[0], noise);
  iterate(stored, &v[0], &v[1], &v[2], bound, &spectrum);
  fine->greatest = fmin(bound, MARGIN * pt_cg_spectrum_end(&spectrum, true));
  status = pt_agree(ctx, spectrum.status);
done:
  for (int k = 0; k < 3; k++) pt_cg_vector_destroy(&v[k]);
  pt_list_free(&spectrum.rows);
  pt_free(noise);
  return status;
}
