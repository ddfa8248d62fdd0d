/* -ksp_type partita: which solver takes a solve, and the KSP's other operations. */
#include "ksp.h"

static const char DATA[] = "partita_data";

static PetscErrorCode data_of(KSP ksp, ksp_data **data) {
  PetscContainer container;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)ksp, DATA, (PetscObject *)&container));
  PetscCall(PetscContainerGetPointer(container, (void **)data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode find_obstacle(KSP ksp, const char **obstacle) {
  PetscBool scales = PETSC_FALSE;
  PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 24, 0) /* 3.26 no longer has it */
  PetscCall(PCGetDiagonalScale(ksp->pc, &scales));
#endif
  *obstacle = ksp->transpose_solve ? "the solve is with the transpose"
              : ksp->calc_sings    ? "eigenvalues were asked for"
              : scales             ? "the PC scales the system"
                                   : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PC of partita's that was built from this very matrix has all that the iteration needs. */
static PetscErrorCode choose_solver(KSP ksp, ksp_data *data, const mirror **used) {
  Mat matrix;
  PetscBool is_current = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PCGetOperators(ksp->pc, &matrix, NULL));
  PetscCall(PCSetUp(ksp->pc)); /* after new values, PETSc leaves that to the first PCApply */
  PetscCall(mirror_of_pc(ksp->pc, used));
  if (*used && (*used)->cg) PetscCall(mirror_is_current(*used, matrix, &is_current));
  if (is_current) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(mirror_follow(&data->own, matrix, PT_CG_OPTIONS(PT_CG_PC_JACOBI)));
  *used = &data->own;
  if (!data->own.cg) data->handed_over = data->own.refusal;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode solve(KSP ksp) {
  ksp_data *data;
  const mirror *used = NULL;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  PetscCall(find_obstacle(ksp, &data->handed_over));
  if (!data->handed_over) PetscCall(choose_solver(ksp, data, &used));
  const PetscErrorCode error = data->handed_over
                                   ? data->inherited.solve(ksp)
                                   : iterate(ksp, data, used->cg, (PetscBool)(used != &data->own));
  data->running = NULL;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For monitors and convergence tests: during a solve, x is in partita. */
static PetscErrorCode build_solution(KSP ksp, Vec given, Vec *built) {
  ksp_data *data;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  if (data->running) PetscCall(fetch_solution(ksp, data->running));
  PetscCall(data->inherited.buildsolution(ksp, given, built));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode build_residual(KSP ksp, Vec work, Vec given, Vec *built) {
  ksp_data *data;
  PetscScalar *r;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  if (!data->running) {
    PetscCall((data->handed_over ? data->inherited.buildresidual
                                 : KSPBuildResidualDefault)(ksp, work, given, built));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VecGetArrayWrite(given, &r));
  PetscCall(check_status(ksp, pt_cg_present(data->running, NULL, r)));
  PetscCall(VecRestoreArrayWrite(given, &r));
  *built = given;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject) {
  ksp_data *data;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  PetscOptionsHeadBegin(PetscOptionsObject, "partita's conjugate gradients");
  PetscCall(PetscOptionsBool("-ksp_partita_pipelined",
                             "One global sum in an iteration, beside the product", NULL,
                             data->is_pipelined, &data->is_pipelined, NULL));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer) {
  ksp_data *data;
  PetscBool is_text;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text) PetscFunctionReturn(PETSC_SUCCESS);
  if (data->handed_over) {
    PetscCall(PetscViewerASCIIPrintf(viewer, "  handed to PETSc's cg: %s\n", data->handed_over));
  } else if (data->has_run) {
    PetscCall(PetscViewerASCIIPrintf(viewer, "  %s CG, with the PC applied %s\n",
                                     data->is_pipelined ? "pipelined" : "classical",
                                     data->is_pc_inside ? "inside partita" : "through PETSc"));
    PetscCall(mirror_view(&data->own, viewer));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reset(KSP ksp) {
  ksp_data *data;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  mirror_destroy(&data->own);
  data->handed_over = NULL, data->running = NULL, data->has_run = PETSC_FALSE;
  if (data->inherited.reset) PetscCall(data->inherited.reset(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode destroy(KSP ksp) {
  ksp_data *data;
  PetscFunctionBegin;
  PetscCall(data_of(ksp, &data));
  mirror_destroy(&data->own);
  PetscCall(data->inherited.destroy(ksp));
  PetscCall(PetscObjectCompose((PetscObject)ksp, DATA, NULL));
  PetscCall(PetscFree(data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode create_ksp(KSP ksp) {
  PetscErrorCode (*create_cg)(KSP);
  PetscContainer container;
  ksp_data *data;
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(KSPList, KSPCG, &create_cg));
  PetscCall(create_cg(ksp));
  /* cg's variants must not seem to be on offer. */
  static const char *const WITHDRAWN[] = {"KSPCGUseSingleReduction_C", "KSPCGSetRadius_C",
                                          "KSPCGSetObjectiveTarget_C", "KSPCGGetObjFcn_C"};
  for (size_t k = 0; k < sizeof WITHDRAWN / sizeof *WITHDRAWN; k++)
    PetscCall(PetscObjectComposeFunction((PetscObject)ksp, WITHDRAWN[k], NULL));

  PetscCall(PetscNew(&data));
  PetscCall(PetscContainerCreate(PetscObjectComm((PetscObject)ksp), &container));
  PetscCall(PetscContainerSetPointer(container, data));
  PetscCall(PetscObjectCompose((PetscObject)ksp, DATA, (PetscObject)container));
  PetscCall(PetscContainerDestroy(&container));
  data->inherited = *ksp->ops;
  ksp->ops->solve = solve;
  ksp->ops->buildsolution = build_solution;
  ksp->ops->buildresidual = build_residual;
  ksp->ops->setfromoptions = set_from_options;
  ksp->ops->view = view;
  ksp->ops->reset = reset;
  ksp->ops->destroy = destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
