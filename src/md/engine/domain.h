/* The box, cut into one brick for each part by halving it again and again. The cuts are in
 * fractions of the edges, so they follow a box that tilts or breathes. */
#pragma once

#include "comm/layout.h"
#include "md/lists/sites.h"

typedef struct {
  int axis;
  double at;
} pt_cut;

/* Starts as {0}. */
typedef struct {
  pt_layout layout; /* only its numbering of the parts counts */
  /* Parts `first` up to `end` are divided by cuts[middle], at middle = (first + end) / 2. */
  pt_cut *cuts;
  int64_t *weight_before; /* of each part, and the total: what share of the atoms it should get */
} pt_domain;

/* The outer bricks have no end. */
typedef struct {
  pt_xyz lo, hi;
} pt_brick;

/* Collective. Takes the weight of each local part. */
pt_status pt_domain_create(pt_context *ctx, pt_domain *domain, int parts, const int64_t *weights);
void pt_domain_destroy(pt_domain *domain);

/* Collective. Cuts so that each part gets its share of all ranks' positions. */
pt_status pt_domain_cut(pt_context *ctx, pt_domain *domain, const pt_frame *frame,
                        const pt_xyz *positions, int64_t count);

/* The rest is local. */

pt_brick pt_brick_of(const pt_domain *domain, int part);
int pt_owner_of(const pt_domain *domain, pt_xyz fractions);

static inline bool pt_brick_holds(const pt_brick *brick, pt_xyz fractions) {
  bool holds = true;
  for (int k = 0; k < 3; k++)
    holds &= (fractions.at[k] >= brick->lo.at[k]) & (fractions.at[k] < brick->hi.at[k]);
  return holds;
}

/* Lists the parts whose bricks come within `margin` of a point, and says how many they are. */
int pt_parts_near(const pt_domain *domain, pt_xyz fractions, pt_xyz margin, int *parts);
