/* Solves the systems of a schedule's trees, on the host or on a device. All calls are local. */
#pragma once

#include "device/buffer.h"
#include "neuro/hines/kernels.h"
#include "neuro/hines/schedule.h"

/* Starts as {0}. */
typedef struct {
  pt_place place;
  pt_vector_unit unit;
  pt_ordering ordering;
  int32_t warps;
  pt_buffer parents, first_cycle, first_node;
  pt_list pieces; /* on the host */
} pt_hines;

/* The arrays of a symmetric system, which lie a stride apart. Others have one more. */
enum {
  PT_V,
  PT_LOAD,
  PT_SOURCE,
  PT_DOWN,
  PT_REST_LOAD,
  PT_REST_SOURCE,
  PT_INERTIA,
  PT_CABLE_ARRAYS
};

/* Room for `count` doubles in whole cache lines; an odd number of them, so that arrays which lie
 * this far apart do not compete for the same lines of a cache. */
static inline int64_t pt_stride_for(int64_t count) { return ((count + 7) / 8 | 1) * 8; }

pt_cable_system pt_symmetric_system(double *arrays, int64_t stride);

/* Destroy it after a failure too. */
pt_status pt_hines_create(const pt_schedule *schedule, const pt_place *place, pt_vector_unit unit,
                          pt_hines *hines);
void pt_hines_destroy(pt_hines *hines);

void pt_hines_solve(const pt_hines *hines, pt_cable_system system);

/* Adds the seconds of a trial solve in each ordering to seconds[PT_ORDERING_CELL] and so on. */
pt_status pt_hines_try_orderings(const pt_shape *trees, int64_t count, const pt_place *place,
                                 pt_vector_unit unit, double seconds[PT_ORDERING_WARP + 1]);
