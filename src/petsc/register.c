#include "plugin.h"

/* PETSc finds this by the library's file name. */
PT_API PetscErrorCode PetscDLLibraryRegister_partita_petsc(void);

PetscErrorCode PetscDLLibraryRegister_partita_petsc(void) {
  PetscFunctionBegin;
  PetscCall(KSPRegister(PARTITA_TYPE, create_ksp));
  PetscCall(PCRegister(PARTITA_TYPE, create_pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}
