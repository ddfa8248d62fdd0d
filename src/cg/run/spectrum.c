#include "cg/run/spectrum.h"

#include <math.h>

#include "numeric/bits.h"

/* The matrix is L D L', with 1 / alpha in D. Kept so, it gives small eigenvalues to all digits. */
typedef struct {
  double pivot, coupling; /* 1 / alpha, and beta over the alpha before */
} row;

void pt_cg_spectrum_add(pt_cg_spectrum *spectrum, double alpha, double beta) {
  const row next = {1 / alpha, spectrum->rows.count ? beta / spectrum->last_alpha : 0};
  if (!(alpha > 0) || !(next.coupling >= 0) || !isfinite(next.pivot + next.coupling)) return;
  spectrum->last_alpha = alpha;
  if (spectrum->status == PT_OK) spectrum->status = PT_APPEND(&spectrum->rows, next);
}

/* By Sylvester's law of inertia, through the stationary qd transform. */
static int64_t count_below(const row *rows, int64_t count, double shift) {
  int64_t below = 0;
  double ratio = 0;
  for (int64_t k = 0; k < count; k++) {
    const double excess = rows[k].coupling * ratio - shift, pivot = rows[k].pivot + excess;
    below += pivot <= 0;
    ratio = excess / (pivot != 0 ? pivot : -0x1p-53 * rows[k].pivot);
  }
  return below;
}

/* Bisects the bits of a double, to about eight digits. */
double pt_cg_spectrum_end(const pt_cg_spectrum *spectrum, bool greatest) {
  const int64_t count = spectrum->rows.count;
  if (count == 0) return NAN;
  uint64_t low = 0, high = pt_bits_of(INFINITY);
  while (high - low > 1U << 24) {
    const uint64_t middle = low + (high - low) / 2;
    if (count_below(spectrum->rows.items, count, pt_double_of(middle)) >= (greatest ? count : 1))
      high = middle;
    else low = middle;
  }
  return pt_double_of(low + (high - low) / 2);
}

void pt_cg_spectrum_carry(pt_cg_spectrum *spectrum, pt_tape *tape) {
  pt_carry_list(tape, &spectrum->rows, sizeof(row));
  PT_CARRY(tape, spectrum->last_alpha);
}
