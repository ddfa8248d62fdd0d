/* Makes the benchmark's files. Run it without a launcher.
 *
 *   matrix_tool diffusion N OUT.mtx    7-point diffusion on N^3 cells, another coefficient on every
 *                                      face, between 0.1 and 10; zero on the boundary
 *   matrix_tool petsc MATRIX OUT       anything that partita cg takes, as PETSc binary */
#include <arpa/inet.h>
#include <math.h>
#include <partita/cg.h>
#include <stdlib.h>
#include <string.h>

/* Of the face on the lower side of a cell, along an axis. */
static double coefficient(long side, const long cell[3], int axis) {
  uint64_t bits =
      (uint64_t)(((cell[2] * (side + 1) + cell[1]) * (side + 1) + cell[0]) * 3 + axis + 1);
  for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
  return pow(10, 2 * ldexp((double)(bits >> 11), -53) - 1);
}

static int write_diffusion(long side, FILE *out) {
  const long rows = side * side * side, stride[3] = {1, side, side * side};
  fprintf(out, "%%%%MatrixMarket matrix coordinate real symmetric\n%ld %ld %ld\n", rows, rows,
          rows + 3 * side * side * (side - 1));
  for (long row = 1; row <= rows; row++) {
    long cell[3] = {(row - 1) % side, (row - 1) / side % side, (row - 1) / side / side};
    double diagonal = 0;
    for (int axis = 2; axis >= 0; axis--) {
      const double lower = coefficient(side, cell, axis);
      if (cell[axis]++ > 0) fprintf(out, "%ld %ld %.17g\n", row, row - stride[axis], -lower);
      diagonal += lower + coefficient(side, cell, axis);
      cell[axis]--;
    }
    fprintf(out, "%ld %ld %.17g\n", row, row, diagonal);
  }
  return EXIT_SUCCESS;
}

static void put_word(FILE *out, uint64_t word) {
  const uint32_t big_endian = htonl((uint32_t)word);
  fwrite(&big_endian, sizeof big_endian, 1, out);
}

static void put_matrix(const pt_csr *matrix, FILE *out) {
  const int64_t nonzeros = matrix->row_start[matrix->rows];
  const int64_t header[] = {1211216, matrix->rows, matrix->rows, nonzeros};
  for (int k = 0; k < 4; k++) put_word(out, (uint64_t)header[k]);
  for (int64_t row = 0; row < matrix->rows; row++)
    put_word(out, (uint64_t)(matrix->row_start[row + 1] - matrix->row_start[row]));
  for (int64_t k = 0; k < nonzeros; k++) put_word(out, (uint64_t)matrix->columns[k]);
  for (int64_t k = 0; k < nonzeros; k++) {
    uint64_t bits;
    memcpy(&bits, &matrix->values[k], sizeof bits);
    put_word(out, bits >> 32);
    put_word(out, bits);
  }
}

static int write_petsc(const char *name, FILE *out) {
  pt_context *ctx = NULL;
  pt_csr *matrix = NULL;
  MPI_Init(NULL, NULL);
  pt_status status =
      pt_context_create(MPI_COMM_SELF, &PT_CONTEXT_OPTIONS(.devices = PT_HOST_ONLY), &ctx);
  if (status == PT_OK) status = pt_csr_load(ctx, name, &matrix);
  if (status == PT_OK) put_matrix(matrix, out);
  else fprintf(stderr, "matrix_tool: %s\n", pt_error_message());
  pt_csr_destroy(matrix);
  pt_context_destroy(ctx);
  MPI_Finalize();
  return status == PT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  const long side = argc == 4 && strcmp(argv[1], "diffusion") == 0 ? strtol(argv[2], NULL, 10) : 0;
  if (side <= 0 && (argc != 4 || strcmp(argv[1], "petsc") != 0)) {
    fputs("usage: matrix_tool diffusion N OUT.mtx | matrix_tool petsc MATRIX OUT\n", stderr);
    return EXIT_FAILURE;
  }
  FILE *out = fopen(argv[3], "wb");
  if (out) {
    const int code = side ? write_diffusion(side, out) : write_petsc(argv[2], out);
    const int failed = ferror(out);
    if (fclose(out) == 0 && !failed) return code;
  }
  perror(argv[3]);
  return EXIT_FAILURE;
}
