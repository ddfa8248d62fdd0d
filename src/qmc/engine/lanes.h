/* The numbers that the walkers' kernel computes with: one walker in each lane of a vector, or on a
 * device in each thread. No operation mixes lanes, so a walker's bits never depend on its company.
 * Work may be skipped where all lanes would add zero. */
#pragma once

#include "device/real.h"
#include "qmc/engine/plan.h"

typedef double number;
typedef pt_real real;
typedef pt_truth truth;

enum { LANES = PT_REAL_LANES };

#define LANE PT_LANE
#define EACH_LANE PT_EACH_LANE
#define real_of pt_real_of
#define mad pt_real_fma
#define pick pt_select
#define root pt_real_sqrt
#define magnitude pt_real_abs
#define ROUNDER PT_ROUNDER

typedef struct {
  real at[4];
} record;

#if PT_REAL_LANES > 1
enum { TILE = LANES };

typedef struct {
  real v;
} slot;

typedef int32_t indices __attribute__((vector_size(LANES * sizeof(int32_t))));

PT_INLINE indices indices_of(real x) { return __builtin_convertvector(x, indices); }
PT_INLINE real real_of_indices(indices index) { return __builtin_convertvector(index, real); }

PT_INLINE record look_up(const double *records, indices index) {
  const double *at[LANES];
  EACH_LANE(k) at[k] = records + 4 * (size_t)(uint32_t)index[k];
  const pt_records all = pt_load_records(at);
  return (record){{pt_member(&all, 0), pt_member(&all, 1), pt_member(&all, 2), pt_member(&all, 3)}};
}
#else
enum { TILE = QMC_DEVICE_TILE };

typedef struct {
  real v;
  double of_other_threads[TILE - 1];
} slot;

#include "qmc/engine/one_lane.h"
#endif
