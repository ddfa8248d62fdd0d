#include <petsc/private/petscimpl.h>
#include <stdlib.h>

#include "plugin.h"

PetscErrorCode check_status(void *object, pt_status status) {
  PetscFunctionBegin;
  PetscCheck(status == PT_OK, PetscObjectComm(object),
             status == PT_ERR_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_LIB, "partita: %s",
             pt_error_message());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode copy_null_space(Mat matrix, MatNullSpace space, int64_t *count, double **vectors) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt others = 0, rows, total;
  const Vec *given = NULL;
  PetscFunctionBegin;
  if (space) PetscCall(MatNullSpaceGetVecs(space, &has_constant, &others, &given));
  PetscCall(MatGetLocalSize(matrix, &rows, NULL));
  PetscCall(MatGetSize(matrix, &total, NULL));
  *count = others + (has_constant ? 1 : 0);
  PetscCall(PetscMalloc1((size_t)(*count * rows) + 1, vectors));
  double *next = *vectors;
  for (PetscInt row = 0; has_constant && row < rows; row++) *next++ = 1 / sqrt((double)total);
  for (PetscInt k = 0; k < others; k++, next += rows) {
    const PetscScalar *values;
    PetscCall(VecGetArrayRead(given[k], &values));
    PetscCall(PetscMemcpy(next, values, (size_t)rows * sizeof *values));
    PetscCall(VecRestoreArrayRead(given[k], &values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank's rows with 64-bit global columns. */
typedef struct {
  int64_t *start, *columns;
  double *values;
} rows_copy;

/* One of the two pieces in which PETSc keeps a rank's rows: with own columns, or foreign ones. */
typedef struct {
  Mat matrix;
  PetscInt rows;
  const PetscInt *start, *columns;
  const PetscScalar *values;
} piece;

static PetscErrorCode open_piece(piece *p) {
  PetscBool is_done;
  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(p->matrix, 0, PETSC_FALSE, PETSC_FALSE, &p->rows, &p->start, &p->columns,
                        &is_done));
  PetscCall(MatSeqAIJGetArrayRead(p->matrix, &p->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode close_piece(piece *p) {
  PetscBool is_done;
  PetscFunctionBegin;
  PetscCall(MatSeqAIJRestoreArrayRead(p->matrix, &p->values));
  PetscCall(MatRestoreRowIJ(p->matrix, 0, PETSC_FALSE, PETSC_FALSE, &p->rows, &p->start,
                            &p->columns, &is_done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void merge_pieces(const piece *own, const piece *foreign, const PetscInt *foreign_ids,
                         int64_t first, const rows_copy *to) {
  int64_t at = to->start[0] = 0;
  for (PetscInt row = 0; row < own->rows; row++) {
    PetscInt next = foreign_ids ? foreign->start[row] : 0;
    const PetscInt end = foreign_ids ? foreign->start[row + 1] : 0;
    for (; next < end && foreign_ids[foreign->columns[next]] < first; next++, at++)
      to->columns[at] = foreign_ids[foreign->columns[next]], to->values[at] = foreign->values[next];
    for (PetscInt k = own->start[row]; k < own->start[row + 1]; k++, at++)
      to->columns[at] = first + own->columns[k], to->values[at] = own->values[k];
    for (; next < end; next++, at++)
      to->columns[at] = foreign_ids[foreign->columns[next]], to->values[at] = foreign->values[next];
    to->start[row + 1] = at;
  }
}

static PetscErrorCode copy_rows(Mat aij, rows_copy *to, pt_csr *view) {
  piece own = {aij}, foreign = {0};
  const PetscInt *foreign_ids = NULL;
  PetscInt first;
  PetscBool is_spread;
  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)aij, MATMPIAIJ, &is_spread));
  if (is_spread) PetscCall(MatMPIAIJGetSeqAIJ(aij, &own.matrix, &foreign.matrix, &foreign_ids));
  PetscCall(MatGetOwnershipRangeColumn(aij, &first, NULL));
  PetscCall(open_piece(&own));
  if (is_spread) PetscCall(open_piece(&foreign));
  const size_t entries =
      (size_t)own.start[own.rows] + (is_spread ? (size_t)foreign.start[own.rows] : 0);
  PetscCall(
      PetscMalloc3((size_t)own.rows + 1, &to->start, entries, &to->columns, entries, &to->values));
  merge_pieces(&own, &foreign, foreign_ids, first, to);
  *view = PT_CSR(own.rows, to->start, to->columns, to->values);
  PetscCall(close_piece(&own));
  if (is_spread) PetscCall(close_piece(&foreign));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives NULL for a matrix without entries to read. */
static PetscErrorCode as_aij(Mat matrix, Mat *aij) {
  PetscBool is_aij, is_convertible;
  PetscFunctionBegin;
  *aij = NULL;
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)matrix, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)matrix, &is_convertible, MATSEQBAIJ,
                                          MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ, MATSEQSELL,
                                          MATMPISELL, ""));
  if (is_aij) PetscCall(PetscObjectReference((PetscObject)(*aij = matrix)));
  else if (is_convertible) PetscCall(MatConvert(matrix, MATAIJ, MAT_INITIAL_MATRIX, aij));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PETSc program has a rank on each core, unless it says otherwise. */
static PetscErrorCode open_context(mirror *m, Mat matrix) {
  static PetscBool has_opened; /* only the first may warn of the layout */
  PetscInt threads = getenv("OMP_NUM_THREADS") ? 0 : 1, devices = -1;
  int own_ranks, all_ranks;
  PetscFunctionBegin;
  /* A solver on some of the ranks cannot know which devices the others use. */
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)matrix), &own_ranks));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &all_ranks));
  if (own_ranks < all_ranks) devices = 0, has_opened = PETSC_TRUE;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-partita_threads", &threads, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-partita_devices", &devices, NULL));
  const pt_context_options options =
      PT_CONTEXT_OPTIONS(.threads = (int32_t)threads, .log = has_opened ? NULL : PETSC_STDERR,
                         .devices = devices < 0 ? 0
                                    : devices   ? (int32_t)devices
                                                : PT_HOST_ONLY);
  has_opened = PETSC_TRUE;
  PetscCall(check_status(
      matrix, pt_context_create(PetscObjectComm((PetscObject)matrix), &options, &m->ctx)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode build(mirror *m, Mat matrix, MatNullSpace near_null, const pt_csr *rows) {
  pt_cg_options options = m->options;
  double *vectors;
  PetscFunctionBegin;
  pt_cg_destroy(m->cg);
  m->cg = NULL;
  if (!m->ctx) PetscCall(open_context(m, matrix));
  PetscCall(copy_null_space(matrix, near_null, &options.near_null_count, &vectors));
  options.near_null = vectors;
  const pt_status status = pt_cg_create(m->ctx, rows, &options, &m->cg);
  PetscCall(PetscFree(vectors));
  if (status == PT_ERR_INPUT)
    PetscCall(PetscStrncpy(m->refusal, pt_error_message(), sizeof m->refusal));
  else PetscCall(check_status(matrix, status));
  m->builds++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode take(mirror *m, Mat matrix, MatNullSpace near_null,
                           PetscBool has_old_pattern) {
  Mat aij;
  rows_copy copy;
  pt_csr rows;
  PetscFunctionBegin;
  PetscCall(as_aij(matrix, &aij));
  if (!aij) {
    pt_cg_destroy(m->cg);
    m->cg = NULL;
    MatType type;
    PetscCall(MatGetType(matrix, &type));
    PetscCall(PetscSNPrintf(m->refusal, sizeof m->refusal,
                            "partita cannot read a matrix of type %s", type));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(copy_rows(aij, &copy, &rows));
  PetscCall(MatDestroy(&aij));
  PetscErrorCode error = PETSC_SUCCESS;
  if (m->cg && has_old_pattern && pt_cg_replace_values(m->cg, &rows) == PT_OK) m->updates++;
  else error = build(m, matrix, near_null, &rows);
  PetscCall(PetscFree3(copy.start, copy.columns, copy.values));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank may have changed its share alone. */
static PetscErrorCode on_all_ranks(Mat matrix, PetscBool *holds) {
  int all = *holds == PETSC_TRUE;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND,
                             PetscObjectComm((PetscObject)matrix)));
  *holds = all ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode mirror_is_current(const mirror *m, Mat matrix, PetscBool *is_current) {
  PetscObjectId id;
  PetscObjectState values;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetId((PetscObject)matrix, &id));
  PetscCall(PetscObjectStateGet((PetscObject)matrix, &values));
  *is_current = (PetscBool)(id == m->matrix && values == m->values);
  PetscCall(on_all_ranks(matrix, is_current));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode mirror_follow(mirror *m, Mat matrix, pt_cg_options options) {
  MatNullSpace near_null = NULL;
  PetscObjectId id, near_null_id = 0;
  PetscObjectState pattern;
  PetscBool is_current;
  PetscFunctionBegin;
  options.unchecked = 1;
  if (options.preconditioner == PT_CG_PC_AMG) {
    PetscInt block_size;
    PetscCall(MatGetBlockSize(matrix, &block_size));
    options.block_size = (int32_t)block_size;
    PetscCall(MatGetNearNullSpace(matrix, &near_null));
    if (near_null) PetscCall(PetscObjectGetId((PetscObject)near_null, &near_null_id));
  }
  const PetscBool is_alike = (PetscBool)(near_null_id == m->near_null &&
                                         options.preconditioner == m->options.preconditioner &&
                                         options.degree == m->options.degree &&
                                         options.block_size == m->options.block_size);
  PetscCall(mirror_is_current(m, matrix, &is_current));
  if (is_current && is_alike) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(PetscObjectGetId((PetscObject)matrix, &id));
  PetscCall(MatGetNonzeroState(matrix, &pattern));
  PetscBool has_old_pattern = (PetscBool)(is_alike && id == m->matrix && pattern == m->pattern);
  PetscCall(on_all_ranks(matrix, &has_old_pattern));
  m->options = options, m->matrix = 0;
  PetscCall(take(m, matrix, near_null, has_old_pattern));
  m->matrix = id, m->pattern = pattern, m->near_null = near_null_id;
  PetscCall(PetscObjectStateGet((PetscObject)matrix, &m->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode mirror_view(const mirror *m, PetscViewer viewer) {
  PetscFunctionBegin;
  if (!m->cg) PetscFunctionReturn(PETSC_SUCCESS);
  const pt_context_info *place = pt_context_describe(m->ctx);
  PetscCall(PetscViewerASCIIPrintf(viewer, "  partita %s, threads=%d, devices=%d, format=%s\n",
                                   pt_version(), place->threads, place->devices,
                                   pt_cg_describe(m->cg)->format));
  PetscCall(PetscViewerASCIIPrintf(
      viewer, "  set-ups=%" PetscInt_FMT ", updates of the values=%" PetscInt_FMT "\n", m->builds,
      m->updates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void mirror_destroy(mirror *m) {
  pt_cg_destroy(m->cg);
  pt_context_destroy(m->ctx);
  *m = (mirror){0};
}
