#include "neuro/nmodl/graph.h"

#include "device/real.h"

enum { FIRST_BUCKETS = 1024 };

static bool is_same(const pt_node *a, const pt_node *b) {
  return a->op == b->op && a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
         a->operands[2] == b->operands[2] && a->index == b->index && a->depends == b->depends &&
         pt_bits_of_real(a->number) == pt_bits_of_real(b->number) && a->loop == b->loop;
}

/* Where the node is, or belongs. */
static pt_value *bucket_of(const pt_graph *g, const pt_node *node) {
  const int words[] = {(int)node->op,     node->operands[0], node->operands[1],
                       node->operands[2], node->index,       node->loop};
  uint64_t hash = pt_bits_of_real(node->number);
  for (int k = 0; k < 6; k++)
    hash = ((hash ^ hash >> 32) + (uint64_t)words[k]) * 0x9e3779b97f4a7c15U;
  for (hash >>= 32;; hash++) {
    pt_value *bucket = &g->buckets[hash & (uint64_t)(g->bucket_count - 1)];
    if (!*bucket || is_same(&g->nodes[*bucket], node)) return bucket;
  }
}

static void spread(pt_graph *g, int bucket_count) {
  g->buckets = PT_MAKE(g->job, pt_value, bucket_count);
  g->bucket_count = bucket_count;
  for (pt_value a = PT_ZERO; a < g->count; a++) *bucket_of(g, &g->nodes[a]) = a;
}

void pt_graph_begin(pt_graph *g, pt_job *job) {
  *g = (pt_graph){job};
  PT_PUSH(job, g->nodes, g->count, (pt_node){PT_OP_LITERAL});
  spread(g, FIRST_BUCKETS);
  pt_literal(g, 0);
  pt_literal(g, 1);
}

pt_value pt_graph_intern(pt_graph *g, pt_node node) {
  const bool leaves_loop = node.op == PT_OP_REPEAT || node.op == PT_OP_RESULT;
  pt_job_spend(g->job, 1);
  for (int k = 0; k < 3 && node.op != PT_OP_TABLE; k++) {
    const pt_node *operand = &g->nodes[node.operands[k]];
    node.depends |= operand->depends;
    if (operand->loop && !leaves_loop) node.loop = operand->loop;
  }
  if (2 * g->count > g->bucket_count) spread(g, 2 * g->bucket_count);
  pt_value *bucket = bucket_of(g, &node);
  if (!*bucket) *bucket = PT_PUSH(g->job, g->nodes, g->count, node);
  return *bucket;
}

pt_value pt_literal(pt_graph *g, double number) {
  return pt_graph_intern(g, (pt_node){PT_OP_LITERAL, .number = number == 0 ? 0 : number});
}

double pt_operate(pt_op op, double a, double b, double c) {
  switch (op) {
  case PT_OP_NEGATE: return -a;
  case PT_OP_ADD: return a + b;
  case PT_OP_SUBTRACT: return a - b;
  case PT_OP_MULTIPLY: return a * b;
  case PT_OP_DIVIDE: return a / b;
  case PT_OP_FMA: return fma(a, b, c);
  case PT_OP_SELECT: return a != 0 ? b : c;
  case PT_OP_ABS: return pt_real_abs(a);
  case PT_OP_FLOOR: return pt_real_floor(a);
  case PT_OP_SQRT: return pt_real_sqrt(a);
  case PT_OP_EXP: return pt_real_exp(a);
  case PT_OP_LOG: return pt_real_log(a);
  case PT_OP_POW: return pt_real_pow(a, b);
  case PT_OP_SIN: return pt_real_sin(a);
  case PT_OP_COS: return pt_real_cos(a);
  case PT_OP_ASIN: return pt_real_asin(a);
  case PT_OP_ACOS: return pt_real_acos(a);
  case PT_OP_LESS: return a < b;
  case PT_OP_AT_MOST: return a <= b;
  case PT_OP_EQUAL: return a == b;
  case PT_OP_NOT: return a == 0;
  case PT_OP_AND: return a != 0 && b != 0;
  case PT_OP_OR: return a != 0 || b != 0;
  default: return a;
  }
}

/* NOLINTBEGIN(misc-no-recursion): each rule leads to a simpler operation. */

static bool is_minus_one(const pt_graph *g, pt_value a) {
  return pt_is_literal(g, a) && g->nodes[a].number == -1;
}

static pt_value simpler_product(pt_graph *g, pt_value a, pt_value b) {
  if (a == PT_ZERO || b == PT_ONE) return a;
  if (b == PT_ZERO || a == PT_ONE) return b;
  if (is_minus_one(g, a)) return pt_negated(g, b);
  return is_minus_one(g, b) ? pt_negated(g, a) : PT_NO_VALUE;
}

static pt_value simpler_sum(pt_value a, pt_value b) {
  if (a == PT_ZERO) return b;
  return b == PT_ZERO ? a : PT_NO_VALUE;
}

static pt_value simpler_fma(pt_graph *g, pt_value a, pt_value b, pt_value c) {
  if (c == PT_ZERO) return pt_times(g, a, b);
  const pt_value product = simpler_product(g, a, b);
  return product ? pt_plus(g, product, c) : PT_NO_VALUE;
}

static pt_value simpler_logic(const pt_graph *g, pt_op op, pt_value a, pt_value b) {
  const pt_value known = pt_is_literal(g, a) ? a : b, other = known == a ? b : a;
  if (!pt_is_literal(g, known)) return PT_NO_VALUE;
  if ((known == PT_ZERO) == (op == PT_OP_AND)) return op == PT_OP_AND ? PT_ZERO : PT_ONE;
  return pt_gives_truth(g->nodes[other].op) ? other : PT_NO_VALUE;
}

/* A product with a literal zero is zero, even if the other factor is not finite. Sparse systems
 * rely on that. */
static pt_value simpler(pt_graph *g, pt_op op, pt_value a, pt_value b, pt_value c) {
  switch (op) {
  case PT_OP_NEGATE: return g->nodes[a].op == op ? g->nodes[a].operands[0] : PT_NO_VALUE;
  case PT_OP_ADD: return simpler_sum(a, b);
  case PT_OP_SUBTRACT: return a == PT_ZERO ? pt_negated(g, b) : simpler_sum(a, b);
  case PT_OP_MULTIPLY: return simpler_product(g, a, b);
  case PT_OP_DIVIDE:
    if (is_minus_one(g, b)) return pt_negated(g, a);
    return a == PT_ZERO || b == PT_ONE ? a : PT_NO_VALUE;
  case PT_OP_FMA: return simpler_fma(g, a, b, c);
  case PT_OP_SELECT:
    if (pt_is_literal(g, a)) return a == PT_ZERO ? c : b;
    return b == c ? b : PT_NO_VALUE;
  case PT_OP_AND:
  case PT_OP_OR: return simpler_logic(g, op, a, b);
  default: return PT_NO_VALUE;
  }
}

pt_value pt_graph_make(pt_graph *g, pt_op op, pt_value a, pt_value b, pt_value c) {
  if (pt_is_literal(g, a) && pt_is_literal(g, b) && pt_is_literal(g, c))
    return pt_literal(g,
                      pt_operate(op, g->nodes[a].number, g->nodes[b].number, g->nodes[c].number));
  const pt_value simple = simpler(g, op, a, b, c);
  if (simple) return simple;
  if (op == PT_OP_DIVIDE && (g->nodes[a].depends & PT_ON_TIME) && g->nodes[b].depends < PT_ON_TIME)
    c = pt_over(g, PT_ONE, b);
  return pt_graph_intern(g, (pt_node){op, {a, b, c}});
}

/* NOLINTEND(misc-no-recursion) */

/* How a last bit may matter: not at all, beside a threshold, or in a whole number. */
enum { HARMLESS, COMPARED, COUNTED };

static char care_for_operands(const pt_node *node, char care) {
  if (node->op == PT_OP_EQUAL || (node->op == PT_OP_FLOOR && !node->index)) return COUNTED;
  if (node->op == PT_OP_LESS || node->op == PT_OP_AT_MOST) return COMPARED;
  if (node->op == PT_OP_ABS && care == COMPARED) return HARMLESS; /* a test for being small */
  if (node->op >= PT_OP_EXP) return HARMLESS;
  return care;
}

void pt_graph_spare_divisions(pt_graph *g) {
  char *care = PT_MAKE(g->job, char, g->count);
  for (pt_value a = g->count - 1; a > PT_ONE; a--) {
    pt_node *node = &g->nodes[a];
    if (node->op == PT_OP_DIVIDE && node->operands[2]) {
      if (care[a] == HARMLESS) {
        node->op = PT_OP_MULTIPLY;
        node->operands[1] = node->operands[2];
      }
      node->operands[2] = PT_NO_VALUE;
    }
    const char passed = care_for_operands(node, care[a]);
    for (int k = 0; k < 3; k++)
      if (care[node->operands[k]] < passed) care[node->operands[k]] = passed;
  }
}
