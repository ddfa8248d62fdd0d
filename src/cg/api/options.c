#include "cg/api/options.h"

#include "base/integers.h"
#include "base/options.h"
#include "cg/engine/matrix.h"
#include "comm/collective.h"
#include "numeric/bits.h"

static pt_status check_choice(unsigned value, unsigned last, const char *name) {
  if (value <= last) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the %s is %u; give one of its constants in partita/cg.h", name,
                 value);
}

static pt_status check_count(int64_t value, int most, const char *name) {
  if (value >= 0 && value <= most) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the %s is %" PRId64 "; give 1 to %d", name, value, most);
}

static pt_status read_preconditioner(pt_cg_options *options) {
  enum { HIGHEST_DEGREE = 100 };
  PT_PASS(check_choice(options->preconditioner, PT_CG_PC_AMG, "preconditioner"));
  PT_PASS(check_count(options->degree, HIGHEST_DEGREE, "degree"));
  PT_PASS(check_count(options->block_size, PT_CG_MOST_BLOCK_SIZE, "block size"));
  PT_PASS(
      check_count(options->near_null_count, PT_CG_MOST_NEAR_NULL, "number of near-null vectors"));
  const bool is_amg = options->preconditioner == PT_CG_PC_AMG;
  if (!is_amg && (options->block_size > 1 || options->near_null_count))
    return PT_FAIL(PT_ERR_INPUT, "a block size and near-null vectors are for the preconditioner "
                                 "amg; choose it, or leave them out");
  if (options->degree && options->preconditioner < PT_CG_PC_CHEBYSHEV)
    return PT_FAIL(
        PT_ERR_INPUT,
        "a degree is for the preconditioners chebyshev and amg; choose one, or leave it out");
  if (options->degree == 0) options->degree = is_amg ? 2 : 3;
  if (options->block_size == 0) options->block_size = 1;
  return PT_OK;
}

static pt_status read_own(const pt_cg_options *given, pt_cg_options *options) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_cg_options"));
  PT_PASS(read_preconditioner(options));
  PT_PASS(check_choice(options->format, PT_CG_FORMAT_ELL, "format"));
  PT_PASS(check_choice(options->distribution, PT_CG_EQUAL_ROWS, "distribution"));
  PT_PASS(check_choice(options->exchange, PT_CG_EXCHANGE_GATHER, "exchange"));
  if (options->block_rows == 0) options->block_rows = PT_CG_BLOCK_ROWS;
  const int32_t rows = options->block_rows;
  if (rows < PT_CG_DOT_LANES || rows > PT_CG_BLOCK_ROWS || (rows & (rows - 1)))
    return PT_FAIL(PT_ERR_INPUT, "a block cannot have %d rows; give 16, 32, 64, 128 or 256", rows);
  return PT_OK;
}

pt_status pt_cg_read_options(pt_context *ctx, const pt_cg_options *given, pt_cg_options *options) {
  PT_PASS(pt_agree(ctx, read_own(given, options)));
  const int64_t choices[] = {
      options->preconditioner, options->format,     options->distribution,
      options->exchange,       options->block_rows, options->degree,
      options->block_size,     !options->unchecked, options->near_null_count};
  uint64_t hash = 0;
  for (size_t k = 0; k < PT_COUNT_OF(choices); k++) hash = pt_mix(hash + (uint64_t)choices[k] + 1);
  if (pt_all_same(ctx, hash)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their pt_cg_options; give all the same");
}
