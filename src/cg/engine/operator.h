/* A matrix over all parts with the halo that it needs, and vectors beside it. */
#pragma once

#include "base/memory.h"
#include "cg/engine/kernels.h"
#include "cg/engine/storage.h"
#include "comm/sum.h"

/* Starts as {0}. */
typedef struct {
  int parts;
  pt_buffer *buffers;
  double **at; /* each part's first row */
} pt_cg_vector;

/* What changes with a matrix's values. Starts as {0}. */
typedef struct {
  pt_cg_storage *storage; /* of each part */
  pt_cg_vector factors;   /* of a square one: 1 over the diagonal, or 0 where that is 0 */
} pt_cg_values;

/* Starts as {ctx, options, rows, columns, has_lone_rows}; the first four outlive it. Both layouts
 * have the same parts, cut at block edges. It is square if they are one. */
typedef struct {
  pt_context *ctx;
  const pt_cg_options *options;
  const pt_layout *rows, *columns;
  bool has_lone_rows; /* as in pt_cg_recipe */
  int parts;
  const pt_cg_kernels *kernels;
  pt_cg_numbering *numberings; /* of each part's columns */
  pt_halo *halo;
  pt_sums *sums; /* of a square one */
  pt_cg_values values;
} pt_cg_operator;

/* Collective. Plans the halo, and stores the rows times `scale`. */
pt_status pt_cg_operator_create(pt_cg_operator *op, const pt_cg_rank_rows *rows, double scale);
void pt_cg_operator_destroy(pt_cg_operator *op);

/* Collective. Other values for the same pattern. Destroy them after a failure too. */
pt_status pt_cg_values_create(const pt_cg_operator *op, const pt_cg_rank_rows *rows, double scale,
                              pt_cg_values *values);
void pt_cg_values_destroy(const pt_cg_operator *op, pt_cg_values *values);

/* Local. Zeros for the operator's rows. It has room for the ghosts of the operators that will
 * multiply it: two, one or none. */
pt_status pt_cg_vector_create(const pt_cg_operator *op, const pt_cg_operator *reader,
                              const pt_cg_operator *other_reader, pt_cg_vector *vector);
void pt_cg_vector_destroy(pt_cg_vector *vector);

/* Local. Padding multiplies stale values by zero, so none may be left that are not finite. */
void pt_cg_vector_clear(pt_context *ctx, const pt_cg_vector *vector);

/* Local. `values` has this rank's rows. */
void pt_cg_vector_upload(const pt_cg_operator *op, const pt_cg_vector *vector,
                         const double *values);
void pt_cg_vector_download(const pt_cg_operator *op, const pt_cg_vector *vector, double *values);

/* Local. What every kernel is given on a part. */
pt_cg_arguments pt_cg_arguments_of(const pt_cg_operator *op, int part);

/* As pt_cg_use. */
typedef struct {
  const pt_cg_vector *to, *x, *b, *factors, *previous;
  double weight, momentum;
} pt_cg_application;

/* Collective. */
void pt_cg_apply(const pt_cg_operator *op, const pt_cg_application *application);

/* As pt_cg_term. */
typedef struct {
  const pt_cg_vector *to;
  double a;
  const pt_cg_vector *x, *y, *factors;
} pt_cg_pass_term;

/* As pt_cg_combination. Each list ends at its first NULL. */
typedef struct {
  pt_cg_pass_term terms[PT_CG_MAX_TERMS];
  const pt_cg_vector *dots[PT_CG_MAX_DOTS][2];
} pt_cg_pass;

/* Local. Adds the dot products to `sums`, which may be NULL if there are none. */
void pt_cg_pass_run(const pt_cg_operator *op, const pt_cg_pass *pass, pt_sums *sums);

/* Collective. Also totals the dot products. */
void pt_cg_pass_total(const pt_cg_operator *op, const pt_cg_pass *pass, double *totals);
