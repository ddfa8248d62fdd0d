/* The traffic between a group's columns and the nodes, on the host. */
#pragma once

#include <stdbool.h>

#include "neuro/hines/kernels.h"
#include "neuro/mechanisms/kernels.h"

/* The nodes rise; strictly, if `are_distinct`. */
typedef struct {
  void (*read_voltages)(pt_instances instances, const int32_t *nodes, bool are_distinct,
                        const double *v);
  void (*add_currents)(pt_instances instances, const int32_t *nodes, bool are_distinct,
                       pt_cable_system system);
} pt_engine_kernels;

PT_DECLARE_PER_UNIT(pt_engine_kernels, pt_engine_host_kernels);

static inline void pt_add_current(pt_instances instances, int64_t i, int32_t node,
                                  pt_cable_system system) {
  system.load[node] += *pt_entry(instances, PT_CONDUCTANCE, i);
  system.source[node] += *pt_entry(instances, PT_DRIVE, i);
}
