#include "neuro/engine/kernels.h"

/* Whether a vector's worth of instances from `i` on have their nodes side by side. */
PT_INLINE bool is_run(pt_instances instances, const int32_t *nodes, int64_t i) {
  return i + PT_WIDTH <= instances.count && nodes[i + PT_WIDTH - 1] == nodes[i] + PT_WIDTH - 1;
}

static void read_voltages(pt_instances instances, const int32_t *nodes, bool are_distinct,
                          const double *v) {
  for (int64_t i = 0; i < instances.count; i += PT_WIDTH)
    pt_put(instances, PT_VOLTAGE, i,
           are_distinct && is_run(instances, nodes, i) ? pt_load(v + nodes[i])
                                                       : pt_gather32(v, nodes + i));
}

static void add_currents(pt_instances instances, const int32_t *nodes, bool are_distinct,
                         pt_cable_system system) {
  for (int64_t i = 0; i < instances.count; i += PT_WIDTH) {
    if (are_distinct && is_run(instances, nodes, i)) {
      double *load = system.load + nodes[i], *source = system.source + nodes[i];
      pt_store(load, pt_load(load) + pt_get(instances, PT_CONDUCTANCE, i));
      pt_store(source, pt_load(source) + pt_get(instances, PT_DRIVE, i));
    } else {
      for (int64_t k = i; k < i + PT_WIDTH && k < instances.count; k++)
        pt_add_current(instances, k, nodes[k], system);
    }
  }
}

const pt_engine_kernels PT_PER_UNIT(pt_engine_host_kernels) = {read_voltages, add_currents};
