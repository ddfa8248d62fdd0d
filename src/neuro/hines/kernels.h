/* Hines's elimination, in a form without subtraction. The equation of node i is
 *
 *     load[i] v[i] + down[i] (v[i] - v[parent]) + sum of up[c] (v[i] - v[c]) = source[i]
 *
 * over its children c. Eliminating a child adds a share of its load and source to its parent's. The
 * usual form subtracts from a diagonal that holds the couplings, and loses all digits where a very
 * short section makes one of them huge. */
#pragma once

#include "device/real.h"
#include "device/vector_unit.h"

/* A solve ends by setting up the next time step: the load becomes rest_load, and the source
 * rest_source + inertia v. A root's couplings are 0. */
typedef struct {
  double *v, *load, *source;
  const double *up, *down, *rest_load, *rest_source, *inertia;
} pt_cable_system;

static inline void pt_eliminate_node(pt_cable_system s, int32_t i, int32_t parent) {
  const double load = s.load[i], source = s.source[i];
  const double inverse = 1 / (load + s.down[i]), share = s.up[i] * inverse;
  s.load[parent] = fma(share, load, s.load[parent]);
  s.source[parent] = fma(share, source, s.source[parent]);
  s.load[i] = s.down[i] * inverse;
  s.source[i] = source * inverse;
}

static inline void pt_substitute_node(pt_cable_system s, int32_t i, int32_t parent) {
  const double v = fma(s.load[i], s.v[parent], s.source[i]);
  s.v[i] = v;
  s.load[i] = s.rest_load[i];
  s.source[i] = fma(s.inertia[i], v, s.rest_source[i]);
}

/* The host takes a cycle in pieces, whose width suits every vector unit. */
enum { PT_PIECE_WIDTH = 8 };

typedef struct {
  int32_t first;
  int16_t count;
  int16_t is_regular; /* it is full, and its parents lie side by side */
} pt_piece;

typedef struct {
  void (*solve)(pt_cable_system system, const int32_t *parents, const pt_piece *pieces,
                int64_t count);
} pt_hines_kernels;

PT_DECLARE_PER_UNIT(pt_hines_kernels, pt_hines_host_kernels);
