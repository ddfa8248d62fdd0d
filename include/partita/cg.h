/* Conjugate gradients for sparse symmetric positive definite systems.
 *
 * Each rank holds a run of rows, rank 0 the first, and the same run of every vector. A run may be
 * empty, and its arrays NULL then. The result does not depend on how the rows are cut.
 * Indices count from 0 here, and from 1 in messages. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** This rank's rows of a square matrix, with both triangles. Within a row, columns may come in any
 * order, and repeated ones add up. */
typedef struct {
  size_t size;
  int64_t rows;             /**< on this rank */
  const int64_t *row_start; /**< rows + 1 positions in the two arrays below, the first 0 */
  const int64_t *columns;   /**< global */
  const double *values;
} pt_csr;
#define PT_CSR(...) ((pt_csr){.size = sizeof(pt_csr), __VA_ARGS__})

/* ---- The solver ---- */

typedef struct pt_cg pt_cg;

typedef enum {
  PT_CG_PC_JACOBI,
  PT_CG_PC_NONE,
  PT_CG_PC_CHEBYSHEV, /**< a polynomial in the matrix over its diagonal */
  PT_CG_PC_AMG,       /**< a V-cycle of smoothed aggregation multigrid */
} pt_cg_preconditioner;

typedef enum {
  PT_CG_CLASSICAL,
  PT_CG_PIPELINED, /**< one global sum in an iteration, which runs beside the product */
} pt_cg_method;

typedef enum {
  PT_CG_FORMAT_AUTO, /**< diagonals where most rows share theirs, else as PT_CG_FORMAT_ELL */
  PT_CG_FORMAT_CSR,
  PT_CG_FORMAT_ELL, /**< sliced and sorted, with very long rows kept apart */
} pt_cg_format;

typedef enum { PT_CG_EQUAL_NONZEROS, PT_CG_EQUAL_ROWS } pt_cg_distribution;

typedef enum {
  PT_CG_EXCHANGE_HALO,   /**< a part receives the values that its rows need */
  PT_CG_EXCHANGE_GATHER, /**< a part receives the whole vector */
} pt_cg_exchange;

enum { PT_CG_MOST_NEAR_NULL = 32, PT_CG_MOST_BLOCK_SIZE = 32 };

/** The same on all ranks, apart from `near_null`. Format, distribution, exchange and overlap change
 * no bit of the result. */
typedef struct {
  size_t size;
  pt_cg_preconditioner preconditioner;
  pt_cg_format format;
  pt_cg_distribution distribution;
  pt_cg_exchange exchange;
  int32_t no_overlap; /**< if not 0, wait for the exchange before multiplying any row */
  int32_t block_rows; /**< rows that stay together in a part and in a dot product: 256, or for
                           tests that spread a small matrix 16, 32, 64 or 128 */
  int32_t degree;     /**< of Chebyshev's polynomial. Default: 3; as multigrid's smoother, 2 */
  int32_t block_size; /**< for multigrid: the unknowns of a node, which are neighbouring rows.
                         Default: 1 */
  int64_t unchecked;  /**< if not 0, take any finite matrix, whatever its symmetry and the signs of
                         its diagonal */
  /** For multigrid: vectors that the matrix nearly annuls, such as a solid's six rigid motions, as
   * [vector][row of this rank]. They are copied. Default: a constant for each unknown of a node. */
  int64_t near_null_count;
  const double *near_null;
} pt_cg_options;
#define PT_CG_OPTIONS(...) ((pt_cg_options){.size = sizeof(pt_cg_options), __VA_ARGS__})

/** Called on every rank that gives one, before the first iteration (0) and after each, with the
 * residual that CG updates. It must not use the solver. It returns 0 to go on; anything else, on
 * any rank, ends the solve with PT_STOPPED. */
typedef int pt_cg_monitor(void *user, int64_t iteration, double relative_residual);

/** For either count of iterations: none, so only form the residual of the guess. */
enum { PT_CG_NO_ITERATIONS = -1 };

/** The same on all ranks, apart from the monitor. */
typedef struct {
  size_t size;
  double rtol;              /**< stop at |b - Ax| <= rtol |b|. Default: 1e-8 */
  int64_t max_iterations;   /**< Default: 100000 */
  int64_t fixed_iterations; /**< run exactly so many instead, whatever the residual */
  int64_t use_guess;        /**< if not 0, start from x as given. Default: from 0 */
  pt_cg_monitor *monitor;
  void *user;     /**< handed to the monitor */
  int64_t method; /**< a pt_cg_method */
} pt_cg_solve_options;
#define PT_CG_SOLVE_OPTIONS(...)                                                                   \
  ((pt_cg_solve_options){.size = sizeof(pt_cg_solve_options), __VA_ARGS__})

/** Owned by the solver, and the same on all ranks. Fields are only ever appended. */
typedef struct {
  int64_t rows, nonzeros;   /**< over all ranks */
  const char *format;       /**< "csr", "ell" or "dia" */
  int64_t iterations;       /**< of the last solve, like the fields below */
  double relative_residual; /**< the true one, |b - Ax| / |b|; NaN if there is no x */
  const char *digest;       /**< 32 hexadecimal digits, a hash of x; NULL if there is no x */
  /** A whole solve's estimates for the preconditioned matrix, which lie within its spectrum. NaN
   * without an iteration. */
  double least_eigenvalue, greatest_eigenvalue;
  int64_t levels;    /**< of the multigrid, with the finest; else 1 */
  double complexity; /**< the nonzeros of all levels, over those of the finest */
  /** A whole solve's relative residuals, as CG updates them: after 0, `history_stride` and so on
   * iterations. The stride grows so that they are at most about a thousand. */
  const double *history;
  int64_t history_count, history_stride;
} pt_cg_info;

/** Collective. Copies the matrix, which must be finite and symmetric to rounding, with a positive
 * diagonal. `options` may be NULL. On failure `*out` is NULL. */
PT_API pt_status pt_cg_create(pt_context *ctx, const pt_csr *matrix, const pt_cg_options *options,
                              pt_cg **out);

/** Collective. Takes new values for the same rows and columns, and keeps the distribution and the
 * plan of messages. A multigrid is built anew. After a failure the solver still has its old values.
 */
PT_API pt_status pt_cg_replace_values(pt_cg *cg, const pt_csr *matrix);

/** Collective. Solves Ax = b; call it again for each further b. The two may be one array. PT_OK
 * means that the true residual is within the tolerance, unless the iterations are fixed. After
 * PT_STOPPED, PT_ERR_ITERATION_LIMIT, PT_ERR_STAGNATION and PT_ERR_INDEFINITE, x is the last
 * iterate. That last status also covers the solver's own preconditioner. `options` may be NULL. */
PT_API pt_status pt_cg_solve(pt_cg *cg, const double *b, double *x,
                             const pt_cg_solve_options *options);

/** Collective. Sets y = Ax, and fails if that overflows. The two may be one array. */
PT_API pt_status pt_cg_multiply(pt_cg *cg, const double *x, double *y);

/** Collective. Sets z to the preconditioner times r, for another solver. The two may be one array.
 */
PT_API pt_status pt_cg_precondition(pt_cg *cg, const double *r, double *z);

/** Local. */
PT_API const pt_cg_info *pt_cg_describe(const pt_cg *cg);

/** Local. Accepts NULL. */
PT_API void pt_cg_destroy(pt_cg *cg);

/* ---- One iteration at a time, for a caller that has its own rule for stopping ---- */

typedef enum {
  PT_CG_NORM_RESIDUAL,       /**< |r| */
  PT_CG_NORM_PRECONDITIONED, /**< |Mr| */
  PT_CG_NORM_NATURAL,        /**< the root of |r.Mr| */
} pt_cg_norm;

/** Called on all ranks at once, to set z = Mr. Of the solver it may use pt_cg_precondition alone.
 * It returns 0; anything else, on any rank, ends the iteration with PT_STOPPED. */
typedef int pt_cg_callback(void *user, const double *r, double *z);

/** The same on all ranks, apart from the arrays, which are copied, and `user`. */
typedef struct {
  size_t size;
  pt_cg_norm norm;
  pt_cg_method method;
  int64_t use_guess;            /**< if not 0, start from x as given. Default: from 0 */
  const double *diagonal;       /**< if given, M is this, and not the solver's preconditioner */
  pt_cg_callback *precondition; /**< likewise */
  void *user;
  /** Orthonormal vectors, as [vector][row of this rank], that are taken out of each Mr. */
  int64_t null_count;
  const double *null_vectors;
} pt_cg_start_options;
#define PT_CG_START_OPTIONS(...)                                                                   \
  ((pt_cg_start_options){.size = sizeof(pt_cg_start_options), __VA_ARGS__})

/** Collective. Begins to solve Ax = b, and gives the norm of the first residual. A solve, a product
 * or new values end that. `options` may be NULL. */
PT_API pt_status pt_cg_start(pt_cg *cg, const double *b, const double *x,
                             const pt_cg_start_options *options, double *norm);

/** Collective. Takes an iteration, and gives the norm of the residual that CG updates; the true one
 * is not formed. A and M may each be negative definite. PT_ERR_INDEFINITE and PT_ERR_PRECONDITIONER
 * say that p.Ap or r.Mr has changed its sign, and PT_ERR_STAGNATION that r.Mr is 0; x has not moved
 * then. */
PT_API pt_status pt_cg_step(pt_cg *cg, double *norm);

/** Collective. Copies out the present x and the updated residual, also after a step has failed.
 * Either may be NULL on all ranks. */
PT_API pt_status pt_cg_present(pt_cg *cg, double *x, double *r);

/* ---- Files ---- */

/** Collective. Reads a Matrix Market, Harwell-Boeing or PETSc binary file, gzipped or not, or
 * builds the grid "poisson7:N" or "poisson27:N". Ranks get equal runs of rows. On failure `*out` is
 * NULL. */
PT_API pt_status pt_csr_load(pt_context *ctx, const char *name, pt_csr **out);

/** Local. Frees what pt_csr_load made. Accepts NULL. */
PT_API void pt_csr_destroy(pt_csr *matrix);

/** Collective. Reads a Matrix Market or PETSc binary vector, of which this rank takes `rows`. */
PT_API pt_status pt_cg_read_vector(pt_context *ctx, const char *path, int64_t rows, double *values);

/** Collective. Reads the columns of a Matrix Market file, or one PETSc binary vector, as
 * [vector][row], of which this rank takes `rows`. `values` has room for `most` vectors. */
PT_API pt_status pt_cg_read_vectors(pt_context *ctx, const char *path, int64_t rows, int64_t most,
                                    double *values, int64_t *count);

/** Collective. Writes a Matrix Market array with 17 digits, of which this rank gives `rows`. */
PT_API pt_status pt_cg_write_vector(pt_context *ctx, const char *path, int64_t rows,
                                    const double *values);

#ifdef __cplusplus
}
#endif
