/* Agreement on errors, and the small collective calls that solvers need. All are collective. */
#pragma once

#include "comm/context.h"

/* The same as pt_agree, in a form that static analysis can follow. */
static inline pt_status pt_agree_visibly(pt_context *ctx, pt_status status) {
  const pt_status agreed = pt_agree(ctx, status);
  return agreed != PT_OK ? agreed : status;
}
#define pt_agree(ctx, ...) pt_agree_visibly(ctx, __VA_ARGS__)

/* From rank 0. */
void pt_broadcast(pt_context *ctx, void *data, size_t bytes);

/* Modulo 2^64, so that it serves for hashes too. */
int64_t pt_total(pt_context *ctx, int64_t mine);

/* The sum over the ranks before this one. */
int64_t pt_total_before(pt_context *ctx, int64_t mine);

bool pt_any(pt_context *ctx, bool mine);
double pt_largest(pt_context *ctx, double mine);

/* In place, item by item. */
void pt_totals(pt_context *ctx, int64_t *items, int count);
void pt_maxima(pt_context *ctx, int64_t *items, int count);

/* Whether all ranks give the same value. */
bool pt_all_same(pt_context *ctx, uint64_t mine);
