/* Cuts the graph into programs. What is uniform goes to the constants. What is costly and differs
 * between instances, but not in time, goes to columns of its own. */
#pragma once

#include "neuro/nmodl/program.h"

/* Each computes what those before it leave out. */
typedef enum { PT_EACH_STEP, PT_FOR_EACH_INSTANCE, PT_FOR_THE_RUN } pt_frequency;

typedef struct {
  pt_output *items;
  int count;
} pt_outputs;

typedef struct {
  const pt_graph *graph;
  const int *column_of_slot;
  int columns, constant_count;
  pt_outputs hoisted, constants, tables; /* left out so far */
  int *places;                           /* by node: 1 + its target among those, or 0 */
  bool *is_costly;
} pt_schedule;

pt_schedule pt_schedule_begin(const pt_graph *graph, const int *column_of_slot, int columns);

/* For the run, the inputs are the conditions and then a table's knot. */
pt_program pt_schedule_program(pt_schedule *schedule, pt_frequency frequency, pt_outputs outputs);

/* In additions. */
int64_t pt_program_cost(const pt_program *program);
