/* The state that read_restart has found for a fix or compute, which one of that id and style takes
 * up, if it is made before the next run. All calls are local. */
#pragma once

#include "md/modules/module.h"

typedef struct {
  pt_name id, style;
  int column;
  pt_tape state;
} pt_legacy;

void pt_carry_legacy(pt_md *md, pt_module *module, pt_tape *tape);
void pt_inherit(pt_md *md, pt_module *module);
void pt_forget_legacies(pt_md *md);
