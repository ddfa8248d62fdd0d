#include "neuro/nmodl/algebra.h"

#include "neuro/nmodl/functions.h"

pt_system pt_system_make(pt_graph *g, int size) {
  const int64_t count = (int64_t)size * (size + 1);
  const pt_system system = {size, PT_MAKE(g->job, pt_value, count)};
  for (int64_t k = 0; k < count; k++) system.entries[k] = PT_ZERO;
  return system;
}

/* Unknowns in the order of their elimination. */
typedef struct {
  int *order;
  bool *is_done;
  pt_value *inverses; /* of the pivots */
} progress;

static progress begin(pt_graph *g, int size) {
  return (progress){PT_MAKE(g->job, int, size), PT_MAKE(g->job, bool, size),
                    PT_MAKE(g->job, pt_value, size)};
}

static void eliminate(pt_graph *g, pt_system *system, progress *p, int turn, int pivot) {
  const int n = system->size;
  const pt_value *source = pt_system_row(system, pivot);
  p->order[turn] = pivot;
  p->is_done[pivot] = true;
  p->inverses[pivot] = pt_over(g, PT_ONE, source[pivot]);
  for (int r = 0; r < n; r++) {
    pt_value *row = pt_system_row(system, r);
    if (p->is_done[r] || row[pivot] == PT_ZERO) continue;
    const pt_value factor = pt_negated(g, pt_times(g, row[pivot], p->inverses[pivot]));
    pt_job_spend(g->job, n);
    row[pivot] = PT_ZERO;
    for (int c = 0; c <= n; c++)
      if (c != pivot) row[c] = pt_graph_make(g, PT_OP_FMA, factor, source[c], row[c]);
  }
}

static const pt_value *substitute(pt_graph *g, const pt_system *system, const progress *p) {
  const int n = system->size;
  pt_value *solution = PT_MAKE(g->job, pt_value, n);
  for (int turn = n - 1; turn >= 0; turn--) {
    const pt_value *row = pt_system_row(system, p->order[turn]);
    pt_value rest = row[n];
    for (int later = n - 1; later > turn; later--) {
      const int c = p->order[later];
      rest = pt_graph_make(g, PT_OP_FMA, pt_negated(g, row[c]), solution[c], rest);
    }
    solution[p->order[turn]] = pt_times(g, rest, p->inverses[p->order[turn]]);
  }
  return solution;
}

/* Markowitz's bound on the entries that a pivot fills in. */
static int fill_of(const pt_system *system, const progress *p, int pivot) {
  int in_row = 0, in_column = 0;
  for (int k = 0; k < system->size; k++) {
    if (p->is_done[k] || k == pivot) continue;
    in_row += pt_system_row(system, pivot)[k] != PT_ZERO;
    in_column += pt_system_row(system, k)[pivot] != PT_ZERO;
  }
  return in_row * in_column;
}

const pt_value *pt_solve_sparse(pt_graph *g, pt_system *system) {
  const int n = system->size;
  progress p = begin(g, n);
  for (int turn = 0; turn < n; turn++) {
    int best = 0, least = INT32_MAX;
    pt_job_spend(g->job, (int64_t)n * (n - turn) / 8);
    for (int k = 0; k < n; k++) {
      const int fill = p.is_done[k] ? INT32_MAX : fill_of(system, &p, k);
      if (fill >= least) continue;
      least = fill;
      best = k;
    }
    eliminate(g, system, &p, turn, best);
  }
  return substitute(g, system, &p);
}

static void raise_if_larger(pt_graph *g, pt_system *system, int pivot, int r) {
  pt_value *upper = pt_system_row(system, pivot), *lower = pt_system_row(system, r);
  if (lower[pivot] == PT_ZERO) return;
  const pt_value size = pt_unary(g, PT_OP_ABS, upper[pivot]);
  const pt_value swaps =
      upper[pivot] == PT_ZERO ? PT_ONE : pt_less(g, size, pt_unary(g, PT_OP_ABS, lower[pivot]));
  for (int c = pivot; c <= system->size; c++) {
    const pt_value raised = pt_choice(g, swaps, lower[c], upper[c]);
    lower[c] = pt_choice(g, swaps, upper[c], lower[c]);
    upper[c] = raised;
  }
}

const pt_value *pt_solve_pivoting(pt_graph *g, pt_system *system) {
  progress p = begin(g, system->size);
  for (int pivot = 0; pivot < system->size; pivot++) {
    for (int r = pivot + 1; r < system->size; r++) raise_if_larger(g, system, pivot, r);
    eliminate(g, system, &p, pivot, pivot);
  }
  return substitute(g, system, &p);
}

/* Where a slope is infinite, as a root's is at 0, Newton's method does better without it. */
static pt_value chained(pt_graph *g, pt_value slope, pt_value inner) {
  const pt_value limit = pt_literal(g, 1e300);
  const pt_value is_finite = pt_less(g, pt_unary(g, PT_OP_ABS, slope), limit);
  return pt_times(g, pt_choice(g, is_finite, slope, PT_ZERO), inner);
}

static pt_value product_rule(pt_graph *g, const pt_value *x, const pt_value *d) {
  return pt_graph_make(g, PT_OP_FMA, d[0], x[1], pt_times(g, x[0], d[1]));
}

static pt_value power_rule(pt_graph *g, pt_value power, const pt_value *x, const pt_value *d) {
  const pt_value lower = pt_power(g, x[0], pt_minus(g, x[1], PT_ONE));
  const pt_value by_base = chained(g, pt_times(g, x[1], lower), d[0]);
  return pt_plus(g, by_base, chained(g, pt_times(g, power, pt_unary(g, PT_OP_LOG, x[0])), d[1]));
}

static pt_value arc_rule(pt_graph *g, pt_value x, pt_value d) {
  const pt_value root = pt_unary(g, PT_OP_SQRT, pt_minus(g, PT_ONE, pt_times(g, x, x)));
  return chained(g, pt_over(g, PT_ONE, root), d);
}

/* `d` are the derivatives of the operands. */
static pt_value derivative_of(pt_graph *g, pt_value a, const pt_value *d) {
  const pt_node node = g->nodes[a];
  const pt_value *x = node.operands;
  switch (node.op) {
  case PT_OP_NEGATE: return pt_negated(g, d[0]);
  case PT_OP_ADD:
  case PT_OP_SUBTRACT: return pt_binary(g, node.op, d[0], d[1]);
  case PT_OP_MULTIPLY: return product_rule(g, x, d);
  case PT_OP_FMA: return pt_plus(g, product_rule(g, x, d), d[2]);
  case PT_OP_DIVIDE: return pt_over(g, pt_minus(g, d[0], pt_times(g, a, d[1])), x[1]);
  case PT_OP_SELECT: return pt_choice(g, x[0], d[1], d[2]);
  case PT_OP_ABS: {
    const pt_value negative = pt_negated(g, d[0]);
    return pt_choice(g, pt_less(g, x[0], PT_ZERO), negative, d[0]);
  }
  case PT_OP_SQRT: return chained(g, pt_over(g, pt_literal(g, 0.5), a), d[0]);
  case PT_OP_EXP: return pt_times(g, a, d[0]);
  case PT_OP_LOG: return chained(g, pt_over(g, PT_ONE, x[0]), d[0]);
  case PT_OP_POW: return power_rule(g, a, x, d);
  case PT_OP_SIN: return pt_times(g, pt_unary(g, PT_OP_COS, x[0]), d[0]);
  case PT_OP_COS: return pt_negated(g, pt_times(g, pt_unary(g, PT_OP_SIN, x[0]), d[0]));
  case PT_OP_ASIN: return arc_rule(g, x[0], d[0]);
  case PT_OP_ACOS: return pt_negated(g, arc_rule(g, x[0], d[0]));
  default: return PT_ZERO;
  }
}

const pt_value *pt_differentiate(pt_graph *g, pt_value carried, pt_value last) {
  pt_value *derivatives = PT_MAKE(g->job, pt_value, last - carried + 1);
  derivatives[0] = PT_ONE;
  for (pt_value a = carried + 1; a <= last; a++) {
    pt_value d[3];
    for (int k = 0; k < 3; k++) {
      const pt_value operand = g->nodes[a].operands[k];
      d[k] = operand < carried ? PT_ZERO : derivatives[operand - carried];
    }
    const bool is_flat = d[0] == PT_ZERO && d[1] == PT_ZERO && d[2] == PT_ZERO;
    derivatives[a - carried] = is_flat ? PT_ZERO : derivative_of(g, a, d);
  }
  return derivatives;
}

static bool keeps_affine(const pt_graph *g, const pt_node *node) {
  const bool first_moves = g->nodes[node->operands[0]].loop;
  const bool second_moves = g->nodes[node->operands[1]].loop;
  switch (node->op) {
  case PT_OP_CARRIED:
  case PT_OP_NEGATE:
  case PT_OP_ADD:
  case PT_OP_SUBTRACT: return true;
  case PT_OP_MULTIPLY:
  case PT_OP_FMA: return !first_moves || !second_moves;
  case PT_OP_DIVIDE: return !second_moves;
  case PT_OP_SELECT: return !first_moves;
  default: return false;
  }
}

bool pt_is_affine(pt_graph *g, pt_value first, const pt_value *values, int count) {
  bool *matters = PT_MAKE(g->job, bool, g->count);
  for (int k = 0; k < count; k++) matters[values[k]] = true;
  for (pt_value a = g->count - 1; a >= first; a--) {
    const pt_node *node = &g->nodes[a];
    if (!matters[a] || !node->loop) continue;
    if (!keeps_affine(g, node)) return false;
    for (int k = 0; k < 3; k++) matters[node->operands[k]] = true;
  }
  return true;
}
