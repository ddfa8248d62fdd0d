/* SOLVE's choice of method, and the loop that implicit methods run in. */
#include <string.h>

#include "neuro/nmodl/methods.h"

pt_unknowns pt_unknowns_of(pt_run *run, const pt_block *block) {
  pt_unknowns unknowns = {.rows = PT_MAKE(run->job, int, run->source->slots)};
  for (int slot = 0; slot < run->source->slots; slot++) unknowns.rows[slot] = -1;
  for (int k = 0; k < block->unknowns.count; k++) {
    const pt_symbol *symbol = block->unknowns.items[k];
    if (symbol->role != PT_STATE) continue;
    for (int slot = symbol->slot; slot < symbol->slot + pt_slots_of(symbol); slot++)
      unknowns.rows[slot] = PT_PUSH(run->job, unknowns.slots, unknowns.count, slot);
  }
  return unknowns;
}

pt_value *pt_unknowns_now(pt_run *run, const pt_unknowns *unknowns) {
  pt_value *values = PT_MAKE(run->job, pt_value, unknowns->count);
  for (int k = 0; k < unknowns->count; k++) values[k] = run->values[unknowns->slots[k]];
  return values;
}

static pt_value carry(pt_graph *g, int loop, int slot, pt_value before) {
  return pt_graph_intern(
      g, (pt_node){PT_OP_CARRIED, {before}, slot, PT_ON_INSTANCE | PT_ON_TIME, .loop = loop});
}

/* The copy lets all carried values change at once. */
static void close_carry(pt_graph *g, pt_value carried, pt_value next) {
  const pt_node *node = &g->nodes[carried];
  const pt_value copy = pt_graph_intern(
      g, (pt_node){PT_OP_COPY, {next}, node->index, node->depends, .loop = node->loop});
  g->nodes[carried].operands[1] = copy;
}

static pt_value result_of(pt_graph *g, pt_value carried, pt_value end) {
  return pt_graph_intern(g, (pt_node){PT_OP_RESULT, {carried, end}});
}

/* Traces the pass until it is known which slots it changes. Gives the slots at its start. */
static const pt_value *trace(pt_run *run, const pt_unknowns *unknowns, pt_pass *pass, void *state,
                             pt_value *again) {
  const int slots = run->source->slots;
  const pt_value *before = pt_run_save(run);
  bool *changes = PT_MAKE(run->job, bool, slots);
  for (;;) {
    const int loop = ++run->graph->loops;
    pt_run_restore(run, before);
    for (int k = 0; k < unknowns->count; k++) {
      const int slot = unknowns->slots[k];
      run->values[slot] = carry(run->graph, loop, slot, before[slot]);
    }
    for (int slot = 0; slot < slots; slot++)
      if (changes[slot]) run->values[slot] = carry(run->graph, loop, slot, before[slot]);
    const pt_value *start = pt_run_save(run);
    *again = pass(run, state);
    bool is_complete = true;
    for (int slot = 0; slot < slots; slot++) {
      if (start[slot] != before[slot] || run->values[slot] == before[slot]) continue;
      changes[slot] = true;
      is_complete = false;
    }
    if (is_complete) return start;
  }
}

pt_value pt_iterate(pt_run *run, const pt_unknowns *unknowns, int most_passes, pt_pass *pass,
                    void *state) {
  pt_graph *g = run->graph;
  const int slots = run->source->slots;
  pt_value again;
  if (run->in_loop || run->tables_open)
    PT_REJECT(run->job, "SOLVE within a solved block or a table is not supported; move it out");
  run->in_loop = true;
  const pt_value *start = trace(run, unknowns, pass, state, &again);
  run->in_loop = false;

  const int loop = g->loops;
  const pt_value unfinished = carry(g, loop, slots, PT_ZERO);
  close_carry(g, unfinished, again);
  for (int slot = 0; slot < slots; slot++)
    if (g->nodes[start[slot]].loop) close_carry(g, start[slot], run->values[slot]);
  const pt_value end = pt_graph_intern(g, (pt_node){PT_OP_REPEAT,
                                                    {again},
                                                    again == PT_ZERO ? 1 : most_passes,
                                                    PT_ON_INSTANCE | PT_ON_TIME,
                                                    loop});
  for (int slot = 0; slot < slots; slot++)
    if (g->nodes[start[slot]].loop) run->values[slot] = result_of(g, start[slot], end);
  return again == PT_ZERO ? PT_ZERO : result_of(g, unfinished, end);
}

static void require_method(pt_run *run, const pt_statement *solve, const char *allowed,
                           const char *advice) {
  if (!pt_is_one_of(*solve->method ? solve->method : "-", allowed))
    PT_REJECT(run->job, "the method '%s' is not supported here; give %s", solve->method, advice);
}

static void solve_derivative(pt_run *run, pt_block *block, const pt_statement *solve) {
  if (solve->is_steady) require_method(run, solve, "derivimplicit", "derivimplicit");
  require_method(run, solve, "cnexp derivimplicit euler", "METHOD cnexp, derivimplicit or euler");
  if (strcmp(solve->method, "euler") == 0) pt_solve_euler(run, block);
  else if (strcmp(solve->method, "cnexp") == 0 && !block->is_nonlinear) pt_solve_cnexp(run, block);
  else pt_solve_newton(run, block, solve->is_steady);
}

/* NEURON reaches a steady state by one implicit step of this many ms. Its thread-safe derivimplicit
 * has the exponent's sign wrong and so does next to nothing; models were tuned with that. */
static double steady_step(const pt_run *run, const pt_block *block) {
  return block->kind == PT_DERIVATIVE && run->source->is_thread_safe ? 1e-9 : 1e9;
}

void pt_run_solve(pt_run *run, const pt_statement *solve) {
  pt_block *block = solve->symbol->block;
  const pt_value dt = run->values[PT_SLOT_DT];
  run->job->line = solve->line;
  if (!block) PT_REJECT(run->job, "there is no block %s; define it", solve->symbol->name);
  if (solve->is_steady) run->values[PT_SLOT_DT] = pt_literal(run->graph, steady_step(run, block));
  if (block->kind == PT_DERIVATIVE) {
    solve_derivative(run, block, solve);
  } else if (block->kind == PT_KINETIC) {
    require_method(run, solve, "sparse", "METHOD sparse");
    pt_solve_kinetic(run, block, solve->is_steady);
  } else if (block->kind == PT_EQUATIONS) {
    require_method(run, solve, "- newton simeq", "none");
    pt_solve_newton(run, block, true);
  } else {
    require_method(run, solve, "- after_cvode cvode_t cvode_t_v", "none");
    if (block->arguments.count) PT_REJECT(run->job, "%s has arguments; call it", block->name);
    pt_run_block(run, block, NULL);
  }
  run->values[PT_SLOT_DT] = dt;
}
