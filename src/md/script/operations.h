/* What formulas can do with numbers. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "device/real.h"

typedef enum {
  PT_PUSH_NUMBER,
  PT_PUSH_PROPERTY,
  PT_PUSH_COLUMN,
  PT_PUSH_MEMBERSHIP,
  PT_NEGATIVE,
  PT_NOT,
  PT_SQRT,
  PT_EXP,
  PT_LN,
  PT_LOG10,
  PT_ABS,
  PT_SIGN,
  PT_SIN,
  PT_COS,
  PT_TAN,
  PT_ASIN,
  PT_ACOS,
  PT_ATAN,
  PT_CEIL,
  PT_FLOOR,
  PT_ROUND,
  PT_OR, /* the first with two operands */
  PT_XOR,
  PT_AND,
  PT_EQUALS,
  PT_DIFFERS,
  PT_AT_MOST,
  PT_AT_LEAST,
  PT_LESS,
  PT_GREATER,
  PT_PLUS,
  PT_MINUS,
  PT_TIMES,
  PT_OVER,
  PT_REMAINDER,
  PT_POWER,
  PT_ATAN2
} pt_opcode;

typedef struct {
  const char *name;
  int operands;
  int binding; /* of an operator, where higher is tighter; 0 for a function */
  pt_opcode code;
  /* The C library's, which single numbers take, so that they have lmp's bits; or NULL. */
  double (*one)(double);
  double (*two)(double, double);
} pt_operation;

enum { PT_TIGHTEST_BINDING = 8 };

/* Each is local, and gives NULL if there is none. An operator is one that `text` starts with. */
const pt_operation *pt_find_operator(const char *text, int operands);
const pt_operation *pt_find_function(const char *name);

/* Local. Leaves the result in place of the first operand. Fails where it is not defined. */
pt_status pt_apply_operation(const pt_operation *operation, double *operands);

static inline double pt_arctangent(double y, double x) {
  const double a = fabs(x), b = fabs(y), ratio = b == 0 ? 0 : a < b ? a / b : b / a;
  const double small = pt_real_asin(ratio / sqrt(1 + ratio * ratio));
  const double acute = a < b ? M_PI / 2 - small : small, angle = x < 0 ? M_PI - acute : acute;
  return y < 0 ? -angle : angle;
}

static inline double pt_power(double base, double exponent) {
  if (base == 0 && exponent < 0) return NAN;
  if (exponent == 0.5) return sqrt(base);
  if (fabs(exponent) > 64 || exponent != pt_real_floor(exponent))
    return pt_real_pow(base, exponent);
  double power = 1;
  for (int left = (int)fabs(exponent); left; left /= 2, base *= base)
    if (left % 2) power *= base;
  return exponent < 0 ? 1 / power : power;
}

static inline double pt_remainder(double a, double b) {
  const double rest = fma(-pt_real_floor(fabs(a / b)), fabs(b), fabs(a));
  return (a < 0 ? -1 : 1) * (rest < 0 ? rest + fabs(b) : rest);
}

/* With the same bits on host and device. Gives NaN where it is not defined. */
static inline double pt_operate(pt_opcode code, double a, double b) {
  switch (code) {
  case PT_NEGATIVE: return -a;
  case PT_NOT: return a == 0;
  case PT_SQRT: return sqrt(a);
  case PT_EXP: return a < -700 ? 0 : pt_real_exp(a);
  case PT_LN: return a > 0 ? pt_real_log(a) : NAN;
  case PT_LOG10: return a > 0 ? pt_real_log(a) / M_LN10 : NAN;
  case PT_ABS: return fabs(a);
  case PT_SIGN: return a < 0 ? -1 : 1;
  case PT_SIN: return pt_real_sin(a);
  case PT_COS: return pt_real_cos(a);
  case PT_TAN: return pt_real_sin(a) / pt_real_cos(a);
  case PT_ASIN: return pt_real_asin(a);
  case PT_ACOS: return pt_real_acos(a);
  case PT_ATAN: return pt_arctangent(a, 1);
  case PT_CEIL: return 0 - pt_real_floor(-a);
  case PT_FLOOR: return pt_real_floor(a);
  case PT_ROUND: return pt_real_floor(a) + (a - pt_real_floor(a) >= 0.5);
  case PT_OR: return a != 0 || b != 0;
  case PT_XOR: return (a != 0) != (b != 0);
  case PT_AND: return a != 0 && b != 0;
  case PT_EQUALS: return a == b;
  case PT_DIFFERS: return a != b;
  case PT_AT_MOST: return a <= b;
  case PT_AT_LEAST: return a >= b;
  case PT_LESS: return a < b;
  case PT_GREATER: return a > b;
  case PT_PLUS: return a + b;
  case PT_MINUS: return a - b;
  case PT_TIMES: return a * b;
  case PT_OVER: return b != 0 ? a / b : NAN;
  case PT_REMAINDER: return b != 0 ? pt_remainder(a, b) : NAN;
  case PT_POWER: return pt_power(a, b);
  default: return pt_arctangent(a, b);
  }
}
