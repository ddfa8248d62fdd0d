/* What the host tells the kernels of a batch. Pointers to void hold numbers of its precision. */
#pragma once

#include <partita/kernel.h>
#include <partita/qmc_batch.h>

#include "device/vector_unit.h"
#include "qmc/model/cell.h"
#include "qmc/model/cubic.h"

enum { QMC_ROW_GRAIN = 8, QMC_ROW_PIECE = 32 };

static inline int64_t qmc_row_length(int64_t count) {
  return (count + QMC_ROW_GRAIN - 1) / QMC_ROW_GRAIN * QMC_ROW_GRAIN;
}

static inline int64_t qmc_row_start(int64_t i) {
  const int64_t whole = (i - 1) / QMC_ROW_GRAIN, rest = (i - 1) % QMC_ROW_GRAIN;
  return i < 2 ? 0 : (whole + 1) * (whole * QMC_ROW_GRAIN / 2 + rest) * QMC_ROW_GRAIN;
}

typedef struct {
  qmc_cubic spline;
  int32_t first, end, first_partner, end_partner;
  bool partners_are_ions;
} qmc_pairing;

/* One launch, on the walkers of a part. */
typedef struct {
  qmc_cell cell;
  int64_t walkers;
  int32_t electrons, ions;
  void *positions;     /* [walker][3][electron] */
  void *ion_positions; /* [3][ion] */
  void *proposed;      /* [walker][3] */
  void *table, *rows, *work;

  int64_t items;
  const double *in;     /* some numbers for each item, or NULL */
  double *out;          /* likewise */
  int32_t first, count; /* the electrons or rows that it is about */
  int32_t variant;      /* as each kernel says */
  qmc_pairing pairing;
} qmc_launch;

/* The items are walkers, unless a kernel says otherwise. */
typedef enum {
  QMC_SET_POSITIONS,
  QMC_GET_POSITIONS,
  QMC_SET_IONS, /* one item */
  QMC_FILL_TABLE,
  QMC_PROPOSE, /* the variant says whether with the old rows */
  QMC_ACCEPT,  /* the variant is a pt_qmc_update */
  QMC_FOLD,
  QMC_FIND_NEAREST, /* gives index, distance and displacement */
  QMC_TRACE_CURVE,  /* an item is a distance */
  QMC_SUM_PAIRS,
  QMC_PROBE,        /* the variant is the number of outputs: value or change, gradient, Laplacian */
  QMC_PROBE_LISTED, /* an item is a walker, an electron and a point; gives the ratio */
  QMC_DIFFERENTIATE,
  QMC_BATCH_KERNELS
} qmc_batch_kernel;

typedef struct {
  size_t number_size;
  void (*run[QMC_BATCH_KERNELS])(const pt_exec *exec, qmc_launch b);
} qmc_batch_kernels;

PT_DECLARE_PER_UNIT(qmc_batch_kernels, pt_qmc_double_kernels);
PT_DECLARE_PER_UNIT(qmc_batch_kernels, pt_qmc_single_kernels);
extern const qmc_batch_kernels pt_qmc_double_kernels_device, pt_qmc_single_kernels_device;
