#pragma once

#include <petsc/private/kspimpl.h>

#include "plugin.h"

/* The KSP is one of PETSc's cg, whose `data` it keeps, with some operations replaced. This hangs on
 * it as a container. */
typedef struct {
  struct _KSPOps inherited;
  PetscBool is_pipelined;
  mirror own;

  /* Of the last solve. */
  const char *handed_over; /* why PETSc's cg ran it; or NULL */
  PetscBool has_run, is_pc_inside;
  pt_cg *running; /* during it */
} ksp_data;

/* Collective. The iteration, with a solver that holds the KSP's matrix. */
PetscErrorCode iterate(KSP ksp, ksp_data *data, pt_cg *cg, PetscBool has_own_pc);

/* Collective. Copies the present x into the KSP's vector. */
PetscErrorCode fetch_solution(KSP ksp, pt_cg *cg);
