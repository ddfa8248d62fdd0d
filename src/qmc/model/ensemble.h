/* Walkers on the host: between two sections, in a file, or on their way to another part. */
#pragma once

#include "base/integers.h"
#include "base/memory.h"

/* What the host knows of each walker. Its id chooses its random numbers. */
typedef struct {
  uint64_t id;
  double weight, energy;
} qmc_member;

typedef struct {
  qmc_member member;
  int64_t part;     /* to which it is going */
  double numbers[]; /* the first of its state: all x, all y, all z and so on */
} qmc_parcel;

static inline size_t qmc_parcel_size(int64_t numbers) {
  return sizeof(qmc_parcel) + (size_t)numbers * sizeof(double);
}

static inline qmc_parcel *qmc_parcel_at(void *parcels, int64_t numbers, int64_t k) {
  return (qmc_parcel *)((char *)parcels + (size_t)k * qmc_parcel_size(numbers));
}

/* Positions and weights, in an order that does not depend on the ranks. Starts as {3 electrons}. */
typedef struct {
  int64_t numbers;
  int64_t first, total; /* the place of this rank's among all */
  pt_list parcels;
} qmc_ensemble;

static inline qmc_parcel *qmc_ensemble_at(const qmc_ensemble *ensemble, int64_t k) {
  return qmc_parcel_at(ensemble->parcels.items, ensemble->numbers, k);
}

/* Local. Makes it this rank's even share of `total` walkers, which are not yet set. */
static inline pt_status qmc_ensemble_resize(qmc_ensemble *ensemble, int64_t total, int rank,
                                            int ranks) {
  ensemble->total = total, ensemble->first = pt_share_start(total, rank, ranks);
  ensemble->parcels.count = 0;
  return pt_list_extend(&ensemble->parcels,
                        pt_share_start(total, rank + 1, ranks) - ensemble->first,
                        qmc_parcel_size(ensemble->numbers))
             ? PT_OK
             : PT_ERR_MEMORY;
}
