/* The mechanisms that need no file: NEURON's hh, ExpSyn and Exp2Syn, and the engine's own. */
#pragma once

#include "base/arena.h"
#include "device/vector_unit.h"
#include "neuro/mechanisms/mechanism.h"

/* A clamp's current is the weight of its last event. A gap junction's end pulls its node towards
 * the voltage of the other. An ion holds its quantities, and follows Nernst's equation if told to.
 */
#define PT_CLAMP "current clamp"
#define PT_GAP "gap junction"
#define PT_ION "ion"

enum { PT_GAP_CONDUCTANCE = PT_OWN_COLUMNS, PT_GAP_PARTNER, PT_GAP_COLUMNS };

/* After the quantities: RT/zF in mV, or 0 to leave the reversal potential alone. */
enum { PT_ION_SLOPE = PT_OWN_COLUMNS + PT_ION_QUANTITIES, PT_ION_COLUMNS };

/* Local. `*out` is NULL if there is none of that name. */
pt_status pt_builtin_find(pt_arena *arena, const char *name, const pt_conditions *conditions,
                          pt_vector_unit unit, const pt_mechanism **out);

/* As NEURON has it, also where a concentration is not positive. */
PT_INLINE pt_real pt_nernst(pt_real slope, pt_real inside, pt_real outside) {
  return pt_select(
      inside <= 0, pt_real_of(1e6),
      pt_select(outside <= 0, pt_real_of(-1e6), slope * pt_real_log(outside / inside)));
}
