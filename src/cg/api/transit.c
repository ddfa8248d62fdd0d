#include "cg/api/transit.h"

#include "comm/shift.h"

pt_status pt_cg_check_present(const pt_cg *cg, const double *values, const char *name) {
  if (values || pt_layout_count(&cg->given) == 0) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "%s is NULL on a rank that has rows; give an array", name);
}

pt_status pt_cg_check_finite(const pt_cg *cg, const double *values, const char *name,
                             double *largest) {
  PT_PASS(pt_cg_check_present(cg, values, name));
  double most = *largest;
  for (int64_t k = 0; values && k < pt_layout_count(&cg->given); k++) {
    if (!isfinite(values[k]))
      return PT_FAIL(PT_ERR_INPUT, "row %" PRId64 " of %s is not finite; check how it was made",
                     cg->given.begin + k + 1, name);
    if (fabs(values[k]) > most) most = fabs(values[k]);
  }
  *largest = most;
  return PT_OK;
}

/* Multiplies by 2^exponent, and says whether every digit survived. Zeros lose their sign, which
 * padding may have changed. */
static bool scale(double *values, int64_t count, int exponent) {
  const bool one_factor = exponent > -1000 && exponent < 1000;
  const double factor = ldexp(1, exponent), inverse = ldexp(1, -exponent);
  bool exact = true;
  for (int64_t k = 0; k < count; k++) {
    const double scaled = one_factor ? values[k] * factor : ldexp(values[k], exponent);
    exact &= values[k] == (one_factor ? scaled * inverse : ldexp(scaled, -exponent));
    values[k] = scaled + 0.0;
  }
  return exact;
}

void pt_cg_take_in(pt_cg *cg, const double *values, int exponent, const pt_cg_vector *vector) {
  pt_shift(cg->ctx, &cg->given, &cg->layout, sizeof *values, values, cg->transit);
  scale(cg->transit, pt_layout_count(&cg->layout), exponent);
  pt_cg_vector_upload(&cg->matrix, vector, cg->transit);
}

bool pt_cg_hand_out(pt_cg *cg, const pt_cg_vector *vector, int exponent, double *values) {
  pt_cg_vector_download(&cg->matrix, vector, cg->transit);
  return pt_cg_hand_out_transit(cg, exponent, values);
}

bool pt_cg_hand_out_transit(pt_cg *cg, int exponent, double *values) {
  const bool exact = scale(cg->transit, pt_layout_count(&cg->layout), exponent);
  pt_shift(cg->ctx, &cg->layout, &cg->given, sizeof *values, cg->transit, values);
  return exact;
}

void pt_cg_reset(pt_cg *cg) {
  pt_cg_conditioning *m = &cg->conditioning;
  for (int64_t k = 0; k < m->null_count; k++) pt_cg_vector_destroy(&m->null_vectors[k]);
  pt_cg_vector_destroy(&m->given_factors);
  pt_free(m->null_vectors);
  pt_free(m->r);
  pt_free(m->z);
  *m = (pt_cg_conditioning){.multigrid = cg->multigrid,
                            .factors = pt_cg_own_factors(cg),
                            .exponent = pt_cg_own_exponent(cg)};
  cg->now = (pt_cg_recurrence){0};
  cg->is_stepping = false;
}

void pt_cg_clear(pt_cg *cg) {
  pt_cg_reset(cg);
  for (int which = 0; which < PT_CG_VECTORS; which++)
    pt_cg_vector_clear(cg->ctx, &cg->vectors[which]);
  if (cg->multigrid) pt_cg_multigrid_clear(cg->multigrid);
}
