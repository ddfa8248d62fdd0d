/* partita qmc: runs a QMCPACK input. */
#include <inttypes.h>
#include <partita/qmc.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static struct {
  int64_t seed;
  bool checks;
} wanted = {.seed = -1};

static const option OPTIONS[] = {
    {"--seed", "N", "of the random numbers (the input's, else one is drawn)", .count = &wanted.seed,
     .most = INT64_MAX},
    {"--check", NULL, "only read and check the input", .flag = &wanted.checks},
    {0}};

static pt_field integer(const char *name, int64_t value) {
  return (pt_field){name, PT_FIELD_INTEGER, .integer = value};
}

static pt_field real(const char *name, double value) {
  return (pt_field){name, PT_FIELD_REAL, .real = value};
}

static pt_status summarise(invocation *call, const pt_qmc_info *state) {
  enum { COLUMNS = 12 };
  add_integer(call, "electrons", state->electrons);
  add_integer(call, "ions", state->ions);
  add_integer(call, "seed", state->seed);
  add_integer(call, "sections", state->sections);
  add_digest(call, state->digest);
  pt_field *cells = add_table(call, "series", state->finished, COLUMNS);
  for (int64_t k = 0; k < state->finished && cells; k++) {
    const pt_qmc_series *s = state->series[k];
    const pt_field row[COLUMNS] = {integer("series", s->number),
                                   {"method", PT_FIELD_TEXT, .text = s->method},
                                   real("energy", s->energy),
                                   real("error", s->error),
                                   real("variance", s->variance),
                                   integer("moves", s->moves),
                                   real("seconds", s->seconds),
                                   real("acceptance", s->acceptance),
                                   real("walkers", s->walkers),
                                   integer("blocks", s->blocks),
                                   integer("discarded_blocks", s->discarded_blocks),
                                   integer("reliable", s->is_reliable)};
    memcpy(cells + k * COLUMNS, row, sizeof row);
  }
  return cells ? PT_OK : PT_ERR_MEMORY;
}

static void print_series(const pt_qmc_info *state) {
  int64_t doubtful = 0;
  if (state->finished == 0) return;
  printf("%-7s%-7s%18s%13s %12s%10s%10s%14s%10s%12s\n", "series", "method", "energy", "error",
         "variance", "accepted", "walkers", "blocks used", "seconds", "moves/s");
  for (int64_t k = 0; k < state->finished; k++) {
    const pt_qmc_series *s = state->series[k];
    char used[48];
    snprintf(used, sizeof used, "%" PRId64 "/%" PRId64, s->blocks - s->discarded_blocks, s->blocks);
    printf("%-7" PRId64 "%-7s%18.8f%13.8f%c%12.6f%10.4f%10.0f%14s%10.2f%12.4g\n", s->number,
           s->method, s->energy, s->error, s->is_reliable ? ' ' : '*', s->variance, s->acceptance,
           s->walkers, used, s->seconds, (double)s->moves / s->seconds);
    doubtful += !s->is_reliable;
  }
  if (doubtful)
    puts("* warning: the run is too short to trust this error bar; give it more blocks or steps");
  puts("");
}

static void print_state(const invocation *call, const pt_qmc_info *state) {
  printf("%-19s%" PRId64 ", and %" PRId64 " ion%s\n", "electrons", state->electrons, state->ions,
         state->ions == 1 ? "" : "s");
  printf("%-19s%" PRId64 " of %" PRId64 " were run\n", "sections", state->finished,
         state->sections);
  printf("%-19s%" PRId64 "\n", "seed", state->seed);
  print_placement(call->ctx);
  printf("%-19s%s\n", "digest", state->digest);
}

static pt_status run(invocation *call) {
  pt_qmc *qmc = NULL;
  pt_status status =
      pt_qmc_create(call->ctx, call->operand,
                    &PT_QMC_OPTIONS(.seed = wanted.seed >= 0 ? &wanted.seed : NULL), &qmc);
  if (status == PT_OK && !wanted.checks) status = pt_qmc_run(qmc, PT_QMC_ALL_SECTIONS);
  if (status != PT_OK) complain("%s", pt_error_message());
  const pt_qmc_info *state = qmc ? pt_qmc_describe(qmc) : &(pt_qmc_info){.seed = -1};
  const pt_status summarised = summarise(call, state);
  if (call->prints) print_series(state);
  if (status == PT_OK && call->prints) print_state(call, state);
  if (status == PT_OK) print_report(call);
  pt_qmc_destroy(qmc);
  return status == PT_OK ? summarised : status;
}

const command QMC_COMMAND = {
    .name = "qmc",
    .operand = "INPUT.xml",
    .purpose = "run a QMCPACK input: quantum Monte Carlo",
    .details =
        "Runs the VMC, DMC and optimisation sections of a QMCPACK input. Paths in it start from\n"
        "the working directory, where QMCPACK's output files are written too.",
    .options = OPTIONS,
    .run = run};
