/* A part of the graph in the order in which it is computed: for the interpreter, or to become C. */
#pragma once

#include "neuro/nmodl/graph.h"

/* Operands are earlier steps, or 0. An input's `index` is its column, a look-up's is where its
 * table starts. A loop is its carried values, PT_OP_LOOP, its body, and PT_OP_REPEAT, whose second
 * operand is the PT_OP_LOOP. */
typedef struct {
  pt_op op;
  int operands[3];
  int index;
  double number;
} pt_step;

/* Inputs that are no columns. */
enum { PT_INPUT_TIME = -1, PT_INPUT_WEIGHT = -2 };

typedef struct {
  int value; /* a step; before that, a node */
  int target;
} pt_output;

/* Outputs are stored after all steps. */
typedef struct {
  pt_step *steps;
  pt_output *outputs;
  int count, output_count;
} pt_program;

/* In interpret.c. `scratch` has a number for each step. `inputs` may be `targets`. */
void pt_interpret(const pt_program *program, const double *constants, const double *inputs,
                  double *targets, double *scratch);

/* In emit.c. The C of the kernels, which holds nothing of the file but numbers. It wants
 * PT_NAMED(name) defined, and defines PT_NAMED(kernels). A program without outputs gives no kernel.
 */
const char *pt_emit_kernels(pt_job *job, const pt_program *currents, const pt_program *advance,
                            const pt_program *receive);
