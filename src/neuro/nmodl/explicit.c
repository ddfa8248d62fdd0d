/* The methods that need no system of equations: euler and cnexp. */
#include "neuro/nmodl/methods.h"

int pt_derived_slot(pt_run *run, const pt_statement *derive) {
  const pt_symbol *state = derive->parts[0]->symbol;
  if (state->role != PT_STATE)
    PT_REJECT(run->job, "%s has a derivative; declare it in STATE", state->name);
  return pt_slot_of(run, derive->parts[0]);
}

void pt_note_derivative(pt_run *run, pt_method *method, const pt_statement *derive) {
  (void)method;
  const pt_symbol *state = derive->parts[0]->symbol;
  const int element = pt_derived_slot(run, derive) - state->slot;
  run->values[state->derivative->slot + element] = pt_evaluate(run, derive->parts[1]);
}

void pt_solve_euler(pt_run *run, pt_block *block) {
  pt_graph *g = run->graph;
  pt_run_block(run, block, &(pt_method){pt_note_derivative});
  for (int k = 0; k < block->unknowns.count; k++) {
    const pt_symbol *state = block->unknowns.items[k];
    if (state->role != PT_STATE) continue;
    pt_value *values = run->values + state->slot, *slopes = run->values + state->derivative->slot;
    for (int element = 0; element < pt_slots_of(state); element++)
      values[element] =
          pt_plus(g, values[element], pt_times(g, run->values[PT_SLOT_DT], slopes[element]));
  }
}

/* (slope x + offset) / divisor. With the divisor apart, (steady - x) / tau needs no division to
 * give its steady state. */
typedef struct {
  pt_value slope, offset, divisor;
} line;

static line divided_out(pt_graph *g, line a) {
  const pt_value slope = pt_over(g, a.slope, a.divisor);
  return (line){slope, pt_over(g, a.offset, a.divisor), PT_ONE};
}

static line combined(pt_graph *g, pt_op op, line a, line b) {
  if (a.divisor != b.divisor) {
    a = divided_out(g, a);
    b = divided_out(g, b);
  }
  const pt_value slope = pt_binary(g, op, a.slope, b.slope);
  return (line){slope, pt_binary(g, op, a.offset, b.offset), a.divisor};
}

static line scaled(pt_graph *g, line a, pt_value factor) {
  const pt_value slope = pt_times(g, a.slope, factor);
  return (line){slope, pt_times(g, a.offset, factor), a.divisor};
}

/* NOLINTBEGIN(misc-no-recursion): the tree's height bounds it. */

static bool mentions(pt_run *run, const pt_expression *e, const pt_symbol *state) {
  pt_job_spend(run->job, 1);
  if (!e || e->kind == PT_IS_CALL) return false;
  if (e->kind == PT_IS_VARIABLE) return e->symbol == state;
  return mentions(run, e->left, state) || mentions(run, e->right, state);
}

/* As in NEURON, only the state's own name counts: a variable computed from it is held fixed. */
static line line_of(pt_run *run, const pt_expression *e, const pt_symbol *state, int slot) {
  pt_graph *g = run->graph;
  if (!mentions(run, e, state) || (e->kind == PT_IS_VARIABLE && pt_slot_of(run, e) != slot))
    return (line){PT_ZERO, pt_evaluate(run, e), PT_ONE};
  if (e->kind == PT_IS_VARIABLE) return (line){PT_ONE, PT_ZERO, PT_ONE};
  const line a = line_of(run, e->left, state, slot);
  if (e->kind == PT_IS_NEGATION) return scaled(g, a, pt_literal(g, -1));
  const line b = line_of(run, e->right, state, slot);
  if (e->kind == PT_IS_QUOTIENT) return (line){a.slope, a.offset, pt_times(g, a.divisor, b.offset)};
  if (e->kind == PT_IS_PRODUCT)
    return mentions(run, e->left, state) ? scaled(g, a, b.offset) : scaled(g, b, a.offset);
  return combined(g, e->kind == PT_IS_SUM ? PT_OP_ADD : PT_OP_SUBTRACT, a, b);
}

/* NOLINTEND(misc-no-recursion) */

/* A time constant is often 1 / (alpha + beta), and dividing by that is multiplying. */
static pt_value quotient(pt_graph *g, pt_value dividend, pt_value divisor) {
  while (g->nodes[divisor].op == PT_OP_DIVIDE) {
    const pt_node division = g->nodes[divisor];
    dividend = pt_times(g, dividend, division.operands[1]);
    divisor = division.operands[0];
  }
  return pt_over(g, dividend, divisor);
}

/* A state would otherwise sink to subnormal numbers and stay there, which is slow. */
static pt_value flushed(pt_graph *g, pt_value x) {
  const pt_value limit = pt_literal(g, PT_NEGLIGIBLE);
  return pt_choice(g, pt_less(g, pt_unary(g, PT_OP_ABS, x), limit), PT_ZERO, x);
}

/* Each equation is solved where it stands, so later ones see its new state. */
static void relax(pt_run *run, pt_method *method, const pt_statement *derive) {
  (void)method;
  pt_graph *g = run->graph;
  const int slot = pt_derived_slot(run, derive);
  const line f = line_of(run, derive->parts[1], derive->parts[0]->symbol, slot);
  const pt_value x = run->values[slot], dt = run->values[PT_SLOT_DT];
  if (f.slope == PT_ZERO) {
    run->values[slot] = pt_plus(g, x, pt_times(g, dt, pt_over(g, f.offset, f.divisor)));
    return;
  }
  const pt_value steady = quotient(g, f.offset, pt_negated(g, f.slope));
  const pt_value fall = pt_unary(g, PT_OP_EXP, quotient(g, pt_times(g, dt, f.slope), f.divisor));
  const pt_value gap = pt_minus(g, steady, x);
  run->values[slot] = steady == PT_ZERO
                          ? flushed(g, pt_times(g, x, fall))
                          : pt_graph_make(g, PT_OP_FMA, pt_minus(g, PT_ONE, fall), gap, x);
}

void pt_solve_cnexp(pt_run *run, pt_block *block) { pt_run_block(run, block, &(pt_method){relax}); }
