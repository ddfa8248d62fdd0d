/* An ordinary PETSc program, which knows nothing of partita: diffusion on a square, in the
 * variations that -case names. After each solve it prints its reason, iterations and |x|. */
#include <petscksp.h>
#include <string.h>

/* NOLINTBEGIN(readability-function-cognitive-complexity): PetscCall is a branch. */

enum { SIDE = 40, ROWS = SIDE * SIDE };

static char chosen[64];

static PetscBool is_case(const char *name) { return (PetscBool)(strstr(chosen, name) != NULL); }

static PetscErrorCode fill(Mat a, double scale, double shift, PetscInt reach) {
  PetscInt begin, end;
  PetscCall(MatGetOwnershipRange(a, &begin, &end));
  for (PetscInt row = begin; row < end; row++) {
    const PetscInt others[] = {row - SIDE, row - reach, row + reach, row + SIDE};
    double diagonal = shift;
    for (int k = 0; k < 4; k++) {
      if (others[k] < 0 || others[k] >= ROWS) continue;
      const double coupling = 1 + (double)((row + others[k]) % 7);
      PetscCall(MatSetValue(a, row, others[k], -scale * coupling, INSERT_VALUES));
      diagonal += coupling;
    }
    if (is_case("infinite") && row == ROWS - 1) diagonal = INFINITY;
    PetscCall(MatSetValue(a, row, row, scale * diagonal, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  return 0;
}

static PetscErrorCode create(double shift, PetscInt reach, Mat *a) {
  PetscMPIInt rank;
  PetscBool is_symmetric;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  const PetscInt own = !is_case("lopsided") ? PETSC_DECIDE : rank == 0 ? ROWS : 0;
  PetscCall(MatCreate(PETSC_COMM_WORLD, a));
  PetscCall(MatSetSizes(*a, own, own, ROWS, ROWS));
  PetscCall(MatSetFromOptions(*a));
  PetscCall(MatSetUp(*a));
  PetscCall(
      PetscObjectTypeCompareAny((PetscObject)*a, &is_symmetric, MATSEQSBAIJ, MATMPISBAIJ, ""));
  if (is_symmetric) PetscCall(MatSetOption(*a, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  PetscCall(fill(*a, is_case("negative") ? -1 : is_case("tiny") ? 3e-40 : 1, shift, reach));
  return 0;
}

static PetscErrorCode multiply(Mat shell, Vec x, Vec y) {
  Mat a;
  PetscCall(MatShellGetContext(shell, (void *)&a));
  return MatMult(a, x, y);
}

static PetscErrorCode remove_mean(MatNullSpace space, Vec v, void *user) {
  PetscScalar sum;
  (void)space, (void)user;
  PetscCall(VecSum(v, &sum));
  return VecShift(v, -sum / ROWS);
}

static PetscErrorCode set_null_space(Mat a) {
  MatNullSpace space;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, (PetscBool)!is_case("function"), 0, NULL, &space));
  if (is_case("function")) PetscCall(MatNullSpaceSetFunction(space, remove_mean, NULL));
  PetscCall(MatSetNullSpace(a, space));
  PetscCall(MatSetTransposeNullSpace(a, space));
  if (is_case("near")) PetscCall(MatSetNearNullSpace(a, space));
  return MatNullSpaceDestroy(&space);
}

static PetscErrorCode solve(KSP ksp, Vec b, Vec x) {
  KSPConvergedReason reason;
  PetscInt iterations;
  PetscReal norm;
  PetscCall((is_case("transpose") ? KSPSolveTranspose : KSPSolve)(ksp, b, x));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecNorm(x, NORM_2, &norm));
  return PetscPrintf(PETSC_COMM_WORLD, "solved %s %d %.17g\n", KSPConvergedReasons[reason],
                     (int)iterations, (double)norm);
}

/* With another b, other values, and another pattern. */
static PetscErrorCode solve_again(KSP ksp, Mat a, Vec b, Vec x) {
  PetscCall(VecShift(b, 1));
  PetscCall(solve(ksp, b, x));
  PetscCall(fill(a, 3, 0.5, 1));
  PetscCall(solve(ksp, b, x));
  PetscCall(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(fill(a, 3, 15, 2));
  return solve(ksp, b, x);
}

int main(int argc, char **argv) {
  Mat a, shell = NULL, other = NULL;
  Vec b, x;
  KSP ksp;
  PetscInt begin, end;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-case", chosen, sizeof chosen, NULL));
  PetscCall(create(is_case("singular") ? 0 : is_case("indefinite") ? -3 : 0.01, 1, &a));
  if (is_case("singular")) PetscCall(set_null_space(a));
  if (is_case("other")) PetscCall(create(2, 1, &other));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecGetOwnershipRange(b, &begin, &end));
  for (PetscInt row = begin; row < end && !is_case("zero"); row++)
    PetscCall(VecSetValue(b, row, is_case("nan") ? NAN : 5.5 + sin(row * row), INSERT_VALUES));
  PetscCall(VecAssemblyBegin(b));
  PetscCall(VecAssemblyEnd(b));
  PetscCall(VecSet(x, 7));
  if (is_case("shell")) {
    PetscCall(MatCreateShell(PETSC_COMM_WORLD, end - begin, end - begin, ROWS, ROWS, a, &shell));
    PetscCall(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply));
  }

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, shell ? shell : a, other ? other : a));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(solve(ksp, b, x));
  if (is_case("again")) PetscCall(solve_again(ksp, a, b, x));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&shell));
  PetscCall(MatDestroy(&other));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}

/* NOLINTEND(readability-function-cognitive-complexity) */
