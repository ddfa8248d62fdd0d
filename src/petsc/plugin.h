/* What the plug-in's files share. It is loaded by PETSc, and calls only partita's public API. */
#pragma once

#include <partita/cg.h>
#include <petscksp.h>

#define PARTITA_TYPE "partita" /* of both the KSP and the PC */

/* A PETSc matrix as a solver of partita's. Starts as {0}. */
typedef struct {
  pt_context *ctx;
  pt_cg *cg;         /* NULL if the matrix was not taken */
  char refusal[200]; /* why not */
  PetscObjectId matrix, near_null;
  PetscObjectState values, pattern;
  pt_cg_options options;
  PetscInt builds, updates;
} mirror;

/* Collective. Makes the solver agree with the matrix, at the least cost. */
PetscErrorCode mirror_follow(mirror *m, Mat matrix, pt_cg_options options);
PetscErrorCode mirror_is_current(const mirror *m, Mat matrix, PetscBool *is_current);
PetscErrorCode mirror_view(const mirror *m, PetscViewer viewer);

/* Collective. Leaves it as {0}. */
void mirror_destroy(mirror *m);

/* A null space's vectors one after the other, its constant first, with norm 1. For PetscFree. */
PetscErrorCode copy_null_space(Mat matrix, MatNullSpace space, int64_t *count, double **vectors);

/* Collective. Turns a failure into PETSc's error. */
PetscErrorCode check_status(void *object, pt_status status);

PetscErrorCode create_ksp(KSP ksp);
PetscErrorCode create_pc(PC pc);

/* The solver inside a PC of partita's type, or NULL for another PC. */
PetscErrorCode mirror_of_pc(PC pc, const mirror **m);

/* PETSc 3.23 made this a handle. */
#if PETSC_VERSION_GE(3, 23, 0)
typedef PetscOptionItems option_items;
#else
typedef PetscOptionItems *option_items;
#endif

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif
