/* All of a mechanism's arithmetic as one graph of expressions without side effects. Equal
 * expressions are one node, and what is known is folded. A truth is 1 or 0. */
#pragma once

#include "neuro/nmodl/job.h"

/* A node's number. Operands come before their users, apart from a loop's way back. */
typedef int pt_value;
enum { PT_NO_VALUE, PT_ZERO, PT_ONE };

typedef enum {
  PT_OP_LITERAL,   /* `number` */
  PT_OP_CONDITION, /* `index` is one of those below */
  PT_OP_INPUT,     /* the slot `index` when the kernel begins */
  PT_OP_KNOT,      /* the argument while a table is filled */
  PT_OP_TABLE,     /* entry, first knot, distance between knots; `index` intervals */
  PT_OP_LOOK_UP,   /* table, whole position; `index` is added to that */
  PT_OP_CARRIED,   /* value before a loop, value after each pass */
  PT_OP_COPY,
  PT_OP_REPEAT, /* whether to go on; ends the loop `number` after at most `index` passes */
  PT_OP_RESULT, /* carried value, its loop's end */
  PT_OP_NEGATE, /* from here on, the operands alone give the value */
  PT_OP_ADD,
  PT_OP_SUBTRACT,
  PT_OP_MULTIPLY,
  PT_OP_DIVIDE, /* a third operand is the divisor's reciprocal, if that never changes */
  PT_OP_FMA,
  PT_OP_SELECT,
  PT_OP_ABS,
  PT_OP_FLOOR, /* with an `index`, its user is continuous across its jumps */
  PT_OP_SQRT,
  PT_OP_EXP,
  PT_OP_LOG,
  PT_OP_POW,
  PT_OP_SIN,
  PT_OP_COS,
  PT_OP_ASIN,
  PT_OP_ACOS,
  PT_OP_LESS, /* from here on, truths */
  PT_OP_AT_MOST,
  PT_OP_EQUAL,
  PT_OP_NOT,
  PT_OP_AND,
  PT_OP_OR,
  PT_OP_CONSTANT, /* only in programs: entry `index` of the constants */
  PT_OP_LOOP,     /* only in programs: a loop's body begins */
  PT_OPS
} pt_op;

/* A state that decays below this is set to zero. */
#define PT_NEGLIGIBLE 1e-200

enum { PT_CONDITION_DT, PT_CONDITION_CELSIUS, PT_CONDITION_LEGACY, PT_CONDITIONS };

/* What a node depends on. Tables within tables take further bits for their knots. */
enum { PT_ON_CONDITIONS = 1, PT_ON_INSTANCE = 2, PT_ON_TIME = 4, PT_ON_KNOT = 8 };

typedef struct {
  pt_op op;
  pt_value operands[3];
  int index;
  unsigned depends;
  double number;
  int loop; /* in whose passes it changes, or 0 */
} pt_node;

typedef struct {
  pt_job *job;
  pt_node *nodes;
  int count, loops;
  pt_value *buckets;
  int bucket_count;
} pt_graph;

void pt_graph_begin(pt_graph *g, pt_job *job);

/* The node as it is given, but with its operands' dependences. */
pt_value pt_graph_intern(pt_graph *g, pt_node node);

/* An operation from PT_OP_NEGATE on, simplified. */
pt_value pt_graph_make(pt_graph *g, pt_op op, pt_value a, pt_value b, pt_value c);
pt_value pt_literal(pt_graph *g, double number);

/* Such an operation on numbers, with the bits that a kernel gives. */
double pt_operate(pt_op op, double a, double b, double c);

/* Once the graph is complete: multiplies by reciprocals where the last bit decides nothing. */
void pt_graph_spare_divisions(pt_graph *g);

static inline bool pt_is_literal(const pt_graph *g, pt_value a) {
  return g->nodes[a].op == PT_OP_LITERAL;
}
/* Whether it is the same for all instances at all times. */
static inline bool pt_is_uniform(const pt_graph *g, pt_value a) {
  return g->nodes[a].depends <= PT_ON_CONDITIONS;
}
static inline bool pt_gives_truth(pt_op op) { return op >= PT_OP_LESS && op <= PT_OP_OR; }

/* NOLINTBEGIN(misc-no-recursion): simplifying makes simpler operations. */
static inline pt_value pt_unary(pt_graph *g, pt_op op, pt_value a) {
  return pt_graph_make(g, op, a, PT_NO_VALUE, PT_NO_VALUE);
}
static inline pt_value pt_binary(pt_graph *g, pt_op op, pt_value a, pt_value b) {
  return pt_graph_make(g, op, a, b, PT_NO_VALUE);
}
static inline pt_value pt_negated(pt_graph *g, pt_value a) { return pt_unary(g, PT_OP_NEGATE, a); }
static inline pt_value pt_plus(pt_graph *g, pt_value a, pt_value b) {
  return pt_binary(g, PT_OP_ADD, a, b);
}
static inline pt_value pt_minus(pt_graph *g, pt_value a, pt_value b) {
  return pt_binary(g, PT_OP_SUBTRACT, a, b);
}
static inline pt_value pt_times(pt_graph *g, pt_value a, pt_value b) {
  return pt_binary(g, PT_OP_MULTIPLY, a, b);
}
static inline pt_value pt_over(pt_graph *g, pt_value a, pt_value b) {
  return pt_binary(g, PT_OP_DIVIDE, a, b);
}
static inline pt_value pt_less(pt_graph *g, pt_value a, pt_value b) {
  return pt_binary(g, PT_OP_LESS, a, b);
}
static inline pt_value pt_choice(pt_graph *g, pt_value which, pt_value yes, pt_value no) {
  return pt_graph_make(g, PT_OP_SELECT, which, yes, no);
}
/* NOLINTEND(misc-no-recursion) */
