/* Vectors in space, and the edges of a box. For host and device. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  double at[3];
} pt_xyz;

static inline pt_xyz pt_plus(pt_xyz a, pt_xyz b) {
  return (pt_xyz){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

static inline pt_xyz pt_minus(pt_xyz a, pt_xyz b) {
  return (pt_xyz){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

static inline pt_xyz pt_times(double factor, pt_xyz a) {
  return (pt_xyz){{factor * a.at[0], factor * a.at[1], factor * a.at[2]}};
}

/* Axis by axis. */
static inline pt_xyz pt_scaled(pt_xyz factors, pt_xyz a) {
  return (pt_xyz){{factors.at[0] * a.at[0], factors.at[1] * a.at[1], factors.at[2] * a.at[2]}};
}

static inline double pt_dot(pt_xyz a, pt_xyz b) {
  return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline pt_xyz pt_cross(pt_xyz a, pt_xyz b) {
  return (pt_xyz){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                   a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

/* Widens bounds to hold a point. */
static inline void pt_enclose(pt_xyz *lo, pt_xyz *hi, pt_xyz point) {
  for (int k = 0; k < 3; k++) {
    if (point.at[k] < lo->at[k]) lo->at[k] = point.at[k];
    if (point.at[k] > hi->at[k]) hi->at[k] = point.at[k];
  }
}

/* A symmetric tensor has the components xx, yy, zz, xy, xz and yz. */
enum { PT_TENSOR = 6 };

static inline int pt_first_axis(int component) { return component < 3 ? component : component / 5; }
static inline int pt_second_axis(int component) {
  return component < 3 ? component : 1 + (component > 3);
}

static inline double pt_outer(pt_xyz a, pt_xyz b, int component) {
  return a.at[pt_first_axis(component)] * b.at[pt_second_axis(component)];
}

/* The edges are (length x, 0, 0), (xy, length y, 0) and (xz, yz, length z). */
typedef struct {
  pt_xyz length;
  double xy, xz, yz;
} pt_edges;

/* The vector that is so many of each edge. */
static inline pt_xyz pt_along(const pt_edges *edges, pt_xyz counts) {
  const double *n = counts.at, *length = edges->length.at;
  return (pt_xyz){{length[0] * n[0] + edges->xy * n[1] + edges->xz * n[2],
                   length[1] * n[1] + edges->yz * n[2], length[2] * n[2]}};
}

/* pt_along with these undoes pt_along with `edges`. */
static inline pt_edges pt_inverse(const pt_edges *edges) {
  const double *length = edges->length.at;
  return (pt_edges){{{1 / length[0], 1 / length[1], 1 / length[2]}},
                    -edges->xy / (length[0] * length[1]),
                    (edges->xy * edges->yz - length[1] * edges->xz) /
                        (length[0] * length[1] * length[2]),
                    -edges->yz / (length[1] * length[2])};
}

/* The distances between opposite faces. */
static inline pt_xyz pt_widths(const pt_edges *edges) {
  const pt_edges inverse = pt_inverse(edges);
  const pt_xyz x = {{inverse.length.at[0], inverse.xy, inverse.xz}};
  const pt_xyz y = {{0, inverse.length.at[1], inverse.yz}};
  return (pt_xyz){{1 / sqrt(pt_dot(x, x)), 1 / sqrt(pt_dot(y, y)), edges->length.at[2]}};
}

/* Without a call into a maths library. For numbers below 2^51 in size. */
static inline double pt_nearest_whole(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

static inline double pt_floor(double x) {
  const double nearest = pt_nearest_whole(x);
  return nearest > x ? nearest - 1 : nearest;
}

/* Whether separation a is shorter than b. A tie goes to the one that is greater along x, y or z,
 * after both are multiplied by `sense`: two atoms that use opposite senses choose alike. */
static inline bool pt_is_nearer(pt_xyz a, pt_xyz b, double sense) {
  const double a2 = pt_dot(a, a), b2 = pt_dot(b, b);
  if (a2 != b2) return a2 < b2;
  for (int k = 0; k < 3; k++)
    if (a.at[k] != b.at[k]) return sense * a.at[k] > sense * b.at[k];
  return false;
}

/* The whole edges that bring z, then y, then x nearest to zero, each with `detour` edges more. */
static inline pt_xyz pt_rounded_shift(const pt_edges *edges, const bool periodic[3],
                                      pt_xyz separation, pt_xyz detour) {
  pt_xyz shift = {{0, 0, 0}};
  for (int k = 2; k >= 0; k--) {
    const double at = separation.at[k] + pt_along(edges, shift).at[k];
    if (periodic[k]) shift.at[k] = detour.at[k] - pt_nearest_whole(at / edges->length.at[k]);
  }
  return shift;
}

/* The whole edges to add to a separation, so that it is the shortest among its periodic images. */
static inline pt_xyz pt_nearest_shift(const pt_edges *edges, const bool periodic[3],
                                      pt_xyz separation, double sense) {
  pt_xyz best_shift = pt_rounded_shift(edges, periodic, separation, (pt_xyz){{0, 0, 0}});
  pt_xyz best = pt_plus(separation, pt_along(edges, best_shift));
  /* A detour pays up to what its tilt can take off x and y, which may be several thin edges. */
  const double gain = (edges->xy != 0 || edges->xz != 0 ? fabs(best.at[0]) : 0) +
                      (edges->yz != 0 ? fabs(best.at[1]) : 0);
  int spans[3];
  for (int k = 0; k < 3; k++) {
    const double more = k ? gain / edges->length.at[k] : 0;
    spans[k] = periodic[k] ? 1 + (int)(more < 1000 ? more : 1000) : 0;
  }
  for (int z = -spans[2]; z <= spans[2]; z++)
    for (int y = -spans[1]; y <= spans[1]; y++)
      for (int x = -spans[0]; x <= spans[0]; x++) {
        const pt_xyz shift = pt_rounded_shift(edges, periodic, separation, (pt_xyz){{x, y, z}});
        const pt_xyz image = pt_plus(separation, pt_along(edges, shift));
        if (pt_is_nearer(image, best, sense)) best = image, best_shift = shift;
      }
  return best_shift;
}
