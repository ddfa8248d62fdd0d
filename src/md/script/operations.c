#include "md/script/operations.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"

static double negative(double a) { return -a; }
static double is_false(double a) { return a == 0; }
static double sign(double a) { return a < 0 ? -1 : 1; }
static double round_half_up(double a) { return a - floor(a) >= 0.5 ? ceil(a) : floor(a); }
static double add(double a, double b) { return a + b; }
static double subtract(double a, double b) { return a - b; }
static double multiply(double a, double b) { return a * b; }
static double divide(double a, double b) { return a / b; }
static double less(double a, double b) { return a < b; }
static double at_most(double a, double b) { return a <= b; }
static double greater(double a, double b) { return a > b; }
static double at_least(double a, double b) { return a >= b; }
static double equal(double a, double b) { return a == b; }
static double unequal(double a, double b) { return a != b; }
static double both(double a, double b) { return a != 0 && b != 0; }
static double either(double a, double b) { return a != 0 || b != 0; }
static double just_one(double a, double b) { return (a != 0) != (b != 0); }

/* An operator comes before any shorter one that it starts with. */
static const pt_operation OPERATIONS[] = {{"||", 2, 1, .two = either},
                                          {"|^", 2, 1, .two = just_one},
                                          {"&&", 2, 2, .two = both},
                                          {"==", 2, 3, .two = equal},
                                          {"!=", 2, 3, .two = unequal},
                                          {"<=", 2, 4, .two = at_most},
                                          {">=", 2, 4, .two = at_least},
                                          {"<", 2, 4, .two = less},
                                          {">", 2, 4, .two = greater},
                                          {"+", 2, 5, .two = add},
                                          {"-", 2, 5, .two = subtract},
                                          {"*", 2, 6, .two = multiply},
                                          {"/", 2, 6, .two = divide},
                                          {"%", 2, 6, .two = fmod},
                                          {"^", 2, 7, .two = pow},
                                          {"-", 1, 8, negative},
                                          {"!", 1, 8, is_false},
                                          {"sqrt", 1, 0, sqrt},
                                          {"exp", 1, 0, exp},
                                          {"ln", 1, 0, log},
                                          {"log", 1, 0, log10},
                                          {"abs", 1, 0, fabs},
                                          {"sign", 1, 0, sign},
                                          {"sin", 1, 0, sin},
                                          {"cos", 1, 0, cos},
                                          {"tan", 1, 0, tan},
                                          {"asin", 1, 0, asin},
                                          {"acos", 1, 0, acos},
                                          {"atan", 1, 0, atan},
                                          {"atan2", 2, 0, .two = atan2},
                                          {"ceil", 1, 0, ceil},
                                          {"floor", 1, 0, floor},
                                          {"round", 1, 0, round_half_up}};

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
  const double a = operands[0], b = operation->two ? operands[1] : 0;
  operands[0] = operation->two ? operation->two(a, b) : operation->one(a);
  /* Overflow gives infinity, as in lmp. Only a pole, where an operand is 0, is an error. */
  const bool at_pole = isinf(operands[0]) && isfinite(a) && (a == 0 || (operation->two && b == 0));
  if (!at_pole && !isnan(operands[0])) return PT_OK;
  if (operation->two == divide || operation->two == fmod)
    return PT_FAIL(PT_ERR_INPUT, "a formula divides by zero; guard it with 'if'");
  return PT_FAIL(PT_ERR_INPUT, "'%s' is not defined for a value in a formula; check its operands",
                 operation->name);
}
