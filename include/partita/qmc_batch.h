/* Distance tables and B-spline Jastrow factors for a caller's own walkers, with the arithmetic that
 * `partita qmc` uses. All calls are local, and give the same bits on any threads and devices.
 *
 * Arguments are arrays of doubles on the host, in either precision. Brackets give their shapes. A
 * displacement is the shortest image of r_j - r_i. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One rank's walkers, spread over its devices or threads. */
typedef struct pt_qmc_batch pt_qmc_batch;

/** Of what a batch stores and computes. */
typedef enum { PT_QMC_DOUBLE = 0, PT_QMC_SINGLE = 1 } pt_qmc_precision;

typedef struct {
  size_t size;
  int64_t walkers;
  int32_t electrons, ions;
  const double *ion_positions; /**< [ion][3] */
  const double *lattice;       /**< any basis, in three rows. Default: open space */
  int64_t precision;           /**< a pt_qmc_precision */
} pt_qmc_batch_options;
#define PT_QMC_BATCH_OPTIONS(...)                                                                  \
  ((pt_qmc_batch_options){.size = sizeof(pt_qmc_batch_options), __VA_ARGS__})

/** All electrons start at the origin. On failure `*out` is NULL. */
PT_API pt_status pt_qmc_batch_create(pt_context *ctx, const pt_qmc_batch_options *options,
                                     pt_qmc_batch **out);

/** Accepts NULL. */
PT_API void pt_qmc_batch_destroy(pt_qmc_batch *batch);

/** [walker][electron][3]. Setting them drops the table and any proposal. */
PT_API pt_status pt_qmc_set_positions(pt_qmc_batch *batch, const double *positions);
PT_API pt_status pt_qmc_get_positions(pt_qmc_batch *batch, double *positions);

/* ---- The table of the electrons' distances ---- */

/** Where row i of a triangle starts, which holds the j < i. Rows are padded to whole vectors. For
 * the number of electrons, this is the size of the triangle. */
PT_API int64_t pt_qmc_row_start(const pt_qmc_batch *batch, int32_t i);

/** The length of a full row, with its padding. */
PT_API int64_t pt_qmc_row_length(const pt_qmc_batch *batch);

/** Computes the whole table from the positions. */
PT_API pt_status pt_qmc_table_evaluate(pt_qmc_batch *batch);

/** Proposes positions [walker][3] for one electron, and computes the rows from there to all present
 * positions. If `with_old_rows`, also those from its present position, where its distance from
 * itself is 1e30. */
PT_API pt_status pt_qmc_table_propose(pt_qmc_batch *batch, int32_t electron, const double *proposed,
                                      int32_t with_old_rows);

typedef enum {
  PT_QMC_UPDATE_NONE = 0,  /**< drops the table */
  PT_QMC_UPDATE_WHOLE = 1, /**< the electron's row and its column */
  PT_QMC_UPDATE_ROW = 2,   /**< its row alone, which needs the old rows. The table is whole again
                              after a sweep over the electrons in order */
} pt_qmc_update;

/** Ends the proposal: it is accepted for each walker whose entry in `accepted` is not 0. */
PT_API pt_status pt_qmc_table_accept(pt_qmc_batch *batch, const int32_t *accepted,
                                     pt_qmc_update update);

/** Each copies floats or doubles, as the batch has them. The table is [walker][distance, x, y, z]
 * [triangle], and the rows of the last proposal are [new, old][walker][distance, x, y, z][row]. The
 * old ones are copied only if they were asked for. */
PT_API pt_status pt_qmc_table_copy(pt_qmc_batch *batch, void *table);
PT_API pt_status pt_qmc_table_copy_rows(pt_qmc_batch *batch, void *rows);

/** The same arrays where they stay, for a caller's own kernels. Owned by the batch. Fields are only
 * ever appended. */
typedef struct {
  int64_t first_walker, walkers; /**< of this part, which its arrays hold */
  int64_t device;                /**< an OpenMP device number, or -1 for the host */
  const void *table;             /**< NULL until it is first evaluated */
  const void *rows;
} pt_qmc_batch_part;

/** NULL past the last part. */
PT_API const pt_qmc_batch_part *pt_qmc_batch_part_at(const pt_qmc_batch *batch, int32_t part);

/** Distances [walker][row][electron] for `count` rows from `first` on, from the positions. Row i
 * has the pair (i, j) for j < i, and (N-1-i, N-1-j) for j > i, so half of the rows cover all pairs.
 * Its entry i is 1e30. */
PT_API pt_status pt_qmc_folded_distances(pt_qmc_batch *batch, int32_t first, int32_t count,
                                         double *distances);

/** The other electron that is nearest to this one, or with `proposed` [walker][3] to those
 * positions. The outputs are [walker], [walker] and [walker][3]. Without another, the index is -1.
 */
PT_API pt_status pt_qmc_nearest(pt_qmc_batch *batch, int32_t electron, const double *proposed,
                                int32_t *indices, double *distances, double *displacements);

/* ---- Jastrow factors: Psi has the factor exp(-U), and U is a sum of u(r) ---- */

/** One function u, between a range of electrons and a range of partners. */
typedef struct pt_qmc_jastrow pt_qmc_jastrow;

typedef struct {
  size_t size;
  const double *coefficients; /**< of a uniform cubic B-spline from 0 to the cutoff */
  int64_t coefficient_count;  /**< 4 or more: three more than its intervals */
  double cutoff;      /**< from which on u is 0; in a cell, at most the Wigner-Seitz radius */
  int32_t first, end; /**< the electrons */
  int32_t first_partner, end_partner;
  int64_t partners_are_ions; /**< 0: they are electrons; the same range, or a separate one */
} pt_qmc_jastrow_options;
#define PT_QMC_JASTROW_OPTIONS(...)                                                                \
  ((pt_qmc_jastrow_options){.size = sizeof(pt_qmc_jastrow_options), __VA_ARGS__})

/** The count + 4 coefficients for QMCPACK's `count` parameters and the slope `cusp` at 0. */
PT_API pt_status pt_qmc_spline_coefficients(const double *parameters, int32_t count, double cutoff,
                                            double cusp, double *coefficients);

/** The batch must outlive it. On failure `*out` is NULL. */
PT_API pt_status pt_qmc_jastrow_create(pt_qmc_batch *batch, const pt_qmc_jastrow_options *options,
                                       pt_qmc_jastrow **out);

/** Accepts NULL. */
PT_API void pt_qmc_jastrow_destroy(pt_qmc_jastrow *jastrow);

/** What becomes of an output's old values. Electrons that a function does not act on give 0. */
typedef enum { PT_QMC_SET = 0, PT_QMC_ADD = 1 } pt_qmc_output;

/** u, u' and u'' at `count` distances, as [distance][3]. */
PT_API pt_status pt_qmc_jastrow_curve(pt_qmc_jastrow *jastrow, int64_t count,
                                      const double *distances, double *values);

/** U, as [walker]. Each pair counts once. */
PT_API pt_status pt_qmc_jastrow_sum(pt_qmc_jastrow *jastrow, pt_qmc_output output, double *sums);

/** For each of `count` electrons from `first` on, as if it alone moved to `proposed`
 * [walker][count] [3]: the change of U [walker][count], and the gradient of U there
 * [walker][count][3]. `gradients` may be NULL. With one-body functions the changes add up to that
 * of moving them all. */
PT_API pt_status pt_qmc_jastrow_change(pt_qmc_jastrow *jastrow, int32_t first, int32_t count,
                                       const double *proposed, pt_qmc_output output,
                                       double *changes, double *gradients);

/** The gradient of U by one electron's present position, as [walker][3]. */
PT_API pt_status pt_qmc_jastrow_gradient(pt_qmc_jastrow *jastrow, int32_t electron,
                                         pt_qmc_output output, double *gradients);

/** The gradients [walker][electron][3] and Laplacians [walker][electron] of ln Psi, that is of -U.
 */
PT_API pt_status pt_qmc_jastrow_log_derivatives(pt_qmc_jastrow *jastrow, pt_qmc_output output,
                                                double *gradients, double *laplacians);

/** Job k takes electron `electrons[k]` of walker `walkers[k]` to each of the points from
 * `starts[k]` up to `starts[k + 1]`, in `points` [point][3]. Multiplies `ratios` [point] by
 * exp(-change of U). */
PT_API pt_status pt_qmc_jastrow_ratios(pt_qmc_jastrow *jastrow, int64_t jobs,
                                       const int64_t *walkers, const int32_t *electrons,
                                       const int64_t *starts, const double *points, double *ratios);

/** The derivatives of ln Psi and of the kinetic energy by each coefficient, as
 * [walker][coefficient]. `gradients` [walker][electron][3] are those of the whole ln Psi. */
PT_API pt_status pt_qmc_jastrow_coefficient_derivatives(pt_qmc_jastrow *jastrow,
                                                        const double *gradients,
                                                        pt_qmc_output output, double *of_log,
                                                        double *of_kinetic);

#ifdef __cplusplus
}
#endif
