#include "md/script/operations.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"

/* An operator comes before any shorter one that it starts with. */
static const pt_operation OPERATIONS[] = {{"||", 2, 1, PT_OR},
                                          {"|^", 2, 1, PT_XOR},
                                          {"&&", 2, 2, PT_AND},
                                          {"==", 2, 3, PT_EQUALS},
                                          {"!=", 2, 3, PT_DIFFERS},
                                          {"<=", 2, 4, PT_AT_MOST},
                                          {">=", 2, 4, PT_AT_LEAST},
                                          {"<", 2, 4, PT_LESS},
                                          {">", 2, 4, PT_GREATER},
                                          {"+", 2, 5, PT_PLUS},
                                          {"-", 2, 5, PT_MINUS},
                                          {"*", 2, 6, PT_TIMES},
                                          {"/", 2, 6, PT_OVER},
                                          {"%", 2, 6, PT_REMAINDER, .two = fmod},
                                          {"^", 2, 7, PT_POWER, .two = pow},
                                          {"-", 1, 8, PT_NEGATIVE},
                                          {"!", 1, 8, PT_NOT},
                                          {"sqrt", 1, 0, PT_SQRT},
                                          {"exp", 1, 0, PT_EXP, exp},
                                          {"ln", 1, 0, PT_LN, log},
                                          {"log", 1, 0, PT_LOG10, log10},
                                          {"abs", 1, 0, PT_ABS},
                                          {"sign", 1, 0, PT_SIGN},
                                          {"sin", 1, 0, PT_SIN, sin},
                                          {"cos", 1, 0, PT_COS, cos},
                                          {"tan", 1, 0, PT_TAN, tan},
                                          {"asin", 1, 0, PT_ASIN, asin},
                                          {"acos", 1, 0, PT_ACOS, acos},
                                          {"atan", 1, 0, PT_ATAN, atan},
                                          {"atan2", 2, 0, PT_ATAN2, .two = atan2},
                                          {"ceil", 1, 0, PT_CEIL, ceil},
                                          {"floor", 1, 0, PT_FLOOR, floor},
                                          {"round", 1, 0, PT_ROUND}};

const pt_operation *pt_find_operator(const char *text, int operands) {
  for (const pt_operation *each = OPERATIONS; each->binding; each++)
    if (each->operands == operands && strncmp(text, each->name, strlen(each->name)) == 0)
      return each;
  return NULL;
}

const pt_operation *pt_find_function(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(OPERATIONS); k++)
    if (strcmp(name, OPERATIONS[k].name) == 0) return &OPERATIONS[k];
  return NULL;
}

pt_status pt_apply_operation(const pt_operation *operation, double *operands) {
  const double a = operands[0], b = operation->operands == 2 ? operands[1] : 0;
  operands[0] = operation->two   ? operation->two(a, b)
                : operation->one ? operation->one(a)
                                 : pt_operate(operation->code, a, b);
  /* Overflow gives infinity, as in lmp. Only a pole, where an operand is 0, is an error. */
  const bool at_pole = isinf(operands[0]) && isfinite(a) && (a == 0 || (operation->two && b == 0));
  if (!at_pole && !isnan(operands[0])) return PT_OK;
  if (operation->code == PT_OVER || operation->code == PT_REMAINDER)
    return PT_FAIL(PT_ERR_INPUT, "a formula divides by zero; guard it with 'if'");
  return PT_FAIL(PT_ERR_INPUT, "'%s' is not defined for a value in a formula; check its operands",
                 operation->name);
}
