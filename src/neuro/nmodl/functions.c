#include "neuro/nmodl/functions.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"

#define HIGHEST_MULTIPLIED_POWER 64.0

static pt_value whole_power(pt_graph *g, pt_value base, int exponent) {
  pt_value power = PT_ONE;
  for (; exponent; exponent /= 2) {
    if (exponent % 2) power = pt_times(g, power, base);
    base = pt_times(g, base, base);
  }
  return power;
}

pt_value pt_power(pt_graph *g, pt_value base, pt_value exponent) {
  const double x = g->nodes[base].number, y = g->nodes[exponent].number;
  if (pt_is_literal(g, exponent) && y == 0.5) return pt_unary(g, PT_OP_SQRT, base);
  if (pt_is_literal(g, exponent) && y == floor(y) && fabs(y) <= HIGHEST_MULTIPLIED_POWER) {
    const pt_value power = whole_power(g, base, (int)fabs(y));
    return y < 0 ? pt_over(g, PT_ONE, power) : power;
  }
  if (pt_is_literal(g, base) && x > 0)
    return pt_unary(g, PT_OP_EXP, pt_times(g, exponent, pt_unary(g, PT_OP_LOG, base)));
  return pt_binary(g, PT_OP_POW, base, exponent);
}

pt_value pt_by_era(pt_graph *g, double today, double legacy) {
  const pt_value is_legacy = pt_graph_intern(
      g, (pt_node){PT_OP_CONDITION, .index = PT_CONDITION_LEGACY, .depends = PT_ON_CONDITIONS});
  const pt_value old = pt_literal(g, legacy);
  return pt_choice(g, is_legacy, old, pt_literal(g, today));
}

static pt_value scaled(pt_graph *g, double factor, pt_value x) {
  return pt_times(g, pt_literal(g, factor), x);
}

static pt_value is_within(pt_graph *g, pt_value x, double size) {
  const pt_value limit = pt_literal(g, size);
  return pt_less(g, pt_unary(g, PT_OP_ABS, x), limit);
}

static pt_value with_sign_of(pt_graph *g, pt_value x, pt_value size) {
  const pt_value negative = pt_negated(g, size);
  return pt_choice(g, pt_less(g, x, PT_ZERO), negative, size);
}

/* e^x - 1. Near 0, dividing by the logarithm cancels the rounding error of e^x (Kahan). */
static pt_value exp_less_one(pt_graph *g, pt_value x) {
  const pt_value power = pt_unary(g, PT_OP_EXP, x), plain = pt_minus(g, power, PT_ONE);
  const pt_value mended = pt_times(g, plain, pt_over(g, x, pt_unary(g, PT_OP_LOG, power)));
  const pt_value small = pt_choice(g, pt_binary(g, PT_OP_EQUAL, plain, PT_ZERO), x, mended);
  return pt_choice(g, is_within(g, x, 0.5), small, plain);
}

static pt_value arc_tangent(pt_graph *g, pt_value x) {
  const pt_value size = pt_unary(g, PT_OP_ABS, x), is_steep = pt_less(g, PT_ONE, size);
  const pt_value slope = pt_choice(g, is_steep, pt_over(g, PT_ONE, size), size);
  const pt_value length =
      pt_unary(g, PT_OP_SQRT, pt_graph_make(g, PT_OP_FMA, slope, slope, PT_ONE));
  const pt_value angle = pt_unary(g, PT_OP_ASIN, pt_over(g, slope, length));
  return with_sign_of(g, x,
                      pt_choice(g, is_steep, pt_minus(g, pt_literal(g, M_PI_2), angle), angle));
}

static pt_value apply_atan(pt_graph *g, const pt_arguments *a) {
  return arc_tangent(g, a->values[0]);
}

static pt_value apply_atan2(pt_graph *g, const pt_arguments *a) {
  const pt_value y = a->values[0], x = a->values[1], slope = pt_over(g, y, x);
  const pt_value angle =
      arc_tangent(g, pt_choice(g, pt_binary(g, PT_OP_EQUAL, y, PT_ZERO), PT_ZERO, slope));
  const pt_value turned = pt_plus(g, angle, with_sign_of(g, y, pt_literal(g, M_PI)));
  return pt_choice(g, pt_less(g, x, PT_ZERO), turned, angle);
}

static pt_value apply_tan(pt_graph *g, const pt_arguments *a) {
  const pt_value sine = pt_unary(g, PT_OP_SIN, a->values[0]);
  return pt_over(g, sine, pt_unary(g, PT_OP_COS, a->values[0]));
}

static pt_value apply_sinh(pt_graph *g, const pt_arguments *a) {
  const pt_value e = exp_less_one(g, pt_unary(g, PT_OP_ABS, a->values[0]));
  const pt_value twice = pt_plus(g, e, pt_over(g, e, pt_plus(g, e, PT_ONE)));
  return with_sign_of(g, a->values[0], scaled(g, 0.5, twice));
}

static pt_value apply_cosh(pt_graph *g, const pt_arguments *a) {
  const pt_value e = pt_unary(g, PT_OP_EXP, a->values[0]);
  return scaled(g, 0.5, pt_plus(g, e, pt_over(g, PT_ONE, e)));
}

static pt_value apply_tanh(pt_graph *g, const pt_arguments *a) {
  const pt_value e = exp_less_one(g, scaled(g, 2, a->values[0]));
  return pt_over(g, e, pt_plus(g, e, pt_literal(g, 2)));
}

static pt_value apply_ceil(pt_graph *g, const pt_arguments *a) {
  return pt_negated(g, pt_unary(g, PT_OP_FLOOR, pt_negated(g, a->values[0])));
}

static pt_value apply_fmod(pt_graph *g, const pt_arguments *a) {
  const pt_value x = pt_unary(g, PT_OP_ABS, a->values[0]), y = pt_unary(g, PT_OP_ABS, a->values[1]);
  const pt_value times = pt_unary(g, PT_OP_FLOOR, pt_over(g, x, y));
  const pt_value rest = pt_graph_make(g, PT_OP_FMA, pt_negated(g, times), y, x);
  const pt_value raised = pt_plus(g, rest, y); /* for a quotient that was rounded up */
  return with_sign_of(g, a->values[0], pt_choice(g, pt_less(g, rest, PT_ZERO), raised, rest));
}

static pt_value apply_log10(pt_graph *g, const pt_arguments *a) {
  return scaled(g, M_LOG10E, pt_unary(g, PT_OP_LOG, a->values[0]));
}

static pt_value apply_pow(pt_graph *g, const pt_arguments *a) {
  return pt_power(g, a->values[0], a->values[1]);
}

/* Whether the time fell within the last step. */
static pt_value apply_at_time(pt_graph *g, const pt_arguments *a) {
  const pt_value when = pt_minus(g, a->values[0], pt_literal(g, 1e-11));
  const pt_value has_come = pt_binary(g, PT_OP_AT_MOST, when, a->t);
  return pt_binary(g, PT_OP_AND, has_come, pt_less(g, pt_minus(g, a->t, a->dt), when));
}

static const struct {
  const char *name;
  int arguments;
  pt_op op;
  pt_value (*apply)(pt_graph *g, const pt_arguments *a);
} FUNCTIONS[] = {{"fabs", 1, PT_OP_ABS},
                 {"floor", 1, PT_OP_FLOOR},
                 {"sqrt", 1, PT_OP_SQRT},
                 {"exp", 1, PT_OP_EXP},
                 {"log", 1, PT_OP_LOG},
                 {"sin", 1, PT_OP_SIN},
                 {"cos", 1, PT_OP_COS},
                 {"asin", 1, PT_OP_ASIN},
                 {"acos", 1, PT_OP_ACOS},
                 {"atan", 1, .apply = apply_atan},
                 {"atan2", 2, .apply = apply_atan2},
                 {"tan", 1, .apply = apply_tan},
                 {"sinh", 1, .apply = apply_sinh},
                 {"cosh", 1, .apply = apply_cosh},
                 {"tanh", 1, .apply = apply_tanh},
                 {"ceil", 1, .apply = apply_ceil},
                 {"fmod", 2, .apply = apply_fmod},
                 {"log10", 1, .apply = apply_log10},
                 {"pow", 2, .apply = apply_pow},
                 {"at_time", 1, .apply = apply_at_time}};

pt_value pt_apply_function(pt_graph *g, const char *name, const pt_arguments *arguments) {
  if (strcmp(name, "printf") == 0) return PT_ZERO;
  for (size_t k = 0; k < PT_COUNT_OF(FUNCTIONS); k++) {
    if (strcmp(name, FUNCTIONS[k].name) != 0) continue;
    if (arguments->count != FUNCTIONS[k].arguments)
      PT_REJECT(g->job, "%s is given %d arguments; give %d", name, arguments->count,
                FUNCTIONS[k].arguments);
    if (FUNCTIONS[k].apply) return FUNCTIONS[k].apply(g, arguments);
    return pt_unary(g, FUNCTIONS[k].op, arguments->values[0]);
  }
  PT_REJECT(g->job, "the function %s is not supported; define it in this file", name);
}
