/* Runs NMODL on expressions in place of numbers. Calls and loops are written out, and both sides of
 * an `if` are taken and joined by choices. */
#pragma once

#include "neuro/nmodl/graph.h"
#include "neuro/nmodl/syntax.h"

typedef struct pt_method pt_method;
typedef struct pt_early_exit pt_early_exit;

typedef struct {
  pt_job *job;
  pt_graph *graph;
  const pt_source *source;
  pt_value *values; /* by slot */
  pt_value path;    /* whether the present statement is reached within its block */
  pt_early_exit *exits;
  pt_method *method;
  int depth, tables_open;
  bool in_loop, ignores_jumps;
} pt_run;

/* Takes the statements that only make sense under SOLVE. A method's own data follows this. */
struct pt_method {
  void (*take)(pt_run *run, pt_method *method, const pt_statement *statement);
};

pt_value pt_evaluate(pt_run *run, const pt_expression *expression);
void pt_assign(pt_run *run, const pt_expression *variable, pt_value value);

/* Refuses an index that is not known yet. */
int pt_slot_of(pt_run *run, const pt_expression *variable);

/* Ignores the block's TABLE. `method` may be NULL. */
void pt_run_block(pt_run *run, pt_block *block, pt_method *method);

/* A copy of all slots, and the way back to one. */
pt_value *pt_run_save(pt_run *run);
void pt_run_restore(pt_run *run, const pt_value *saved);

/* In table.c. */
void pt_run_table(pt_run *run, pt_block *block, pt_value argument);

/* In solve.c. */
void pt_run_solve(pt_run *run, const pt_statement *solve);
