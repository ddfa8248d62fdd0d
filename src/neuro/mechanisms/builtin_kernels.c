#include "neuro/mechanisms/builtin_kernels.h"

#ifndef PT_PER_UNIT
#define PT_PER_UNIT(name) name##_device
#endif

static void hh_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, {
    const pt_real v = pt_get(x, PT_VOLTAGE, i), m = pt_get(x, HH_M, i), n = pt_get(x, HH_N, i);
    const pt_real ena = pt_get(x, HH_ENA, i), ek = pt_get(x, HH_EK, i);
    const pt_real gna = pt_get(x, HH_GNABAR, i) * pt_get(x, HH_H, i) * m * (m * m);
    const pt_real gk = pt_get(x, HH_GKBAR, i) * (n * n) * (n * n);
    const pt_real gl = pt_get(x, HH_GL, i), scale = pt_get(x, PT_SCALE, i);
    const pt_real drive = pt_real_fma(gna, ena, pt_real_fma(gk, ek, gl * pt_get(x, HH_EL, i)));
    pt_put(x, HH_INA, i, gna * (v - ena));
    pt_put(x, HH_IK, i, gk * (v - ek));
    pt_put(x, PT_CONDUCTANCE, i, scale * (gna + gk + gl));
    pt_put(x, PT_DRIVE, i, scale * drive);
  })
}

/* The exact solution over a step: a gate's distance from `steady` shrinks by e^exponent. */
typedef struct {
  pt_real steady, exponent;
} relaxation;

/* `step` is -dt times the temperature's factor. */
PT_INLINE relaxation relaxation_of(pt_gate gate, double step) {
  const pt_real inverse = 1 / (gate.sum * gate.divisor);
  return (relaxation){gate.opening * gate.divisor * inverse, step * gate.sum * gate.sum * inverse};
}

/* A vector unit takes this many vectors through each stage in turn. One vector's stages wait for
 * each other, and are too long for a processor to overlap with the next one's. */
enum { STRIP = PT_REAL_LANES > 1 ? 16 : 1, GATES = 3 };

PT_INLINE void advance_strip(pt_instances x, int64_t first, int count) {
  pt_real below[STRIP], by_80[STRIP], by_18[STRIP];
  relaxation gates[GATES][STRIP];
  for (int64_t k = 0; k < count; k++) {
    below[k] = pt_hh_below_rest(pt_get(x, PT_VOLTAGE, first + k * PT_REAL_LANES));
    by_80[k] = pt_real_exp(below[k] * (1.0 / 80));
    by_18[k] = pt_real_exp(below[k] * (1.0 / 18));
  }
  for (int k = 0; k < count; k++) {
    const pt_hh_gates rates = pt_hh_gates_at(below[k], by_80[k], by_18[k]);
    gates[0][k] = relaxation_of(rates.m, x.constants[0]);
    gates[1][k] = relaxation_of(rates.h, x.constants[0]);
    gates[2][k] = relaxation_of(rates.n, x.constants[0]);
  }
  for (int64_t k = 0; k < count; k++) {
    _Pragma("GCC unroll 3") for (int gate = 0; gate < GATES; gate++) {
      const int64_t i = first + k * PT_REAL_LANES;
      const relaxation r = gates[gate][k];
      pt_put(x, HH_M + gate, i,
             pt_real_fma(pt_get(x, HH_M + gate, i) - r.steady, pt_real_exp(r.exponent), r.steady));
    }
  }
}

static void hh_advance(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_STRIDE(exec, first, x.count, (int64_t)STRIP * PT_REAL_LANES, {
    const int64_t left = (x.count - first + PT_REAL_LANES - 1) / PT_REAL_LANES;
    advance_strip(x, first, left < STRIP ? (int)left : STRIP);
  })
}

PT_INLINE void conduct(pt_instances x, int64_t i, pt_real conductance, int reversal) {
  pt_put(x, PT_DRIVE, i, conductance * pt_get(x, reversal, i));
  pt_put(x, PT_CONDUCTANCE, i, conductance);
}

/* A state would otherwise sink to subnormal numbers and stay there, which is slow. */
PT_INLINE void decay(pt_instances x, int64_t i, int state, int fall) {
  const pt_real left = pt_get(x, state, i) * pt_get(x, fall, i);
  pt_put(x, state, i, pt_select(pt_real_abs(left) < 1e-200, pt_real_of(0), left));
}

static void expsyn_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, { conduct(x, i, pt_get(x, SYN_B, i), SYN_E); })
}

static void expsyn_advance(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, { decay(x, i, SYN_B, SYN_FALL_B); })
}

static void expsyn_receive(const pt_exec *exec, pt_instances x, const pt_event *events,
                           int64_t count) {
  PT_EACH_EVENT(exec, event, events, count,
                { *pt_entry(x, SYN_B, event.instance) += event.weight; })
}

static void exp2syn_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, { conduct(x, i, pt_get(x, SYN_B, i) - pt_get(x, SYN_A, i), SYN_E); })
}

static void exp2syn_advance(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, {
    decay(x, i, SYN_A, SYN_FALL_A);
    decay(x, i, SYN_B, SYN_FALL_B);
  })
}

static void exp2syn_receive(const pt_exec *exec, pt_instances x, const pt_event *events,
                            int64_t count) {
  PT_EACH_EVENT(exec, event, events, count, {
    const double rise = event.weight * *pt_entry(x, SYN_PEAK_FACTOR, event.instance);
    *pt_entry(x, SYN_A, event.instance) += rise;
    *pt_entry(x, SYN_B, event.instance) += rise;
  })
}

static void clamp_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, { pt_put(x, PT_DRIVE, i, pt_get(x, CLAMP_AMPLITUDE, i)); })
}

static void clamp_receive(const pt_exec *exec, pt_instances x, const pt_event *events,
                          int64_t count) {
  PT_EACH_EVENT(exec, event, events, count,
                { *pt_entry(x, CLAMP_AMPLITUDE, event.instance) = event.weight; })
}

static void gap_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, { conduct(x, i, pt_get(x, PT_GAP_CONDUCTANCE, i), PT_GAP_PARTNER); })
}

static void ion_currents(const pt_exec *exec, pt_instances x, double t) {
  (void)t;
  PT_EACH_INSTANCE(exec, i, x, {
    const int reversal = PT_OWN_COLUMNS + PT_ION_REVERSAL;
    const pt_real slope = pt_get(x, PT_ION_SLOPE, i);
    const pt_real balanced = pt_nernst(slope, pt_get(x, PT_OWN_COLUMNS + PT_ION_INSIDE, i),
                                       pt_get(x, PT_OWN_COLUMNS + PT_ION_OUTSIDE, i));
    pt_put(x, reversal, i, pt_select(slope == 0, pt_get(x, reversal, i), balanced));
  })
}

const pt_builtin_kernels PT_PER_UNIT(pt_builtin_kernel_table) = {{
    [BUILTIN_HH] = {hh_currents, hh_advance},
    [BUILTIN_EXPSYN] = {expsyn_currents, expsyn_advance, expsyn_receive},
    [BUILTIN_EXP2SYN] = {exp2syn_currents, exp2syn_advance, exp2syn_receive},
    [BUILTIN_CLAMP] = {clamp_currents, NULL, clamp_receive},
    [BUILTIN_GAP] = {gap_currents},
    [BUILTIN_ION] = {ion_currents},
}};
