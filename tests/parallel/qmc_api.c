/* The public calls of partita/qmc.h, and the walkers' kernel on the context's parts. */
#include <math.h>
#include <partita/qmc.h>
#include <unistd.h>

#include "qmc/engine/crowd.h"
#include "qmc/formats/input.h"
#include "support/harness.h"

/* The pseudopotential is named from there. */
static const char *input_with_all_terms(void) {
  REQUIRE(chdir(TEST_DATA "/qmc") == 0);
  return "all_terms.xml";
}

static pt_qmc *create(pt_context *ctx, int64_t seed) {
  pt_qmc *qmc = NULL;
  MUST(pt_qmc_create(ctx, input_with_all_terms(), &PT_QMC_OPTIONS(.seed = &seed, .no_files = 1),
                     &qmc));
  return qmc;
}

TEST(stops_on_the_way_change_no_bit_and_another_seed_does) {
  pt_qmc *straight = create(ctx, 7), *halting = create(ctx, 7), *other = create(ctx, 8);
  MUST(pt_qmc_run(straight, PT_QMC_ALL_SECTIONS));
  MUST(pt_qmc_run(other, PT_QMC_ALL_SECTIONS));
  for (int64_t done = 0; done <= 3; done++) {
    CHECK(pt_qmc_describe(halting)->finished == done);
    MUST(pt_qmc_run(halting, 1));
  }
  const pt_qmc_info *state = pt_qmc_describe(halting);
  CHECK(strcmp(state->digest, pt_qmc_describe(straight)->digest) == 0);
  CHECK(strcmp(state->digest, pt_qmc_describe(other)->digest) != 0);
  CHECK(state->sections == 3 && state->finished == 3 && state->seed == 7 && state->electrons == 5);
  const pt_qmc_series *vmc = state->series[0];
  CHECK(vmc->number == 4 && strcmp(vmc->method, "vmc") == 0 && vmc->walkers == 11 &&
        !vmc->is_reliable);
  CHECK(vmc->moves == 11L * 5 * (3 + 2 * 2) && vmc->seconds > 0 && vmc->error > 0);
  pt_qmc_destroy(straight), pt_qmc_destroy(halting), pt_qmc_destroy(other);
}

TEST(misuse_is_refused) {
  pt_qmc *qmc = NULL;
  CHECK(pt_qmc_create(ctx, NULL, NULL, &qmc) == PT_ERR_INPUT && !qmc);
  CHECK(pt_qmc_create(ctx, "absent.xml", NULL, &qmc) == PT_ERR_INPUT && message_has("absent.xml"));
  CHECK(pt_qmc_create(ctx, input_with_all_terms(), &PT_QMC_OPTIONS(.seed = &(int64_t){-1}), &qmc) ==
        PT_ERR_INPUT);
  qmc = create(ctx, 0);
  CHECK(pt_qmc_run(qmc, -1) == PT_ERR_INPUT);
  CHECK(ctx->ranks == 1 || pt_qmc_run(qmc, ctx->rank) == PT_ERR_INPUT);
  CHECK(pt_qmc_run(qmc, 1) == PT_OK);
  pt_qmc_destroy(qmc);
}

TEST(memory_may_run_out_on_one_rank) {
  int64_t allocation = 0;
  const int64_t stride = ctx->ranks * ctx->threads > 1 || ctx->devices ? 37 : 1;
  for (bool failed = true; failed; allocation += stride) {
    pt_qmc *qmc = NULL;
    fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
    pt_status status =
        pt_qmc_create(ctx, input_with_all_terms(), &PT_QMC_OPTIONS(.no_files = 1), &qmc);
    if (status == PT_OK) status = pt_qmc_run(qmc, PT_QMC_ALL_SECTIONS);
    failed = pt_any(ctx, allocation_failed());
    if (!CHECK(failed ? status == PT_ERR_MEMORY && message_has("out of memory") : status == PT_OK))
      fprintf(stderr, "  allocation %" PRId64 " gave %s\n", allocation, pt_status_name(status));
    pt_qmc_destroy(qmc);
  }
  CHECK(allocation > 200);
}

/* Leaves the energy at the input's positions, and its derivatives. */
static void measure(pt_context *ctx, const qmc_input *input, double *out) {
  static const qmc_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_qmc_kernels);
  const qmc_system *s = &input->system;
  const int64_t n = s->electrons;
  qmc_crowd crowd = {pt_place_of(ctx, 0),
                     ctx->devices ? &pt_qmc_kernels_device : ON_HOST[ctx->unit]};
  qmc_parcel *parcel = test_memory(1, qmc_parcel_size(3 * n));
  for (int64_t k = 0; k < 3 * n; k++) parcel->numbers[k] = input->start[3 * (k % n) + k / n];
  MUST(pt_qmc_system_copy(s, &crowd.place, &crowd.system));
  pt_qmc_crowd_reset(&crowd, pt_qmc_plan(s, true), qmc_derivative_count(s));
  MUST(pt_qmc_crowd_admit(&crowd, &(pt_list){parcel, 1}, 3 * n, 0));
  pt_qmc_crowd_walk(
      &crowd, &(qmc_order){.steps = 1, .rebuilds = true, .measures = true, .differentiates = true});
  pt_download(&crowd.place, out, crowd.derivatives.data,
              (size_t)qmc_derivative_count(s) * sizeof *out);
  pt_qmc_crowd_destroy(&crowd);
}

/* With the non-local part, whose rotations are the same in each measurement. */
TEST(the_energy_s_derivatives_are_its_finite_differences) {
  qmc_input input = {0};
  MUST(pt_qmc_input_read(ctx, input_with_all_terms(), ctx->ranks, &input));
  const qmc_system *s = &input.system;
  double *exact = ARRAY(double, qmc_derivative_count(s)),
         *shifted = ARRAY(double, qmc_derivative_count(s));
  int felt = 0;
  measure(ctx, &input, exact);
  for (qmc_term *term = s->terms; term < s->terms + s->term_count; term++) {
    for (int32_t p = 0; p < term->parameter_count; p++) {
      const double value = term->parameters[p], h = term->form == QMC_POLYNOMIAL ? 1e-8 : 1e-5;
      double expected = 0, found = 0;
      for (int side = -1; side <= 1; side += 2) {
        term->parameters[p] = value + side * h, pt_qmc_term_update(term);
        measure(ctx, &input, shifted);
        expected += side * *shifted / (2 * h);
      }
      term->parameters[p] = value, pt_qmc_term_update(term);
      for (int32_t c = 0; c < term->count; c++)
        found += term->map[p * term->count + c] * exact[1 + s->coefficient_count + term->first + c];
      CHECK(fabs(found - expected) < 1e-5 * (1 + fabs(expected)));
      felt += fabs(expected) > 1e-3;
    }
  }
  CHECK(felt > 20);
  pt_qmc_input_destroy(&input);
}
