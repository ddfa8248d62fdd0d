#include <stdbool.h>

#include "neuro/hines/kernels.h"

#define EACH_VECTOR(i, piece)                                                                      \
  PT_UNROLLED for (int32_t k_ = 0, (i) = (piece).first; k_ < PT_PIECE_WIDTH / PT_WIDTH;            \
                   k_++, (i) += PT_WIDTH)

PT_INLINE pt_vec load_parents(const double *values, const int32_t *parents, bool is_regular) {
  return is_regular ? pt_load(values + *parents) : pt_gather32(values, parents);
}

PT_INLINE void store_parents(double *values, const int32_t *parents, bool is_regular,
                             pt_vec stored) {
  if (is_regular) {
    pt_store(values + *parents, stored);
  } else {
    PT_UNROLLED
    PT_EACH_LANE(k) values[parents[k]] = stored[k];
  }
}

PT_INLINE void eliminate(pt_cable_system s, const int32_t *parents, pt_piece piece,
                         bool is_regular) {
  EACH_VECTOR(i, piece) {
    const int32_t *above = parents + i;
    const pt_vec load = pt_load(s.load + i), source = pt_load(s.source + i),
                 down = pt_load(s.down + i);
    const pt_vec inverse = 1 / (load + down), share = pt_load(s.up + i) * inverse;
    store_parents(s.load, above, is_regular,
                  pt_fma(share, load, load_parents(s.load, above, is_regular)));
    store_parents(s.source, above, is_regular,
                  pt_fma(share, source, load_parents(s.source, above, is_regular)));
    pt_store(s.load + i, down * inverse);
    pt_store(s.source + i, source * inverse);
  }
}

PT_INLINE void substitute(pt_cable_system s, const int32_t *parents, pt_piece piece,
                          bool is_regular) {
  EACH_VECTOR(i, piece) {
    const pt_vec v = pt_fma(pt_load(s.load + i), load_parents(s.v, parents + i, is_regular),
                            pt_load(s.source + i));
    pt_store(s.v + i, v);
    pt_store(s.load + i, pt_load(s.rest_load + i));
    pt_store(s.source + i, pt_fma(pt_load(s.inertia + i), v, pt_load(s.rest_source + i)));
  }
}

static void solve(pt_cable_system s, const int32_t *parents, const pt_piece *pieces,
                  int64_t count) {
  for (int64_t k = count - 1; k >= 0; k--) {
    const pt_piece piece = pieces[k];
    if (piece.is_regular) eliminate(s, parents, piece, true);
    else if (piece.count == PT_PIECE_WIDTH) eliminate(s, parents, piece, false);
    else
      for (int32_t i = piece.first; i < piece.first + piece.count; i++)
        pt_eliminate_node(s, i, parents[i]);
  }
  for (int64_t k = 0; k < count; k++) {
    const pt_piece piece = pieces[k];
    if (piece.is_regular) substitute(s, parents, piece, true);
    else if (piece.count == PT_PIECE_WIDTH) substitute(s, parents, piece, false);
    else
      for (int32_t i = piece.first; i < piece.first + piece.count; i++)
        pt_substitute_node(s, i, parents[i]);
  }
}

const pt_hines_kernels PT_PER_UNIT(pt_hines_host_kernels) = {solve};
