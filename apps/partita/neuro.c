/* partita neuro: runs a SONATA circuit, a lone cell or the built-in ring. */
#include <inttypes.h>
#include <math.h>
#include <partita/neuro.h>
#include <stdlib.h>

#include "command.h"

static const char *const ORDERINGS[] = {"auto", "cell", "warp"};

static struct {
  const char *output_dir, *mechanisms, *clamp, *compile;
  double tstop;
  int ordering, import3d;
  bool ordering_report;
} wanted = {.tstop = -1};

static const option OPTIONS[] = {
    {"--output-dir", "DIR", "for spikes and reports (the config's, else output)",
     .text = &wanted.output_dir},
    {"--mechanisms", "DIR", "the folder of .mod files (the config's)", .text = &wanted.mechanisms},
    {"--tstop", "MS", "how long to run (the config's, else 100)", .real = &wanted.tstop},
    {"--clamp", "NA,DELAY_MS,DURATION_MS", "the current into a lone cell (0.5,10,80)",
     .text = &wanted.clamp},
    {"--ordering", "auto|cell|warp", "of the nodes in the solver; no result depends on it (auto)",
     .choice = &wanted.ordering},
    {"--ordering-report", NULL, "print how well each ordering fills a warp",
     .flag = &wanted.ordering_report},
    {"--import3d", "auto|neuron|old-bmtk", "round morphologies to 8 digits, or to 6 (auto)",
     .choice = &wanted.import3d},
    {"--compile", "DIR", "only compile a folder's .mod files into the cache",
     .text = &wanted.compile},
    {0}};

static bool parse_clamp(const char *text, pt_neuro_pulse *clamp) {
  double *fields[] = {&clamp->amplitude, &clamp->delay, &clamp->duration};
  for (int k = 0; k < 3; k++) {
    char *end;
    *fields[k] = strtod(text, &end);
    if (end == text || *end != (k < 2 ? ',' : '\0')) return false;
    text = end + 1;
  }
  return true;
}

static pt_status check_arguments(const invocation *call, pt_neuro_pulse *clamp) {
  const bool is_for_a_run = call->operand || wanted.output_dir || wanted.mechanisms ||
                            wanted.clamp || wanted.tstop >= 0 || wanted.ordering_report;
  if (wanted.compile && is_for_a_run)
    complain("--compile runs nothing; give it no input, and no options for a run");
  else if (!wanted.compile && !call->operand)
    complain("no input was given; see partita neuro --help");
  else if (wanted.clamp && !parse_clamp(wanted.clamp, clamp))
    complain("--clamp cannot be '%s'; give nA, delay and duration, as in 0.5,10,80", wanted.clamp);
  else if (wanted.tstop == 0) complain("--tstop cannot be 0; give a positive time");
  else return PT_OK;
  return PT_ERR_INPUT;
}

static pt_status compile(invocation *call) {
  int64_t compiled = 0, refused = 0;
  const pt_status status = pt_neuro_compile(call->ctx, wanted.compile, &compiled, &refused);
  add_integer(call, "compiled", compiled);
  add_integer(call, "refused", refused);
  if (status == PT_OK && call->prints)
    printf("%-19s%" PRId64 "\n%-19s%" PRId64 ", which matters only if a circuit uses them\n",
           "in the cache", compiled, "not supported", refused);
  return status;
}

static pt_status print_orderings(const invocation *call, pt_neuro *neuro) {
  if (call->prints)
    printf("%-9s%12s%8s%10s%12s%24s%20s%9s\n", "ordering", "nodes", "warps", "cycles", "idle lanes",
           "scattered parent reads", "sibling collisions", "balance");
  for (pt_ordering ordering = PT_ORDERING_CELL; ordering <= PT_ORDERING_WARP; ordering++) {
    pt_ordering_figures f = PT_ORDERING_FIGURES();
    const pt_status status = pt_neuro_measure_ordering(neuro, ordering, &f);
    if (status != PT_OK) return status;
    if (call->prints)
      printf("%-9s%12" PRId64 "%8" PRId64 "%10" PRId64 "%12" PRId64 "%24" PRId64 "%20" PRId64
             "%9.3f\n%s",
             ORDERINGS[ordering], f.nodes, f.warps, f.cycles, f.idle_lanes, f.scattered_reads,
             f.sibling_collisions, f.balance, ordering == PT_ORDERING_WARP ? "\n" : "");
  }
  return PT_OK;
}

static void summarise(invocation *call, const pt_neuro_info *state) {
  add_integer(call, "cells", state->cells);
  add_integer(call, "sections", state->sections);
  add_integer(call, "compartments", state->compartments);
  add_integer(call, "synapses", state->synapses);
  add_integer(call, "gap_junctions", state->gap_junctions);
  add_real(call, "length_um", state->length);
  add_real(call, "area_um2", state->area);
  add_integer(call, "import3d_digits", state->import3d_digits);
  add_integer(call, "steps", state->steps);
  add_integer(call, "spikes", state->spikes);
  add_real(call, "final_voltage", state->first_soma_voltage);
  add_text(call, "ordering", state->ordering ? ORDERINGS[state->ordering] : NULL);
  add_digest(call, state->digest);
}

static void print_state(const invocation *call, const pt_neuro_info *state) {
  printf("%-19s%" PRId64 "\n", "cells", state->cells);
  printf("%-19s%" PRId64 " in %" PRId64 " sections, of %.4f um and %.4f um2\n", "compartments",
         state->compartments, state->sections, state->length, state->area);
  if (state->import3d_digits)
    printf("%-19srounded to %d digits; see --import3d\n", "morphologies", state->import3d_digits);
  printf("%-19s%" PRId64 ", and %" PRId64 " gap junctions\n", "synapses", state->synapses,
         state->gap_junctions);
  printf("%-19s%" PRId64 " of %g ms\n", "steps", state->steps, state->dt);
  printf("%-19s%" PRId64 "\n", "spikes", state->spikes);
  if (state->cells == 1 && state->compartments)
    printf("%-19s%.6f mV\n", "final voltage", state->first_soma_voltage);
  printf("%-19s%s\n", "ordering", ORDERINGS[state->ordering]);
  printf("%-19s%s\n", "output", state->output_dir);
  print_placement(call->ctx);
  printf("%-19s%s\n", "digest", state->digest ? state->digest : "none");
}

static pt_status run(invocation *call) {
  pt_neuro_pulse clamp;
  pt_neuro *neuro = NULL;
  pt_status status = check_arguments(call, &clamp);
  if (status == PT_OK && wanted.compile) return compile(call);
  const pt_neuro_options options =
      PT_NEURO_OPTIONS(.output_dir = wanted.output_dir, .mechanisms_dir = wanted.mechanisms,
                       .clamp = wanted.clamp ? &clamp : NULL, .tstop = fmax(0, wanted.tstop),
                       .ordering = (pt_ordering)wanted.ordering,
                       .import3d = (pt_import3d)wanted.import3d, .forget_spikes = 1);
  if (status == PT_OK) status = pt_neuro_create(call->ctx, call->operand, &options, &neuro);
  if (status == PT_OK && wanted.ordering_report) status = print_orderings(call, neuro);
  if (status == PT_OK) status = pt_neuro_run(neuro, INFINITY);
  if (status != PT_OK) complain("%s", pt_error_message());
  const pt_neuro_info *state =
      neuro ? pt_neuro_describe(neuro) : &(pt_neuro_info){.first_soma_voltage = NAN};
  summarise(call, state);
  if (status == PT_OK && call->prints) print_state(call, state);
  if (status == PT_OK) print_report(call);
  pt_neuro_destroy(neuro);
  return status;
}

const command NEURO_COMMAND = {
    .name = "neuro",
    .operand = "[INPUT]",
    .purpose = "run a SONATA circuit: networks of neurons",
    .details =
        "Runs a network of neurons, as BMTK does with NEURON. INPUT is a SONATA config; or an SWC\n"
        "file, for one cell of Hodgkin and Huxley's membrane; or ring:N, a built-in ring of N "
        "cells.",
    .options = OPTIONS,
    .run = run};
