/* KINETIC with NEURON's `sparse`: backward Euler, in which rates count as independent of states. */
#include "neuro/nmodl/algebra.h"
#include "neuro/nmodl/functions.h"
#include "neuro/nmodl/methods.h"

/* NEURON's limits, on which the results depend. */
enum { MOST_PASSES = 22, MOST_RESTARTS = 7 };
#define TOLERANCE 1e-6

typedef struct {
  pt_method method;
  pt_block *block;
  pt_unknowns unknowns;
  const pt_value *old;
  pt_value *volumes;
  pt_system system, conserved; /* rows of the second replace those of the first */
  bool *is_replaced;
  bool is_nonlinear;
} scheme;

static int row_of(pt_run *run, const scheme *s, const pt_expression *reactant) {
  return s->unknowns.rows[pt_slot_of(run, reactant)];
}

/* The rate times the reactants' powers, or the derivative of that by the one that is `lowered`. */
static pt_value mass_action(pt_run *run, pt_value rate, const pt_expression *reactants,
                            const pt_expression *lowered) {
  pt_graph *g = run->graph;
  if (lowered) rate = pt_times(g, rate, pt_literal(g, lowered->number));
  for (const pt_expression *r = reactants; r; r = r->next) {
    const pt_value amount = pt_evaluate(run, r);
    rate = pt_times(g, rate, pt_power(g, amount, pt_literal(g, r->number - (r == lowered))));
  }
  return rate;
}

/* Adds a term to the reactants' rows, and takes it from the products'. */
static void distribute(pt_run *run, scheme *s, const pt_statement *reaction, int column,
                       pt_value term) {
  pt_graph *g = run->graph;
  term = pt_choice(g, run->path, term, PT_ZERO);
  for (int side = 0; side < 2; side++)
    for (const pt_expression *r = reaction->parts[side]; r; r = r->next) {
      const int row = row_of(run, s, r);
      if (row < 0) continue;
      pt_value *entry = pt_system_row(&s->system, row) + column;
      *entry = pt_binary(g, side ? PT_OP_SUBTRACT : PT_OP_ADD, *entry,
                         pt_times(g, pt_literal(g, r->number), term));
    }
}

static void take_reaction(pt_run *run, scheme *s, const pt_statement *reaction) {
  pt_graph *g = run->graph;
  pt_value fluxes[2] = {PT_ZERO, PT_ZERO};
  for (int side = 0; side < 2 && reaction->parts[side]; side++) {
    const pt_expression *reactants = reaction->parts[side];
    const pt_value rate = pt_evaluate(run, reaction->parts[2 + side]);
    fluxes[side] = mass_action(run, rate, reactants, NULL);
    for (const pt_expression *r = reactants; r; r = r->next) {
      const int column = row_of(run, s, r);
      if (column < 0) continue;
      const pt_value slope = mass_action(run, rate, reactants, r);
      s->is_nonlinear |= reactants->next || r->number > 1;
      distribute(run, s, reaction, column, side ? pt_negated(g, slope) : slope);
    }
  }
  distribute(run, s, reaction, s->system.size, pt_minus(g, fluxes[1], fluxes[0]));
  run->values[PT_SLOT_FORWARD_FLUX] = fluxes[0];
  run->values[PT_SLOT_BACKWARD_FLUX] = fluxes[1];
}

static int required_row(pt_run *run, const scheme *s, const pt_expression *reactant) {
  const int row = row_of(run, s, reactant);
  if (row < 0)
    PT_REJECT(run->job, "%s must be a state here; declare it in STATE", reactant->symbol->name);
  return row;
}

static void take_flux(pt_run *run, scheme *s, const pt_statement *flux) {
  pt_value *right =
      pt_system_row(&s->system, required_row(run, s, flux->parts[0])) + s->system.size;
  const pt_value inflow = pt_evaluate(run, flux->parts[1]);
  *right = pt_plus(run->graph, *right, pt_choice(run->graph, run->path, inflow, PT_ZERO));
  run->values[PT_SLOT_FORWARD_FLUX] = PT_ZERO;
  run->values[PT_SLOT_BACKWARD_FLUX] = inflow;
}

/* It replaces the equation of the last state that is still free. */
static void take_conserve(pt_run *run, scheme *s, const pt_statement *conserve) {
  pt_graph *g = run->graph;
  int replaced = -1;
  for (const pt_expression *r = conserve->parts[0]; r; r = r->next) {
    const int row = required_row(run, s, r);
    if (!s->is_replaced[row]) replaced = row;
  }
  if (replaced < 0 || run->path != PT_ONE)
    PT_REJECT(run->job, "CONSERVE is within an if, or has no state of its own; remove it");
  s->is_replaced[replaced] = true;
  pt_value *row = pt_system_row(&s->conserved, replaced), *right = row + s->system.size;
  *right = pt_evaluate(run, conserve->parts[1]);
  for (const pt_expression *r = conserve->parts[0]; r; r = r->next) {
    const int column = row_of(run, s, r);
    const pt_value weight = pt_times(g, pt_literal(g, r->number), s->volumes[column]);
    row[column] = pt_plus(g, row[column], weight);
    *right = pt_minus(g, *right, pt_times(g, weight, pt_evaluate(run, r)));
  }
}

static void take(pt_run *run, pt_method *method, const pt_statement *statement) {
  scheme *s = (scheme *)method;
  if (statement->kind == PT_DO_REACTION) take_reaction(run, s, statement);
  else if (statement->kind == PT_DO_FLUX) take_flux(run, s, statement);
  else if (statement->kind == PT_DO_CONSERVE) take_conserve(run, s, statement);
}

static void take_compartment(pt_run *run, scheme *s, const pt_statement *compartment) {
  for (const pt_expression *e = compartment->parts[0]; e; e = e->next) {
    for (int element = 0; e->symbol->role == PT_STATE && element < pt_slots_of(e->symbol);
         element++) {
      const int row = s->unknowns.rows[e->symbol->slot + element];
      if (row < 0) continue;
      if (compartment->symbol)
        run->values[compartment->symbol->slot] = pt_literal(run->graph, element);
      s->volumes[row] = pt_evaluate(run, compartment->parts[1]);
    }
  }
}

/* NEURON computes the volumes before all else, wherever they stand. */
static void find_volumes(pt_run *run, scheme *s) {
  const int line = run->job->line;
  for (int k = 0; k < s->unknowns.count; k++) s->volumes[k] = PT_ONE;
  for (const pt_statement *statement = s->block->body; statement; statement = statement->next) {
    run->job->line = statement->line;
    if (statement->kind == PT_DO_COMPARTMENT) take_compartment(run, s, statement);
  }
  run->job->line = line;
}

static void assemble(pt_run *run, scheme *s) {
  pt_graph *g = run->graph;
  const int count = s->unknowns.count;
  const pt_value rate = pt_over(g, PT_ONE, run->values[PT_SLOT_DT]);
  s->system = pt_system_make(g, count);
  s->conserved = pt_system_make(g, count);
  s->is_replaced = PT_MAKE(run->job, bool, count);
  find_volumes(run, s);
  for (int k = 0; k < count; k++) {
    pt_value *row = pt_system_row(&s->system, k);
    const pt_value now = run->values[s->unknowns.slots[k]];
    row[k] = pt_times(g, rate, s->volumes[k]);
    if (now != s->old[k]) row[count] = pt_times(g, row[k], pt_minus(g, s->old[k], now));
  }
  pt_run_block(run, s->block, &s->method);
  for (int k = 0; k < count; k++)
    for (int c = 0; s->is_replaced[k] && c <= count; c++)
      pt_system_row(&s->system, k)[c] = pt_system_row(&s->conserved, k)[c];
}

/* Gives the size of the change. */
static pt_value move(pt_run *run, scheme *s) {
  pt_graph *g = run->graph;
  assemble(run, s);
  const pt_value *changes = pt_solve_sparse(g, &s->system);
  pt_value size = PT_ZERO;
  for (int k = 0; k < s->unknowns.count; k++) {
    pt_value *state = &run->values[s->unknowns.slots[k]];
    *state = pt_plus(g, *state, changes[k]);
    size = pt_plus(g, size, pt_unary(g, PT_OP_ABS, changes[k]));
  }
  return size;
}

/* Sets the states below the limit to zero, and gives whether there was one. */
static pt_value clear_below(pt_run *run, const scheme *s, pt_value limit) {
  pt_value any = PT_ZERO;
  for (int k = 0; k < s->unknowns.count; k++) {
    pt_value *state = &run->values[s->unknowns.slots[k]];
    const pt_value is_below = pt_less(run->graph, *state, limit);
    *state = pt_choice(run->graph, is_below, PT_ZERO, *state);
    any = pt_binary(run->graph, PT_OP_OR, any, is_below);
  }
  return any;
}

static pt_value converge(pt_run *run, void *state) {
  const pt_value change = move(run, state);
  clear_below(run, state, PT_ZERO);
  return pt_less(run->graph, pt_literal(run->graph, TOLERANCE), change);
}

/* The block runs once more at the end, so that its assignments see the new states. */
static void step(pt_run *run, scheme *s, bool iterates) {
  s->old = pt_unknowns_now(run, &s->unknowns);
  if (iterates) pt_iterate(run, &s->unknowns, MOST_PASSES, converge, s);
  else move(run, s);
  assemble(run, s);
}

static pt_value approach(pt_run *run, void *state) {
  step(run, state, false);
  return clear_below(run, state, pt_literal(run->graph, -TOLERANCE));
}

void pt_solve_kinetic(pt_run *run, pt_block *block, bool is_steady) {
  scheme s = {{take}, block, pt_unknowns_of(run, block)};
  const pt_value *before = pt_run_save(run);
  s.volumes = PT_MAKE(run->job, pt_value, s.unknowns.count);
  s.old = pt_unknowns_now(run, &s.unknowns);
  assemble(run, &s); /* only to learn whether it is linear */
  pt_run_restore(run, before);
  if (is_steady && s.is_nonlinear) pt_iterate(run, &s.unknowns, MOST_RESTARTS, approach, &s);
  step(run, &s, is_steady || s.is_nonlinear);
}
