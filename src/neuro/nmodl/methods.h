/* The ways to SOLVE a block, and what they share. */
#pragma once

#include "neuro/nmodl/execute.h"

typedef struct {
  int count;
  int *slots;
  int *rows; /* by slot; -1 for any other */
} pt_unknowns;

pt_unknowns pt_unknowns_of(pt_run *run, const pt_block *block);

/* Their present values. */
pt_value *pt_unknowns_now(pt_run *run, const pt_unknowns *unknowns);

/* A pass changes the slots, and gives whether another is needed. */
typedef pt_value pt_pass(pt_run *run, void *state);

/* Repeats a pass, and gives whether the last one asked for more. Within it, the unknowns are nodes
 * of their own, and the first of the loop. A pass is traced several times. */
pt_value pt_iterate(pt_run *run, const pt_unknowns *unknowns, int most_passes, pt_pass *pass,
                    void *state);

void pt_solve_cnexp(pt_run *run, pt_block *block);
void pt_solve_euler(pt_run *run, pt_block *block);

/* Backward Euler for DERIVATIVE, or the root of LINEAR and NONLINEAR. */
void pt_solve_newton(pt_run *run, pt_block *block, bool is_steady);

void pt_solve_kinetic(pt_run *run, pt_block *block, bool is_steady);

/* Gives the slot of a derivative's state. */
int pt_derived_slot(pt_run *run, const pt_statement *derive);

/* A method that only notes derivatives in their slots. */
void pt_note_derivative(pt_run *run, pt_method *method, const pt_statement *derive);
