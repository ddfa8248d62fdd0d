/* Newton's method with exact derivatives, for derivimplicit, LINEAR and NONLINEAR. */
#include "neuro/nmodl/algebra.h"
#include "neuro/nmodl/methods.h"

enum { MOST_PASSES = 50 };

/* Convergence is quadratic, so the error that is left is far below these. */
#define RELATIVE_CHANGE 1e-7
#define ABSOLUTE_CHANGE 1e-14

typedef struct {
  pt_method method;
  pt_block *block;
  pt_unknowns unknowns;
  const pt_value *old;
  bool needs_pivoting;
  pt_value *sides; /* by unknown: its derivative, or an equation's residual */
  int equations;
} newton;

static void take_equation(pt_run *run, pt_method *method, const pt_statement *equation) {
  newton *n = (newton *)method;
  if (run->path != PT_ONE) PT_REJECT(run->job, "the equation is within an if; move it out");
  const pt_value left = pt_evaluate(run, equation->parts[0]);
  const pt_value residual = pt_minus(run->graph, left, pt_evaluate(run, equation->parts[1]));
  if (n->equations < n->unknowns.count) n->sides[n->equations] = residual;
  n->equations++;
}

static void evaluate_sides(pt_run *run, newton *n) {
  n->equations = 0;
  pt_run_block(run, n->block, &n->method);
  if (n->block->kind == PT_EQUATIONS) {
    if (n->equations != n->unknowns.count)
      PT_REJECT_AT(run->job, n->block->line, "%s has %d equations for %d states; give one for each",
                   n->block->name, n->equations, n->unknowns.count);
    return;
  }
  for (int k = 0; k < n->block->unknowns.count; k++) {
    const pt_symbol *state = n->block->unknowns.items[k];
    for (int element = 0; state->role == PT_STATE && element < pt_slots_of(state); element++)
      n->sides[n->unknowns.rows[state->slot + element]] =
          run->values[state->derivative->slot + element];
  }
}

/* For the change that makes the residuals zero. `x` are the unknowns as the loop carries them. */
static pt_system linearise(pt_run *run, const newton *n, const pt_value *x) {
  pt_graph *g = run->graph;
  const int count = n->unknowns.count;
  const pt_value last = g->count - 1;
  const pt_system system = pt_system_make(g, count);
  for (int c = 0; c < count; c++) {
    const pt_value *slopes = pt_differentiate(g, x[c], last);
    for (int r = 0; r < count; r++)
      if (n->sides[r] >= x[c])
        pt_system_row(&system, r)[c] = pt_negated(g, slopes[n->sides[r] - x[c]]);
  }
  const pt_value rate = pt_over(g, PT_ONE, run->values[PT_SLOT_DT]);
  for (int r = 0; r < count; r++) {
    pt_value *row = pt_system_row(&system, r);
    row[count] = n->sides[r];
    if (n->block->kind != PT_DERIVATIVE) continue;
    const pt_value moved = pt_minus(g, run->values[n->unknowns.slots[r]], n->old[r]);
    row[r] = pt_plus(g, row[r], rate);
    row[count] = pt_minus(g, row[count], pt_times(g, moved, rate));
  }
  return system;
}

static pt_value improve(pt_run *run, void *state) {
  pt_graph *g = run->graph;
  newton *n = state;
  const int count = n->unknowns.count;
  const pt_value *x = pt_unknowns_now(run, &n->unknowns);
  /* Twice, for blocks that copy a state at their end and read the copy at their start. */
  evaluate_sides(run, n);
  evaluate_sides(run, n);
  const bool is_affine = pt_is_affine(g, x[0], n->sides, count);
  pt_system system = linearise(run, n, x);
  const pt_value *changes =
      n->needs_pivoting ? pt_solve_pivoting(g, &system) : pt_solve_sparse(g, &system);
  const pt_value relative = pt_literal(g, RELATIVE_CHANGE), least = pt_literal(g, ABSOLUTE_CHANGE);
  pt_value again = PT_ZERO;
  for (int k = 0; k < count; k++) {
    pt_value *unknown = &run->values[n->unknowns.slots[k]];
    *unknown = pt_plus(g, *unknown, changes[k]);
    const pt_value limit =
        pt_graph_make(g, PT_OP_FMA, relative, pt_unary(g, PT_OP_ABS, *unknown), least);
    again = pt_binary(g, PT_OP_OR, again, pt_less(g, limit, pt_unary(g, PT_OP_ABS, changes[k])));
  }
  return is_affine ? PT_ZERO : again;
}

void pt_solve_newton(pt_run *run, pt_block *block, bool is_steady) {
  newton n = {{block->kind == PT_EQUATIONS ? take_equation : pt_note_derivative},
              block,
              pt_unknowns_of(run, block),
              .needs_pivoting = is_steady};
  n.old = pt_unknowns_now(run, &n.unknowns);
  n.sides = PT_MAKE(run->job, pt_value, n.unknowns.count);
  const pt_value failed =
      n.unknowns.count ? pt_iterate(run, &n.unknowns, MOST_PASSES, improve, &n) : PT_ZERO;
  /* NEURON stops there. A kernel cannot, but the engine does at a voltage that is not finite. */
  const pt_value poison = pt_literal(run->graph, (double)NAN);
  for (int k = 0; k < n.unknowns.count; k++) {
    pt_value *unknown = &run->values[n.unknowns.slots[k]];
    *unknown = pt_choice(run->graph, failed, poison, *unknown);
  }
  evaluate_sides(run, &n);
}
