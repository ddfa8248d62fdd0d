/* The simulation's box. The inline functions are for host and device. */
#pragma once

#include "base/error.h"
#include "md/model/xyz.h"

typedef struct {
  pt_xyz lo, hi;
  double xy, xz, yz;
  bool triclinic;
  int dimension;
  char faces[3][2]; /* the low and the high one: p, f, s or m */
  pt_xyz margin;    /* that a shrinking face keeps from the atoms */
  pt_xyz least[2];  /* past which an m face does not shrink */
} pt_box;

/* How many edges an atom has travelled. */
typedef struct {
  int32_t at[3], unused;
} pt_image;

static inline bool pt_is_periodic(const pt_box *box, int axis) {
  return box->faces[axis][0] == 'p';
}
static inline bool pt_face_shrinks(char face) { return face == 's' || face == 'm'; }

static inline pt_edges pt_edges_of(const pt_box *box) {
  return (pt_edges){pt_minus(box->hi, box->lo), box->xy, box->xz, box->yz};
}

static inline pt_xyz pt_unwrapped(const pt_box *box, pt_xyz position, pt_image image) {
  const pt_edges edges = pt_edges_of(box);
  return pt_plus(position, pt_along(&edges, (pt_xyz){{image.at[0], image.at[1], image.at[2]}}));
}

/* A coordinate with the tilts taken out, so that it lies from lo to hi within the box. */
static inline double pt_untilted(const pt_box *box, const pt_xyz *position, int axis) {
  if (!box->triclinic || axis == 2) return position->at[axis];
  const double up = (position->at[2] - box->lo.at[2]) / (box->hi.at[2] - box->lo.at[2]);
  const double y = position->at[1] - box->yz * up;
  if (axis == 1) return y;
  const double back = (y - box->lo.at[1]) / (box->hi.at[1] - box->lo.at[1]);
  return position->at[0] - box->xy * back - box->xz * up;
}

static inline void pt_shift_by_edges(const pt_box *box, pt_xyz *position, pt_image *image, int axis,
                                     double count) {
  const pt_edges edges = pt_edges_of(box);
  pt_xyz counts = {{0, 0, 0}};
  counts.at[axis] = count;
  *position = pt_minus(*position, pt_along(&edges, counts));
  image->at[axis] = (int32_t)((uint32_t)image->at[axis] + (uint32_t)(int32_t)count);
}

/* Moves a finite position into the box, and says whether that could be done. An atom is lost beyond
 * a fixed face, or where it lies more than an edge and more than `stray` beyond a periodic one. */
static inline bool pt_wrap(const pt_box *box, pt_xyz *position, pt_image *image, double stray) {
  for (int k = 2; k >= 0; k--) {
    const double at = pt_untilted(box, position, k), lo = box->lo.at[k], hi = box->hi.at[k];
    if (at >= lo && at < hi) continue;
    if (!pt_is_periodic(box, k)) {
      if (box->faces[k][at >= hi] == 'f') return false;
      continue;
    }
    const double outside = at < lo ? lo - at : at - hi;
    if (outside > hi - lo && (outside > stray || outside > 1e9 * (hi - lo))) return false;
    pt_shift_by_edges(box, position, image, k, pt_floor((at - lo) / (hi - lo)));
    if (box->triclinic) continue; /* where it may stay outside by a rounding error */
    if (position->at[k] >= hi) pt_shift_by_edges(box, position, image, k, 1);
    if (position->at[k] < lo) position->at[k] = lo;
  }
  return true;
}

/* Carries a position from one box to the same fractions of another. */
typedef struct {
  pt_xyz from, to;
  pt_edges inverse, edges;
} pt_box_map;

static inline pt_xyz pt_mapped(const pt_box_map *map, pt_xyz position) {
  const pt_xyz fractions = pt_along(&map->inverse, pt_minus(position, map->from));
  return pt_plus(pt_along(&map->edges, fractions), map->to);
}

/* For the last three components of a tensor. */
static inline double *pt_tilt_of(pt_box *box, int component) {
  return component == 3 ? &box->xy : component == 4 ? &box->xz : &box->yz;
}

/* The component of a tensor that x, y, z, xy, xz or yz names; or -1. */
int pt_component_named(const char *name);

pt_box_map pt_map_between(const pt_box *from, const pt_box *to);

/* In two dimensions, the area. */
double pt_volume(const pt_box *box);

/* Corner k has bit 0, 1 or 2 set where it is at the high end of that edge. */
pt_xyz pt_corner(const pt_box *box, int k);

/* The smallest upright box around it. */
void pt_box_bounds(const pt_box *box, pt_xyz *lo, pt_xyz *hi);

/* Refuses one that is empty, inside out or unbounded. */
pt_status pt_check_box(const pt_box *box);

bool pt_box_shrinks(const pt_box *box);

/* What shrinking faces keep beyond the atoms, from the present sizes. */
void pt_box_set_margin(pt_box *box);

/* For a box whose sizes were just given: notes them, and moves its s faces out by their margin. */
void pt_box_settle(pt_box *box);

/* Moves the s and m faces up to the outermost atoms, given by their untilted coordinates. */
void pt_box_shrink(pt_box *box, pt_xyz lowest, pt_xyz highest);
