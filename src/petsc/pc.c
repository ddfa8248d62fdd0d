/* -pc_type partita: the multigrid or Chebyshev's polynomial, under any solver. */
#include <petsc/private/pcimpl.h>

#include "plugin.h"

typedef struct {
  pt_cg_options options;
  mirror mirror;
} pc_data;

PetscErrorCode mirror_of_pc(PC pc, const mirror **m) {
  PetscBool is_partita;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PARTITA_TYPE, &is_partita));
  *m = is_partita ? &((const pc_data *)pc->data)->mirror : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_up(PC pc) {
  pc_data *data = pc->data;
  PetscFunctionBegin;
  PetscCall(mirror_follow(&data->mirror, pc->pmat, data->options));
  /* A time stepper may try again after a Jacobian that overflowed. */
  PetscReal norm = 0;
  PetscBool has_norm;
  PetscCall(MatHasOperation(pc->pmat, MATOP_NORM, &has_norm));
  if (!data->mirror.cg && has_norm) PetscCall(MatNorm(pc->pmat, NORM_FROBENIUS, &norm));
  PetscCheck(data->mirror.cg || !isfinite(norm), PetscObjectComm((PetscObject)pc), PETSC_ERR_SUP,
             "-pc_type partita: %s", data->mirror.refusal);
  pc->failedreason = data->mirror.cg ? PC_NOERROR : PC_SETUP_ERROR;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A result that is not finite is for the solver to find, as with PETSc's own preconditioners. */
static PetscErrorCode apply(PC pc, Vec r, Vec z) {
  const pc_data *data = pc->data;
  const PetscScalar *from;
  PetscScalar *to;
  PetscFunctionBegin;
  if (!data->mirror.cg) {
    PetscCall(VecCopy(r, z));
    PetscCall(VecScale(z, INFINITY));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VecGetArrayRead(r, &from));
  PetscCall(VecGetArrayWrite(z, &to));
  const pt_status status = pt_cg_precondition(data->mirror.cg, from, to);
  PetscCall(VecRestoreArrayWrite(z, &to));
  PetscCall(VecRestoreArrayRead(r, &from));
  if (status != PT_ERR_NOT_FINITE) PetscCall(check_status(pc, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject) {
  static const char *const KINDS[] = {"amg", "chebyshev"};
  pt_cg_options *options = &((pc_data *)pc->data)->options;
  PetscInt kind = options->preconditioner != PT_CG_PC_AMG, degree = options->degree;
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "partita's preconditioner");
  PetscCall(PetscOptionsEList("-pc_partita_type", "Multigrid, or a polynomial", NULL, KINDS, 2,
                              KINDS[kind], &kind, NULL));
  PetscCall(PetscOptionsInt("-pc_partita_degree",
                            "Of the smoother or the polynomial; 0 is the default", NULL, degree,
                            &degree, NULL));
  PetscOptionsHeadEnd();
  options->preconditioner = kind ? PT_CG_PC_CHEBYSHEV : PT_CG_PC_AMG;
  options->degree = (int32_t)degree;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode view(PC pc, PetscViewer viewer) {
  const pc_data *data = pc->data;
  PetscBool is_text;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text || !data->mirror.cg) PetscFunctionReturn(PETSC_SUCCESS);
  const pt_cg_info *info = pt_cg_describe(data->mirror.cg);
  if (data->options.preconditioner == PT_CG_PC_AMG)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  smoothed aggregation, levels=%d, complexity=%.2f\n",
                                     (int)info->levels, info->complexity));
  else PetscCall(PetscViewerASCIIPrintf(viewer, "  Chebyshev's polynomial\n"));
  PetscCall(mirror_view(&data->mirror, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reset(PC pc) {
  mirror_destroy(&((pc_data *)pc->data)->mirror);
  return PETSC_SUCCESS;
}

static PetscErrorCode destroy(PC pc) {
  PetscFunctionBegin;
  PetscCall(reset(pc));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode create_pc(PC pc) {
  pc_data *data;
  PetscFunctionBegin;
  PetscCall(PetscNew(&data));
  data->options = PT_CG_OPTIONS(.preconditioner = PT_CG_PC_AMG);
  pc->data = data;
  pc->ops->setup = set_up;
  pc->ops->apply = pc->ops->applytranspose = apply;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = view;
  pc->ops->reset = reset;
  pc->ops->destroy = destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
