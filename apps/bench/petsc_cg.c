/* The peer: times PETSc's KSPCG with Jacobi on b = A 1, from x = 0.
 *
 *   petsc_cg -f MATRIX.petsc -iterations N -format aij|sbaij|baij|sell [-block B]
 *
 * Prints the seconds per iteration of a second, warm solve, and its true relative residual.
 *
 *   petsc_cg -f MATRIX.petsc -format ... -solve [PETSc's options]
 *
 * Prints the seconds for set-up and one solve to 1e-8, the true residual and the iterations. */
#include <petscksp.h>
#include <string.h>

/* NOLINTBEGIN(readability-function-cognitive-complexity): PetscCall is a branch. */

static PetscErrorCode load_matrix(Mat *matrix) {
  char path[PETSC_MAX_PATH_LEN] = "", format[16] = MATAIJ;
  PetscInt block = 1;
  PetscViewer viewer;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-f", path, sizeof path, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-format", format, sizeof format, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-block", &block, NULL));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, matrix));
  /* The block formats are loaded as such, since converting to them can take quadratic time. */
  const PetscBool is_sell = (PetscBool)(strcmp(format, MATSELL) == 0);
  PetscCall(MatSetType(*matrix, is_sell ? MATAIJ : format));
  PetscCall(MatSetBlockSize(*matrix, block));
  PetscCall(MatLoad(*matrix, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(MatSetOption(*matrix, MAT_SYMMETRIC, PETSC_TRUE));
  if (is_sell) PetscCall(MatConvert(*matrix, format, MAT_INPLACE_MATRIX, matrix));
  return 0;
}

static PetscErrorCode create_solver(Mat matrix, KSP *ksp) {
  PC pc;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOperators(*ksp, matrix, matrix));
  PetscCall(KSPSetType(*ksp, KSPCG));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(*ksp, 1e-8, 0, PETSC_MAX_REAL, 100000));
  PetscCall(KSPSetFromOptions(*ksp));
  return 0;
}

static PetscErrorCode warm_up(KSP ksp, Vec b, Vec x, PetscInt iterations) {
  PetscCall(KSPSetTolerances(ksp, 0, 0, PETSC_MAX_REAL, 3));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPSetTolerances(ksp, 0, 0, PETSC_MAX_REAL, iterations));
  return 0;
}

int main(int argc, char **argv) {
  PetscInt iterations = 100;
  PetscBool solves = PETSC_FALSE;
  Mat matrix;
  KSP ksp;
  Vec x, b, r;
  PetscReal b_norm, r_norm;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-iterations", &iterations, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-solve", &solves, NULL));
  PetscCall(load_matrix(&matrix));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(matrix, x, b));

  PetscCall(create_solver(matrix, &ksp));
  if (!solves) PetscCall(warm_up(ksp, b, x, iterations));
  PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
  const double started = MPI_Wtime();
  PetscCall(KSPSolve(ksp, b, x));
  const double seconds = MPI_Wtime() - started;

  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(MatMult(matrix, x, r));
  PetscCall(VecAYPX(r, -1, b));
  PetscCall(VecNorm(b, NORM_2, &b_norm));
  PetscCall(VecNorm(r, NORM_2, &r_norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%.6e %.6e %d\n",
                        solves ? seconds : seconds / (double)iterations, r_norm / b_norm,
                        (int)iterations));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&r));
  PetscCall(MatDestroy(&matrix));
  PetscCall(PetscFinalize());
  return 0;
}

/* NOLINTEND(readability-function-cognitive-complexity) */
