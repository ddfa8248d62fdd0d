#include <string.h>

#include "neuro/mechanisms/builtin_kernels.h"

enum { RATE_STEP, DT, CONSTANTS };

static const pt_variable HH[HH_COLUMNS] = {
    [HH_GNABAR] = {"gnabar", PT_HOLDS_RANGE, 0.12},
    [HH_GKBAR] = {"gkbar", PT_HOLDS_RANGE, 0.036},
    [HH_GL] = {"gl", PT_HOLDS_RANGE, 0.0003},
    [HH_EL] = {"el", PT_HOLDS_RANGE, -54.3},
    [HH_M] = {"m", PT_HOLDS_RANGE, .is_state = true},
    [HH_H] = {"h", PT_HOLDS_RANGE, .is_state = true},
    [HH_N] = {"n", PT_HOLDS_RANGE, .is_state = true},
    [HH_ENA] = {"ena", PT_HOLDS_ION, .ion = "na", PT_ION_REVERSAL, .is_read = true},
    [HH_EK] = {"ek", PT_HOLDS_ION, .ion = "k", PT_ION_REVERSAL, .is_read = true},
    [HH_INA] = {"ina", PT_HOLDS_ION, .ion = "na", PT_ION_CURRENT, .is_written = true},
    [HH_IK] = {"ik", PT_HOLDS_ION, .ion = "k", PT_ION_CURRENT, .is_written = true}};

static const pt_variable EXPSYN[SYN_B + 1] = {[SYN_E] = {"e", PT_HOLDS_RANGE},
                                              [SYN_TAU_B] = {"tau", PT_HOLDS_RANGE, 0.1},
                                              [SYN_B] = {"g", .is_state = true}};

static const pt_variable EXP2SYN[SYN_COLUMNS] = {[SYN_E] = {"e", PT_HOLDS_RANGE},
                                                 [SYN_TAU_A] = {"tau1", PT_HOLDS_RANGE, 0.1},
                                                 [SYN_TAU_B] = {"tau2", PT_HOLDS_RANGE, 10},
                                                 [SYN_A] = {"A", .is_state = true},
                                                 [SYN_B] = {"B", .is_state = true}};

static const pt_variable NAMELESS[PT_ION_COLUMNS];

static pt_status start_hh(const pt_mechanism *mechanism, double *row) {
  (void)mechanism;
  const double x = pt_hh_below_rest(row[PT_VOLTAGE]);
  const pt_hh_gates gates = pt_hh_gates_at(x, pt_real_exp(x / 80), pt_real_exp(x / 18));
  row[HH_M] = gates.m.opening / gates.m.sum;
  row[HH_H] = gates.h.opening / gates.h.sum;
  row[HH_N] = gates.n.opening / gates.n.sum;
  return PT_OK;
}

static pt_status start_expsyn(const pt_mechanism *mechanism, double *row) {
  if (row[SYN_TAU_B] <= 0)
    return PT_FAIL(PT_ERR_INPUT, "%s decays in %g ms; give a positive time", mechanism->name,
                   row[SYN_TAU_B]);
  row[SYN_FALL_B] = pt_real_exp(-mechanism->constants[DT] / row[SYN_TAU_B]);
  return PT_OK;
}

static pt_status start_exp2syn(const pt_mechanism *mechanism, double *row) {
  PT_PASS(start_expsyn(mechanism, row));
  const double slow = row[SYN_TAU_B];
  const double fast = fmax(1e-9 * slow, fmin(row[SYN_TAU_A], 0.9999 * slow)); /* NEURON's limits */
  const double peak = fast * slow / (slow - fast) * pt_real_log(slow / fast);
  row[SYN_FALL_A] = pt_real_exp(-mechanism->constants[DT] / fast);
  row[SYN_PEAK_FACTOR] = 1 / (pt_real_exp(-peak / slow) - pt_real_exp(-peak / fast));
  return PT_OK;
}

#define POINT .is_point = true, .ignores_voltage = true
#define SYNAPSE POINT, .takes_events = true, .is_additive = true, .cost = 2

static const pt_mechanism MECHANISMS[BUILTINS] = {
    [BUILTIN_HH] = {"hh", .cost = 16, .columns = HH_COLUMNS, HH, .initialise = start_hh},
    [BUILTIN_EXPSYN] = {"ExpSyn", SYNAPSE, .columns = SYN_B + 1, EXPSYN,
                        .initialise = start_expsyn},
    [BUILTIN_EXP2SYN] = {"Exp2Syn", SYNAPSE, .columns = SYN_COLUMNS, EXP2SYN,
                         .initialise = start_exp2syn},
    [BUILTIN_CLAMP] = {PT_CLAMP, POINT, .takes_events = true, .columns = CLAMP_COLUMNS, NAMELESS},
    [BUILTIN_GAP] = {PT_GAP, POINT, .columns = PT_GAP_COLUMNS, NAMELESS},
    [BUILTIN_ION] = {PT_ION, .columns = PT_ION_COLUMNS, NAMELESS, .ignores_voltage = true}};

pt_status pt_builtin_find(pt_arena *arena, const char *name, const pt_conditions *conditions,
                          pt_vector_unit unit, const pt_mechanism **out) {
  static const pt_builtin_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_builtin_kernel_table);
  int k = 0;
  *out = NULL;
  while (k < BUILTINS && strcmp(MECHANISMS[k].name, name) != 0) k++;
  if (k == BUILTINS) return PT_OK;

  pt_mechanism *mechanism;
  double *constants;
  PT_PASS(PT_TAKE(arena, mechanism, 1));
  PT_PASS(PT_TAKE(arena, constants, CONSTANTS));
  constants[RATE_STEP] = -conditions->dt * pt_real_pow(3, (conditions->celsius - 6.3) / 10);
  constants[DT] = conditions->dt;
  *mechanism = MECHANISMS[k];
  mechanism->constants = constants;
  mechanism->constant_count = CONSTANTS;
  mechanism->host = ON_HOST[unit]->of[k];
  mechanism->device = pt_builtin_kernel_table_device.of[k];
  *out = mechanism;
  return PT_OK;
}
