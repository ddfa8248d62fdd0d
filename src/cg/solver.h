/* The inside of a solver.
 *
 * It works on A / 2^diagonal.middle and on b scaled likewise, which changes no digit and keeps
 * squares within range. Rows are cut over parts at block edges; vectors are shifted from the
 * caller's cut on the way in, and back on the way out. */
#pragma once

#include "cg/check.h"
#include "cg/kernels.h"
#include "cg/storage.h"
#include "comm/digest.h"
#include "comm/sum.h"

typedef enum { PT_CG_X, PT_CG_R, PT_CG_P, PT_CG_W, PT_CG_B, PT_CG_VECTORS } pt_cg_vector;

typedef struct {
  pt_place place;
  pt_buffer buffers[PT_CG_VECTORS];
  double *vectors[PT_CG_VECTORS]; /* at the part's first row */
} pt_cg_part;

typedef enum {
  PT_CG_DIRECTION,
  PT_CG_INTERIOR,
  PT_CG_BOUNDARY,
  PT_CG_UPDATE,
  PT_CG_RESIDUAL,
  PT_CG_STAGES
} pt_cg_stage;

struct pt_cg {
  pt_context *ctx;
  pt_cg_options options;
  pt_layout given, layout; /* the caller's cut, and the solver's */
  uint64_t pattern;        /* a hash of this rank's given columns */
  pt_cg_diagonal_range diagonal;

  /* One of each for every local part. */
  pt_cg_part *parts;
  pt_cg_storage *storage;
  pt_ghosts *ghosts;
  double **directions; /* p */

  pt_halo *halo;
  pt_sums *sums;
  double *transit; /* this rank's rows of a vector that is entering or leaving */
  const pt_cg_kernels *kernels;
  pt_timer *timers[PT_CG_STAGES];
  pt_work work[PT_CG_STAGES];

  pt_cg_info info;
  char digest[PT_DIGEST_TEXT_SIZE];
};
