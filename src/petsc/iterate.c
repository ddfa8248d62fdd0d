/* A solve in partita, under the KSP's monitors and its test for convergence. */
#include <petsc/private/matimpl.h>

#include "ksp.h"

typedef struct {
  KSP ksp;
  PetscErrorCode error;
} detour;

static PetscErrorCode apply_pc(KSP ksp, const double *r, double *z) {
  Vec from = ksp->work[0], to = ksp->work[1];
  PetscInt rows;
  PetscScalar *in;
  const PetscScalar *out;
  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(from, &rows));
  PetscCall(VecGetArrayWrite(from, &in));
  PetscCall(PetscMemcpy(in, r, (size_t)rows * sizeof *r));
  PetscCall(VecRestoreArrayWrite(from, &in));
  PetscCall(KSP_PCApply(ksp, from, to));
  PetscCall(VecGetArrayRead(to, &out));
  PetscCall(PetscMemcpy(z, out, (size_t)rows * sizeof *z));
  PetscCall(VecRestoreArrayRead(to, &out));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int call_petsc(void *user, const double *r, double *z) {
  detour *through = user;
  through->error = apply_pc(through->ksp, r, z);
  return through->error != PETSC_SUCCESS;
}

/* PETSc's own set-up gives the diagonal, so all kinds of its Jacobi work, from either matrix. */
static PetscErrorCode find_diagonal(KSP ksp, Vec *diagonal) {
  PetscBool is_diagonal;
  PetscFunctionBegin;
  *diagonal = NULL;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &is_diagonal, PCNONE, PCJACOBI, ""));
  if (!is_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecSet(ksp->work[0], 1));
  PetscCall(PCApply(ksp->pc, ksp->work[0], *diagonal = ksp->work[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode start(KSP ksp, ksp_data *data, PetscBool has_own_pc, detour *through,
                            pt_status *status, double *norm) {
  pt_cg_start_options options =
      PT_CG_START_OPTIONS(.norm = ksp->normtype == KSP_NORM_PRECONDITIONED
                                      ? PT_CG_NORM_PRECONDITIONED
                                  : ksp->normtype == KSP_NORM_UNPRECONDITIONED ? PT_CG_NORM_RESIDUAL
                                                                               : PT_CG_NORM_NATURAL,
                          .method = data->is_pipelined ? PT_CG_PIPELINED : PT_CG_CLASSICAL,
                          .use_guess = !ksp->guess_zero);
  Mat matrix;
  MatNullSpace space;
  Vec diagonal = NULL;
  double *null_vectors;
  const PetscScalar *b, *x;
  PetscFunctionBegin;
  PetscCall(PCGetOperators(ksp->pc, &matrix, NULL));
  PetscCall(MatGetNullSpace(matrix, &space));
  const PetscBool has_function = (PetscBool)(space && space->remove);
  if (!has_function) PetscCall(find_diagonal(ksp, &diagonal));
  data->is_pc_inside = (PetscBool)(diagonal || (has_own_pc && !has_function));
  if (!data->is_pc_inside) options.precondition = call_petsc, options.user = through;
  PetscCall(copy_null_space(matrix, data->is_pc_inside ? space : NULL, &options.null_count,
                            &null_vectors));
  options.null_vectors = null_vectors;

  if (diagonal) PetscCall(VecGetArrayRead(diagonal, &options.diagonal));
  PetscCall(VecGetArrayRead(ksp->vec_rhs, &b));
  PetscCall(VecGetArrayRead(ksp->vec_sol, &x));
  *status = pt_cg_start(data->running, b, x, &options, norm);
  PetscCall(VecRestoreArrayRead(ksp->vec_sol, &x));
  PetscCall(VecRestoreArrayRead(ksp->vec_rhs, &b));
  if (diagonal) PetscCall(VecRestoreArrayRead(diagonal, &options.diagonal));
  PetscCall(PetscFree(null_vectors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode fetch_solution(KSP ksp, pt_cg *cg) {
  PetscScalar *x;
  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(ksp->vec_sol, &x));
  PetscCall(check_status(ksp, pt_cg_present(cg, x, NULL)));
  PetscCall(VecRestoreArrayWrite(ksp->vec_sol, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode test(KSP ksp, double norm) {
  PetscFunctionBegin;
  const PetscBool is_skipped =
      (PetscBool)(ksp->normtype != KSP_NORM_NATURAL && ksp->its > 0 && ksp->its < ksp->chknorm);
  ksp->rnorm = ksp->normtype == KSP_NORM_NONE || is_skipped ? 0 : norm;
  PetscCall(KSPLogResidualHistory(ksp, ksp->rnorm));
  PetscCall(KSPMonitor(ksp, ksp->its, ksp->rnorm));
  PetscCall(ksp->converged(ksp, ksp->its, ksp->rnorm, &ksp->reason, ksp->cnvP));
  if (!ksp->reason && ksp->its >= ksp->max_it) ksp->reason = KSP_DIVERGED_ITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own check tells a PC that failed from other values that are not finite. */
static PetscErrorCode blame_non_finite(KSP ksp) {
  PetscFunctionBegin;
  KSPCheckNorm(ksp, (PetscReal)NAN);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_reason(KSP ksp, pt_status status) {
  PetscFunctionBegin;
  if (status == PT_ERR_STAGNATION) ksp->reason = KSP_CONVERGED_ATOL;
  else if (status == PT_ERR_INDEFINITE) ksp->reason = KSP_DIVERGED_INDEFINITE_MAT;
  else if (status == PT_ERR_PRECONDITIONER) ksp->reason = KSP_DIVERGED_INDEFINITE_PC;
  else if (status == PT_ERR_NOT_FINITE) PetscCall(blame_non_finite(ksp));
  else PetscCall(check_status(ksp, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode iterate(KSP ksp, ksp_data *data, pt_cg *cg, PetscBool has_own_pc) {
  detour through = {ksp, PETSC_SUCCESS};
  pt_status status = PT_OK;
  double norm = 0;
  PetscFunctionBegin;
  ksp->its = 0;
  data->running = cg, data->has_run = PETSC_TRUE;
  PetscCall(start(ksp, data, has_own_pc, &through, &status, &norm));
  while (status == PT_OK) {
    PetscCall(test(ksp, norm));
    if (ksp->reason) break;
    ksp->its++;
    status = pt_cg_step(cg, &norm);
  }
  PetscCall(through.error);
  if (ksp->its > 0) PetscCall(fetch_solution(ksp, cg));
  PetscCall(set_reason(ksp, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}
