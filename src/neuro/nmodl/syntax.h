/* A .mod file as a tree. Every variable has slots of its own, LOCALs too, since nothing recurses.
 */
#pragma once

#include "base/dictionary.h"
#include "neuro/mechanisms/mechanism.h"
#include "neuro/nmodl/job.h"

typedef enum {
  PT_UNDECLARED,
  PT_PARAMETER, /* also a CONSTANT */
  PT_ASSIGNED,  /* also a LOCAL outside blocks, and a further argument of NET_RECEIVE */
  PT_STATE,
  PT_DEFINED,
  PT_TEMPORARY, /* lives no longer than one kernel's call */
  PT_PROVIDED   /* by the simulator */
} pt_role;

/* The first slots. */
enum {
  PT_SLOT_V,
  PT_SLOT_T,
  PT_SLOT_DT,
  PT_SLOT_CELSIUS,
  PT_SLOT_DIAM,
  PT_SLOT_AREA,
  PT_SLOT_FORWARD_FLUX,
  PT_SLOT_BACKWARD_FLUX,
  PT_SLOT_WEIGHT,
  PT_SLOT_SCALE,
  PT_FIRST_SLOTS
};

typedef struct pt_block pt_block;

typedef struct pt_symbol {
  const char *name;
  int line;
  pt_role role;
  int length; /* 0 unless it is an array */
  int slot;
  double start, legacy_start;
  bool is_range, is_global, is_current, is_counter, is_assigned;
  pt_variable ion; /* if its `ion` is not NULL */
  const struct pt_symbol *derivative, *start_from;
  pt_block *block; /* of this name */
} pt_symbol;

static inline int pt_slots_of(const pt_symbol *symbol) {
  return symbol->length ? symbol->length : 1;
}

typedef enum {
  PT_IS_NUMBER,
  PT_IS_STRING,
  PT_IS_VARIABLE, /* `left` is its index */
  PT_IS_CALL,     /* `left` is its first argument */
  PT_IS_NEGATION,
  PT_IS_NOT,
  PT_IS_SUM,
  PT_IS_DIFFERENCE,
  PT_IS_PRODUCT,
  PT_IS_QUOTIENT,
  PT_IS_POWER,
  PT_IS_LESS,
  PT_IS_AT_MOST,
  PT_IS_GREATER,
  PT_IS_AT_LEAST,
  PT_IS_EQUAL,
  PT_IS_UNEQUAL,
  PT_IS_AND,
  PT_IS_OR
} pt_expression_kind;

typedef struct pt_expression {
  pt_expression_kind kind;
  int height;
  bool is_whole;    /* C would compute it in integers, as it does in an index */
  bool is_enclosed; /* in parentheses */
  double number;    /* of a reactant, how many take part */
  const pt_symbol *symbol;
  const struct pt_expression *left, *right, *next;
} pt_expression;

/* What each kind has in its `parts`. */
typedef enum {
  PT_DO_LOCAL,       /* none */
  PT_DO_ASSIGN,      /* variable, value */
  PT_DO_JUMP,        /* variable, value: state_discontinuity */
  PT_DO_DERIVE,      /* state, its derivative */
  PT_DO_CALL,        /* call */
  PT_DO_IF,          /* condition, or none for a bare block */
  PT_DO_FROM,        /* first, last, step or none */
  PT_DO_WHILE,       /* condition */
  PT_DO_SOLVE,       /* none */
  PT_DO_RETURN,      /* none */
  PT_DO_EQUATION,    /* left side, right side */
  PT_DO_REACTION,    /* reactants, products or none, forward rate, backward rate or none */
  PT_DO_FLUX,        /* reactant, flux */
  PT_DO_CONSERVE,    /* reactants, total */
  PT_DO_COMPARTMENT, /* variables, volume; the symbol, if any, is the index */
} pt_statement_kind;

typedef struct pt_statement {
  pt_statement_kind kind;
  int line;
  const pt_symbol *symbol;
  const pt_expression *parts[4];
  const char *method;
  bool is_steady;
  const struct pt_statement *body, *otherwise, *next;
} pt_statement;

typedef struct {
  const pt_symbol **items;
  int count;
} pt_symbols;

typedef struct {
  pt_symbols outputs;
  const pt_expression *from, *to;
  int line, intervals; /* no intervals, no table */
} pt_table;

typedef enum {
  PT_PLAIN_BLOCK,
  PT_PROCEDURE,
  PT_FUNCTION,
  PT_DERIVATIVE,
  PT_KINETIC,
  PT_EQUATIONS, /* LINEAR or NONLINEAR */
  PT_BREAKPOINT,
  PT_NET_RECEIVE
} pt_block_kind;

struct pt_block {
  pt_block_kind kind;
  const char *name;
  int line;
  pt_symbols arguments;
  const pt_symbol *result;
  const pt_statement *body;
  pt_table table;
  pt_symbols unknowns; /* those of them that are states */
  bool is_nonlinear;   /* some derivative is so in its own state, as it is written */
  bool is_running;
};

typedef struct {
  pt_block **items;
  int count;
} pt_blocks;

typedef struct {
  pt_dictionary names;
  pt_symbol **symbols;
  int symbol_count, slots;
  bool is_point, has_electrode;
  bool is_thread_safe; /* as NEURON judges it, which changes one of its methods */
  pt_blocks initial, breakpoint, receive, receive_initial;
  const pt_statement **solves; /* taken out of BREAKPOINT */
  int solve_count;
} pt_source;

/* `source` starts as {0}. The caller frees its names, whatever happens. */
void pt_parse_nmodl(pt_job *job, pt_span text, pt_source *source);
