/* Fixed patterns of copying and adding between arrays of one place. All calls are local. */
#pragma once

#include "base/memory.h"
#include "device/buffer.h"

typedef struct {
  int64_t to, from;
} pt_copy;

typedef struct {
  int64_t to, from;
  double factor;
} pt_term;

/* Of either. Starts as {0}. */
typedef struct {
  pt_buffer items;
  int64_t count;
} pt_pattern;

/* Moves the list's items to the place, and empties the list. */
pt_status pt_pattern_create(pt_pattern *pattern, const pt_place *place, pt_list *items,
                            size_t item_size);

void pt_copy_values(const pt_pattern *copies, double *to, const double *from);

/* The terms of one sum stand side by side, and are added in their order. */
void pt_sum_terms(const pt_pattern *terms, double *values);
