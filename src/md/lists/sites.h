/* Positions as lists and forces see them. For host and device.
 *
 * A pair's separation must have the same bits from either atom, and through any periodic image. So
 * a site is a position taken from the box's centre and rounded, as the edges are, to a grid so
 * coarse that adding an edge is exact. The grid is about as fine as the last bit of a position. */
#pragma once

#include "device/buffer.h"
#include "md/model/atoms.h"

/* The fourth number is zero. */
typedef struct {
  pt_xyz xyz;
  double unused;
} pt_site;

typedef struct {
  pt_xyz centre;
  pt_xyz rounder; /* 2^52 grid steps; 0 along an axis that no periodic edge has a part in */
  pt_xyz corner;  /* the site of the box's low corner */
  pt_edges edges, inverse;
  bool periodic[3];
  double surely_nearest; /* a squared separation below it is that of the nearest image */
} pt_frame;

/* A part's own atoms, and then its ghosts. */
typedef struct {
  int64_t owned, ghosts;
  pt_buffer sites, identities;
  pt_buffer molecules; /* only if an exclusion needs them */
  pt_buffer values;    /* a double for a pair style's use: the charge, or the embedding's slope */
} pt_sites;

/* Ghosts matter up to `reach` outside the box, and with `bonded` as far as a bond can be long. */
pt_frame pt_frame_of(const pt_box *box, double reach, bool bonded);

static inline double pt_on_grid(double x, double rounder) {
  const double offset = x < 0 ? -rounder : rounder;
  return (x + offset) - offset;
}

static inline pt_xyz pt_site_of(const pt_frame *frame, pt_xyz position) {
  const pt_xyz x = pt_minus(position, frame->centre);
  return (pt_xyz){{pt_on_grid(x.at[0], frame->rounder.at[0]),
                   pt_on_grid(x.at[1], frame->rounder.at[1]),
                   pt_on_grid(x.at[2], frame->rounder.at[2])}};
}

/* From 0 to 1 along each edge, within the box. */
static inline pt_xyz pt_fractions_of(const pt_frame *frame, pt_xyz site) {
  return pt_along(&frame->inverse, pt_minus(site, frame->corner));
}

/* Whether no other image is strictly nearer. */
static inline bool pt_is_nearest_image(const pt_frame *frame, pt_xyz separation) {
  const double r2 = pt_dot(separation, separation);
  if (r2 < frame->surely_nearest) return true;
  const pt_xyz shift = pt_nearest_shift(&frame->edges, frame->periodic, separation, 1);
  const pt_xyz nearest = pt_plus(separation, pt_along(&frame->edges, shift));
  return pt_dot(nearest, nearest) >= r2;
}

/* Pairs that are left out for their groups. */
enum { PT_MOST_EXCLUSIONS = 16 };
typedef enum { PT_ANY_MOLECULES, PT_SAME_MOLECULE, PT_OTHER_MOLECULES } pt_kinship;
typedef struct {
  int count;
  bool needs_molecules;
  struct pt_exclusion {
    uint32_t first, second;
    pt_kinship kinship;
  } rules[PT_MOST_EXCLUSIONS];
} pt_exclusions;

static inline bool pt_is_excluded(const pt_exclusions *all, const pt_identity *who,
                                  const int64_t *molecules, int64_t i, int64_t j) {
  const uint32_t a = who[i].groups, b = who[j].groups;
#pragma GCC unroll 16
  for (int k = 0; k < PT_MOST_EXCLUSIONS; k++) {
    if (k == all->count) break;
    const struct pt_exclusion rule = all->rules[k];
    if (!(a & rule.first && b & rule.second) && !(b & rule.first && a & rule.second)) continue;
    if (rule.kinship == PT_ANY_MOLECULES ||
        (molecules[i] == molecules[j]) == (rule.kinship == PT_SAME_MOLECULE))
      return true;
  }
  return false;
}

/* What decides which pairs are listed. The pointers are on the part's place. */
typedef struct {
  pt_frame frame;
  pt_xyz lowest, highest; /* around the own sites */
  double reach;
  const double *reaches2; /* squared, for each pair of types; or NULL if all have the whole reach */
  int types;
  const uint64_t *specials; /* the column of that name */
  int special_width;
  pt_exclusions exclusions;
} pt_list_rules;

static inline int32_t pt_kind_of(int types, int32_t first, int32_t second) {
  return (first - 1) * types + second - 1;
}
