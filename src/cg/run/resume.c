#include "cg/run/resume.h"

#include "base/hash.h"
#include "cg/run/recurrence.h"
#include "comm/collective.h"
#include "numeric/bits.h"

static const char *const NAMES[PT_CG_VECTORS] = {"x", "r", "p", "w", "b", "u",
                                                 "m", "n", "s", "q", "z"};

uint64_t pt_cg_hash_problem(const pt_cg *cg, const double *b, const double *x,
                            const pt_cg_solve_options *options) {
  const pt_cg_options *own = &cg->options;
  const int64_t rows = pt_layout_count(&cg->given), wide = own->near_null_count;
  pt_digest digest = {{cg->entries_hash}};
  pt_digest_add(&digest, 0, cg->given.begin, b, rows);
  if (options->use_guess) pt_digest_add(&digest, 1, cg->given.begin, x, rows);
  pt_digest_add(&digest, 2, wide * cg->layout.begin, cg->near_null,
                wide * pt_layout_count(&cg->layout));
  const int64_t choices[] = {own->preconditioner,
                             own->degree,
                             own->block_size,
                             own->block_rows,
                             options->method,
                             options->fixed_iterations != 0,
                             (int64_t)pt_bits_of(options->rtol)};
  return pt_hash_word((uint64_t)pt_total(cg->ctx, (int64_t)digest.halves[0]), PT_BYTES_OF(choices));
}

static void carry(pt_cg_recurrence *now, pt_tape *tape) {
  double *const numbers[] = {&now->squares,   &now->rz,  &now->old_rz, &now->beta,
                             &now->curvature, &now->lag, &now->wu,     &now->formed_rz};
  for (size_t k = 0; k < PT_COUNT_OF(numbers); k++) pt_carry_words(tape, numbers[k], 1);
  PT_CARRY(tape, now->drift);
  PT_CARRY_NARROW(tape, now->is_pipelined);
  PT_CARRY_NARROW(tape, now->has_z);
}

/* The classical method's fourth vector follows from r. */
static bool is_kept(const pt_cg_recurrence *now, int which) {
  return which <= PT_CG_P || (now->is_pipelined && which != PT_CG_B);
}

pt_status pt_cg_save(pt_cg *cg, pt_snapshot *shot) {
  carry(&cg->now, &shot->tape);
  for (int which = 0; which < PT_CG_VECTORS; which++) {
    void *values = NULL;
    if (!is_kept(&cg->now, which)) continue;
    PT_PASS(pt_snapshot_add(shot, NAMES[which], true, pt_layout_count(&cg->layout), 1, &values));
    pt_cg_vector_download(&cg->matrix, &cg->vectors[which], values);
  }
  return PT_OK;
}

pt_status pt_cg_restore(pt_cg *cg, pt_snapshot *shot) {
  pt_cg_recurrence saved = cg->now;
  carry(&saved, &shot->tape);
  PT_PASS(pt_restart_check(cg->ctx, PT_OK));
  for (int which = 0; which < PT_CG_VECTORS; which++) {
    if (!is_kept(&saved, which)) continue;
    PT_PASS(pt_snapshot_deal(cg->ctx, shot, NAMES[which], pt_layout_count(&cg->layout), 1,
                             cg->transit));
    pt_cg_vector_upload(&cg->matrix, &cg->vectors[which], cg->transit);
  }
  cg->now = saved;
  if (!saved.is_pipelined) pt_cg_begin(cg);
  cg->now = saved;
  return PT_OK;
}
