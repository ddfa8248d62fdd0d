/* What formulas can do with numbers. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
  const char *name;
  int operands;
  int binding; /* of an operator, where higher is tighter; 0 for a function */
  double (*one)(double);
  double (*two)(double, double);
} pt_operation;

enum { PT_TIGHTEST_BINDING = 8 };

/* Each is local, and gives NULL if there is none. An operator is one that `text` starts with. */
const pt_operation *pt_find_operator(const char *text, int operands);
const pt_operation *pt_find_function(const char *name);

/* Local. Leaves the result in place of the first operand. Fails where it is not defined. */
pt_status pt_apply_operation(const pt_operation *operation, double *operands);
