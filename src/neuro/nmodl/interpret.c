#include "neuro/nmodl/program.h"

void pt_interpret(const pt_program *program, const double *constants, const double *inputs,
                  double *targets, double *scratch) {
  const pt_step *steps = program->steps;
  int passes = 0;
  for (int k = 0; k < program->count; k++) {
    const pt_step *step = &steps[k];
    const int *x = step->operands;
    switch (step->op) {
    case PT_OP_LITERAL: scratch[k] = step->number; break;
    case PT_OP_CONSTANT: scratch[k] = constants[step->index]; break;
    case PT_OP_INPUT: scratch[k] = inputs[step->index]; break;
    case PT_OP_LOOK_UP: scratch[k] = constants[step->index + (int)scratch[x[0]]]; break;
    case PT_OP_CARRIED:
    case PT_OP_COPY:
    case PT_OP_RESULT: scratch[k] = scratch[x[0]]; break;
    case PT_OP_LOOP: passes = 0; break;
    case PT_OP_REPEAT:
      for (int c = x[1] - 1; steps[c].op == PT_OP_CARRIED; c--)
        scratch[c] = scratch[steps[c].operands[1]];
      if (scratch[x[0]] != 0 && ++passes < step->index) k = x[1];
      break;
    default: scratch[k] = pt_operate(step->op, scratch[x[0]], scratch[x[1]], scratch[x[2]]);
    }
  }
  for (int k = 0; k < program->output_count; k++)
    targets[program->outputs[k].target] = scratch[program->outputs[k].value];
}
