/* The public calls of partita/neuro.h. */
#include <math.h>
#include <partita/neuro.h>

#include "numeric/twister.h"
#include "support/harness.h"

#define EXAMPLE TEST_DATA "/../../apps/examples/neuro/config.json"

static pt_neuro *create(pt_context *ctx, const char *input, double tstop) {
  pt_neuro *neuro = NULL;
  MUST(pt_neuro_create(ctx, input, &PT_NEURO_OPTIONS(.tstop = tstop, .no_files = 1), &neuro));
  return neuro;
}

/* The C++ standard gives the 10000th word of this seed, and NumPy the first double of seed 0. */
TEST(the_twister_gives_its_published_numbers) {
  pt_twister twister;
  uint32_t word = 0;
  pt_twister_seed(&twister, 5489);
  for (int k = 0; k < 10000; k++) word = pt_twister_word(&twister);
  CHECK(word == 4123659995U);
  pt_twister_seed(&twister, 0);
  CHECK(pt_twister_uniform(&twister) == 0.5488135039273248);
}

TEST(stops_on_the_way_change_no_bit) {
  static const char *const INPUTS[] = {"ring:3", EXAMPLE};
  for (size_t k = 0; k < PT_COUNT_OF(INPUTS); k++) {
    pt_neuro *straight = create(ctx, INPUTS[k], 8), *halting = create(ctx, INPUTS[k], 8);
    MUST(pt_neuro_run(straight, INFINITY));
    for (int stop = 0; stop < 12; stop++)
      MUST(pt_neuro_run(halting, random_between(0.5 * stop, 0.7 * stop)));
    MUST(pt_neuro_run(halting, 1e9));
    const pt_neuro_info *expected = pt_neuro_describe(straight),
                        *state = pt_neuro_describe(halting);
    CHECK(strcmp(state->digest, expected->digest) == 0 && state->spikes == expected->spikes);
    CHECK(fabs(state->time - 8) < 1e-12 && state->steps == llround(8 / state->dt));
    pt_neuro_destroy(straight);
    pt_neuro_destroy(halting);
  }
}

TEST(each_rank_reads_its_own_cells) {
  pt_neuro *neuro = create(ctx, "ring:3", 9);
  const pt_neuro_voltages *cells = NULL;
  MUST(pt_neuro_read_voltages(neuro, &cells));
  const int64_t first = pt_total_before(ctx, cells->count),
                compartments = cells->starts[cells->count];
  CHECK(pt_total(ctx, cells->count) == 3 &&
        pt_total(ctx, compartments) == pt_neuro_describe(neuro)->compartments);
  for (int64_t k = 0; k < cells->count; k++)
    CHECK(cells->node_ids[k] == first + k && strcmp(cells->populations[k], "ring") == 0);
  for (int64_t k = 0; k < compartments; k++) CHECK(cells->voltages[k] == -65);

  for (int64_t k = 0; k < cells->count; k++) /* a soma, and a full binary tree */
    CHECK(cells->section_ids[cells->starts[k]] == 0 &&
          cells->section_ids[cells->starts[k + 1] - 1] == (8 << (first + k)) - 1);

  /* The clamp starts at 1 ms in cell 0, and each synapse takes 2 ms. */
  const pt_neuro_spikes *spikes = NULL;
  MUST(pt_neuro_run(neuro, INFINITY));
  MUST(pt_neuro_read_spikes(neuro, &spikes));
  MUST(pt_neuro_read_voltages(neuro, &cells));
  const pt_neuro_info *state = pt_neuro_describe(neuro);
  CHECK(pt_total(ctx, spikes->count) == 3 && state->spikes == 3);
  for (int64_t k = 0; k < spikes->count; k++)
    CHECK(spikes->node_ids[k] == first + k && spikes->times[k] > 1 + 2 * (double)(first + k));
  if (first == 0 && cells->count) CHECK(cells->voltages[0] == state->first_soma_voltage);
  pt_neuro_destroy(neuro);
}

TEST(figures_cover_all_nodes) {
  pt_neuro *neuro = create(ctx, "ring:40", 1);
  const pt_neuro_info *state = pt_neuro_describe(neuro);
  for (pt_ordering ordering = PT_ORDERING_AUTO; ordering <= PT_ORDERING_WARP; ordering++) {
    pt_ordering_figures f = PT_ORDERING_FIGURES();
    MUST(pt_neuro_measure_ordering(neuro, ordering, &f));
    CHECK(f.nodes == state->compartments + state->sections + state->cells);
    CHECK(f.nodes + f.idle_lanes == 32 * f.cycles && f.balance > 0 && f.balance <= 1);
  }
  pt_neuro_destroy(neuro);
}

TEST(wrong_calls_are_refused) {
  pt_neuro *neuro = NULL;
  const pt_neuro_spikes *spikes = NULL;
  CHECK(pt_neuro_create(ctx, NULL, NULL, &neuro) == PT_ERR_INPUT && !neuro);
  CHECK(pt_neuro_create(ctx, "ring:0", NULL, &neuro) == PT_ERR_INPUT && message_has("ring:N"));
  CHECK(pt_neuro_create(ctx, "ring:1", &PT_NEURO_OPTIONS(.tstop = -1), &neuro) == PT_ERR_INPUT &&
        message_has("tstop"));
  CHECK(pt_neuro_create(ctx, "ring:1", &PT_NEURO_OPTIONS(.clamp = &(pt_neuro_pulse){1, 1, 1}),
                        &neuro) == PT_ERR_INPUT &&
        message_has("SWC"));
  MUST(
      pt_neuro_create(ctx, "ring:1", &PT_NEURO_OPTIONS(.no_files = 1, .forget_spikes = 1), &neuro));
  CHECK(pt_neuro_run(neuro, NAN) == PT_ERR_INPUT);
  CHECK(pt_neuro_run(neuro, ctx->rank) == (ctx->ranks > 1 ? PT_ERR_INPUT : PT_OK));
  CHECK(pt_neuro_read_spikes(neuro, &spikes) == PT_ERR_INPUT && message_has("forget_spikes"));
  CHECK(pt_neuro_run(neuro, 0.1) == PT_OK);
  pt_neuro_destroy(neuro);
}

static pt_status simulate(pt_context *ctx, const char *input) {
  pt_neuro *neuro = NULL;
  pt_status status = pt_neuro_create(
      ctx, input, &PT_NEURO_OPTIONS(.tstop = 0.1, .no_files = 1, .ordering = PT_ORDERING_WARP),
      &neuro);
  if (status == PT_OK) status = pt_neuro_run(neuro, INFINITY);
  pt_neuro_destroy(neuro);
  return status;
}

/* There are thousands, so each layout tries some, and other ones than the next. */
TEST(any_allocation_may_fail) {
  static const char *const INPUTS[] = {"ring:2", EXAMPLE};
  const int64_t layout = pt_total(ctx, ctx->threads + 3 * ctx->devices);
  for (size_t k = 0; k < PT_COUNT_OF(INPUTS); k++) {
    int64_t allocation = layout;
    for (bool failed = true; failed; allocation += k ? 61 : 7) {
      fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
      const pt_status status = simulate(ctx, INPUTS[k]);
      failed = pt_any(ctx, allocation_failed());
      if (!CHECK(failed ? status == PT_ERR_MEMORY && message_has("out of memory")
                        : status == PT_OK))
        fprintf(stderr, "  allocation %" PRId64 " gave %s\n", allocation, pt_status_name(status));
    }
    CHECK(allocation > 50);
  }
}
