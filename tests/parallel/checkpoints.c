/* Checkpoints through the library, with each allocation failing in turn. */
#include <float.h>
#include <partita/cg.h>
#include <partita/checkpoint.h>
#include <partita/md.h>
#include <partita/neuro.h>
#include <partita/qmc.h>

#include "support/harness.h"

typedef pt_status solver(pt_context *ctx);

static pt_status run_one_step(pt_context *ctx, solver *solve, const char *restart,
                              const char *path) {
  pt_checkpoints *checkpoints = NULL;
  pt_status status = pt_checkpoints_create(
      ctx, &PT_CHECKPOINT_OPTIONS(.path = path, .restart = restart, .max_seconds = DBL_MIN),
      &checkpoints);
  if (status == PT_OK) status = solve(ctx);
  pt_checkpoints_destroy(checkpoints);
  return status;
}

static void fail_each_allocation(pt_context *ctx, solver *solve) {
  const char *first = test_file(ctx), *second = test_file(ctx);
  REQUIRE(run_one_step(ctx, solve, NULL, first) == PT_STOPPED);
  int64_t allocation = 0;
  for (bool failed = true; failed; allocation += ctx->devices ? 29 : 1) {
    fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
    const pt_status status = run_one_step(ctx, solve, first, second);
    failed = pt_any(ctx, allocation_failed());
    if (!CHECK(status == (failed ? PT_ERR_MEMORY : PT_STOPPED)))
      fprintf(stderr, "  allocation %" PRId64 ": %s\n", allocation, pt_error_message());
  }
  CHECK(allocation > 30);
}

static pt_status solve_cg(pt_context *ctx) {
  static double b[125], x[125];
  pt_csr *matrix = NULL;
  pt_cg *cg = NULL;
  b[0] = 1;
  pt_status status = pt_csr_load(ctx, "poisson7:5", &matrix);
  if (status == PT_OK) status = pt_cg_create(ctx, matrix, &PT_CG_OPTIONS(.block_rows = 16), &cg);
  if (status == PT_OK) status = pt_cg_solve(cg, b, x, NULL);
  pt_cg_destroy(cg);
  pt_csr_destroy(matrix);
  return status;
}

static pt_status solve_md(pt_context *ctx) {
  pt_md *md = NULL;
  pt_status status = pt_md_create(ctx, NULL, &md);
  if (status == PT_OK)
    status = pt_md_run_text(md,
                            "lattice sc 1\n region all block 0 3 0 3 0 3\n create_box 1 all\n"
                            "create_atoms 1 box\n mass 1 $(lx)\n pair_style lj/cut 1.5\n"
                            "pair_coeff * * 1 0.9\n fix steps all vector 1 c_thermo_pe\n run 3",
                            NULL);
  pt_md_destroy(md);
  return status;
}

static pt_status solve_neuro(pt_context *ctx) {
  pt_neuro *neuro = NULL;
  pt_status status = pt_neuro_create(
      ctx, "ring:3", &PT_NEURO_OPTIONS(.no_files = 1, .ordering = PT_ORDERING_CELL), &neuro);
  if (status == PT_OK) status = pt_neuro_run(neuro, 10);
  pt_neuro_destroy(neuro);
  return status;
}

static pt_status solve_qmc(pt_context *ctx) {
  pt_qmc *qmc = NULL;
  pt_status status = pt_qmc_create(ctx, TEST_DATA "/checkpoints/1/qmc/helium.xml",
                                   &PT_QMC_OPTIONS(.seed = &(int64_t){1}, .no_files = 1), &qmc);
  if (status == PT_OK) status = pt_qmc_run(qmc, PT_QMC_ALL_SECTIONS);
  pt_qmc_destroy(qmc);
  return status;
}

TEST(any_allocation_of_cg_may_fail) { fail_each_allocation(ctx, solve_cg); }
TEST(any_allocation_of_md_may_fail) { fail_each_allocation(ctx, solve_md); }
TEST(any_allocation_of_neuro_may_fail) { fail_each_allocation(ctx, solve_neuro); }
TEST(any_allocation_of_qmc_may_fail) { fail_each_allocation(ctx, solve_qmc); }
