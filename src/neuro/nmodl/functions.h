/* The functions that NMODL knows, in terms of the graph's few. */
#pragma once

#include "neuro/nmodl/graph.h"

pt_value pt_power(pt_graph *g, pt_value base, pt_value exponent);

typedef struct {
  const pt_value *values;
  int count;
  pt_value t, dt;
} pt_arguments;

/* Refuses a name that is unknown, and a wrong number of arguments. */
pt_value pt_apply_function(pt_graph *g, const char *name, const pt_arguments *arguments);

/* One value under today's physical constants, and another under NEURON's old ones. */
pt_value pt_by_era(pt_graph *g, double today, double legacy);
