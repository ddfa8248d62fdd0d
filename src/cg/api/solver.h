/* The inside of a solver.
 *
 * It works on A / 2^diagonal.middle and on b scaled likewise, which changes no digit and keeps
 * squares within range. Rows are cut over parts at block edges; vectors are shifted from the
 * caller's cut on the way in, and back on the way out. */
#pragma once

#include "cg/model/check.h"
#include "cg/multigrid/multigrid.h"
#include <partita/digest.h>

/* The pipelined method has those after b too; pipelined.c says what they hold. */
typedef enum {
  PT_CG_X,
  PT_CG_R,
  PT_CG_P,
  PT_CG_W,
  PT_CG_B,
  PT_CG_U,
  PT_CG_M,
  PT_CG_N,
  PT_CG_S,
  PT_CG_Q,
  PT_CG_Z,
  PT_CG_VECTORS
} pt_cg_vector_name;

typedef enum {
  PT_CG_DIRECTION,
  PT_CG_INTERIOR,
  PT_CG_BOUNDARY,
  PT_CG_UPDATE,
  PT_CG_RESIDUAL,
  PT_CG_STAGES
} pt_cg_stage;

/* The preconditioner M of the present solve: the first of these that is there, less the null space.
 */
typedef struct {
  pt_cg_callback *callback;
  void *user;
  double *r, *z; /* for the callback, in the caller's cut */
  pt_cg_multigrid *multigrid;
  const pt_cg_vector *factors; /* never NULL, since the update kernel reads it */
  int exponent;                /* the true M is 2^exponent times this one */

  int64_t null_count;
  pt_cg_vector *null_vectors;
  pt_cg_vector given_factors;
  bool has_failed; /* on any rank */
} pt_cg_conditioning;

/* With the vectors, all that the iteration goes on from. */
typedef struct {
  pt_cg_norm norm;
  bool is_pipelined;
  bool has_z;     /* rz is that of the present r */
  double squares; /* r.r, or z.z for the preconditioned norm */
  double rz;
  double old_rz;          /* of the last direction; 0 to begin afresh */
  double beta, curvature; /* of the last direction */
  double lag;             /* by which x has yet to move along p */
  double wu;              /* of the pipelined method, like the next two */
  int64_t drift;          /* iterations since its products were last formed anew */
  double formed_rz;       /* what rz was then */
} pt_cg_recurrence;

enum { PT_CG_HISTORY = 1024 };

struct pt_cg {
  pt_context *ctx;
  pt_cg_options options;
  pt_layout given, layout;             /* the caller's cut, and the solver's */
  uint64_t pattern;                    /* a hash of this rank's given columns */
  uint64_t entries_hash, problem_hash; /* for checkpoints; the first is this rank's share */
  pt_cg_diagonal_range diagonal;
  double *near_null; /* [row][vector] */

  pt_cg_operator matrix;
  pt_cg_multigrid *multigrid; /* for Chebyshev too, as one level */
  pt_cg_vector ones;          /* without a preconditioner */
  pt_cg_vector vectors[PT_CG_VECTORS];
  pt_cg_vector spare[2]; /* for pt_cg_precondition, which may be called during an iteration */
  pt_sums *pipeline_sums;
  double *transit; /* this rank's rows of a vector that is entering or leaving */
  pt_timer *timers[PT_CG_STAGES];
  bool turns_back; /* every other product may run backwards; no bit depends on it */
  pt_work work[PT_CG_STAGES];

  int b_exponent; /* the true b is 2^b_exponent times the scaled one */
  pt_cg_conditioning conditioning;
  pt_cg_recurrence now;
  bool is_stepping; /* since pt_cg_start */

  pt_cg_info info;
  double history[PT_CG_HISTORY];
  char digest[PT_DIGEST_TEXT_SIZE];
};

static inline void pt_cg_forget_result(pt_cg *cg) {
  cg->info.iterations = cg->info.history_count = 0;
  cg->info.history = cg->history, cg->info.history_stride = 1;
  cg->info.relative_residual = cg->info.least_eigenvalue = cg->info.greatest_eigenvalue = NAN;
  cg->info.digest = NULL;
}

/* The solver's own preconditioner, as in pt_cg_conditioning. */

static inline const pt_cg_vector *pt_cg_own_factors(const pt_cg *cg) {
  return cg->options.preconditioner == PT_CG_PC_NONE ? &cg->ones : &cg->matrix.values.factors;
}

static inline int pt_cg_own_exponent(const pt_cg *cg) {
  return cg->options.preconditioner == PT_CG_PC_NONE ? 0 : -cg->diagonal.middle;
}
