/* The columns, constants and kernels of the built-in mechanisms. */
#pragma once

#include "neuro/mechanisms/builtin.h"

enum {
  HH_GNABAR = PT_OWN_COLUMNS,
  HH_GKBAR,
  HH_GL,
  HH_EL,
  HH_M,
  HH_H,
  HH_N,
  HH_ENA,
  HH_EK,
  HH_INA,
  HH_IK,
  HH_COLUMNS
};

/* FALL is what a step leaves of a state. An ExpSyn uses the columns up to SYN_B, which is its g. */
enum {
  SYN_E = PT_OWN_COLUMNS,
  SYN_TAU_B,
  SYN_FALL_B,
  SYN_B,
  SYN_TAU_A,
  SYN_FALL_A,
  SYN_A,
  SYN_PEAK_FACTOR,
  SYN_COLUMNS
};

enum { CLAMP_AMPLITUDE = PT_OWN_COLUMNS, CLAMP_COLUMNS };

typedef enum {
  BUILTIN_HH,
  BUILTIN_EXPSYN,
  BUILTIN_EXP2SYN,
  BUILTIN_CLAMP,
  BUILTIN_GAP,
  BUILTIN_ION,
  BUILTINS
} pt_builtin;

typedef struct {
  pt_mechanism_kernels of[BUILTINS];
} pt_builtin_kernels;

PT_DECLARE_PER_UNIT(pt_builtin_kernels, pt_builtin_kernel_table);
extern const pt_builtin_kernels pt_builtin_kernel_table_device;

/* A gate's opening rate, and the sum of both its rates. Each is a fraction over `divisor`, so that
 * one division serves the whole gate. */
typedef struct {
  pt_real opening, sum, divisor;
} pt_gate;

typedef struct {
  pt_gate m, h, n;
} pt_hh_gates;

/* Opens at factor x / (e^(x/10) - 1), where `power` is e^(x/10). Near 0 a series takes over. */
PT_INLINE pt_gate pt_linoid_gate(double factor, pt_real x, pt_real power, pt_real closing) {
  const pt_truth is_near = pt_real_abs(x) < 0.01;
  const pt_real series = pt_real_fma(pt_line_(x, 1.0 / 120, -0.5), x, pt_real_of(10));
  const pt_real opening = factor * pt_select(is_near, series, x);
  const pt_real divisor = pt_select(is_near, pt_real_of(1), power - 1);
  return (pt_gate){opening, pt_real_fma(closing, divisor, opening), divisor};
}

/* Beyond the limit every gate is at an end, and its products would overflow. */
PT_INLINE pt_real pt_hh_below_rest(pt_real v) { return -65 - pt_real_clip(v, 1000); }

/* With x as above, `by_80` is e^(x/80) and `by_18` e^(x/18). Five of the six rates follow from the
 * first. */
PT_INLINE pt_hh_gates pt_hh_gates_at(pt_real x, pt_real by_80, pt_real by_18) {
  const pt_real by_40 = by_80 * by_80, by_20 = by_40 * by_40, by_10 = by_20 * by_20;
  const double e = 2.718281828459045, e_2_5 = 12.182493960703473, e_3 = 20.085536923187668;
  const pt_real h_divisor = pt_line_(by_10, e_3, 1), h_opening = 0.07 * by_20 * h_divisor;
  return (pt_hh_gates){pt_linoid_gate(0.1, x + 25, by_10 * e_2_5, 4 * by_18),
                       {h_opening, h_opening + 1, h_divisor},
                       pt_linoid_gate(0.01, x + 10, by_10 * e, 0.125 * by_80)};
}
