/* What a mechanism's kernels see. They work instance by instance on columns of doubles, and know
 * nothing of cells: the engine brings them their voltages and ions, and adds up their currents.
 *
 * A file of such kernels is compiled for a vector unit, or without one for the devices. Code that
 * is generated from NMODL includes this header too. */
#pragma once

#include <partita/kernel.h>

#include "device/real.h"

/* Every mechanism's first columns. The current into the node is DRIVE - CONDUCTANCE * v. */
enum {
  PT_VOLTAGE,     /* mV; set by the engine */
  PT_SCALE,       /* turns the mechanism's currents into nA: area / 100 um2, or 1 at a point */
  PT_CONDUCTANCE, /* uS; set by `currents` */
  PT_DRIVE,       /* nA; likewise */
  PT_OWN_COLUMNS
};

typedef struct {
  double *columns;         /* column c of instance i is columns[c * stride + i] */
  int64_t count, stride;   /* copies of the last one fill the stride: whole vectors of any unit */
  const double *constants; /* the mechanism's */
} pt_instances;

typedef struct {
  double time, weight;
  int64_t instance;
} pt_event;

/* Any may be NULL. `currents` is given the middle of the step, and `advance` its end. The events of
 * one instance stand side by side, and must be taken in their order. */
typedef struct {
  void (*currents)(const pt_exec *exec, pt_instances instances, double t);
  void (*advance)(const pt_exec *exec, pt_instances instances, double t);
  void (*receive)(const pt_exec *exec, pt_instances instances, const pt_event *events,
                  int64_t count);
} pt_mechanism_kernels;

/* NOLINTBEGIN(bugprone-macro-parentheses): the index arguments are names to declare. */

/* PT_EACH_INSTANCE runs its body for instance `i`, and on a vector unit for the next lanes too. */
#if PT_REAL_LANES > 1
#define PT_EACH_STRIDE(exec, i, n, step, ...)                                                      \
  (void)(exec);                                                                                    \
  for (int64_t i = 0; i < (n); i += (step)) {                                                      \
    __VA_ARGS__                                                                                    \
  }
#else
#define PT_EACH_STRIDE(exec, i, n, step, ...) PT_FOR(exec, i, n, __VA_ARGS__);
#endif
#define PT_EACH_INSTANCE(exec, i, instances, ...)                                                  \
  PT_EACH_STRIDE(exec, i, (instances).count, PT_REAL_LANES, __VA_ARGS__)

/* Runs the body for each pt_event `event`. That of an instance's first event takes the others too.
 */
#define PT_EACH_EVENT(exec, event, events, count, ...)                                             \
  PT_EACH_STRIDE(exec, pt_first_, count, 1, {                                                      \
    if (pt_first_ > 0 && (events)[pt_first_ - 1].instance == (events)[pt_first_].instance)         \
      continue;                                                                                    \
    for (int64_t pt_k_ = pt_first_;                                                                \
         pt_k_ < (count) && (events)[pt_k_].instance == (events)[pt_first_].instance; pt_k_++) {   \
      const pt_event event = (events)[pt_k_];                                                      \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  })

/* NOLINTEND(bugprone-macro-parentheses) */

PT_INLINE double *pt_entry(pt_instances instances, int column, int64_t i) {
  return instances.columns + column * instances.stride + i;
}
PT_INLINE pt_real pt_get(pt_instances instances, int column, int64_t i) {
  return pt_real_load(pt_entry(instances, column, i));
}
PT_INLINE void pt_put(pt_instances instances, int column, int64_t i, pt_real value) {
  pt_real_store(pt_entry(instances, column, i), value);
}
