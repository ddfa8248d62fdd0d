/* Orbitals from a table of tricubic B-splines. Each walker reads its own place in the table, so
 * here alone a vector runs over the table's columns, for one walker after the other. */
#pragma once

#include "qmc/engine/phases.h"

/* Leaves the weights, as [axis][derivative][point], and gives each axis's first point. */
PT_INLINE void weigh_mesh(const qmc_splines *set, point at, bool with_derivatives, slot *weights,
                          indices corner[3]) {
  PT_UNROLLED for (int a = 0; a < 3; a++) {
    const real turns = dot(at, point_of(set->duals[a]));
    const real x = (turns - pt_real_floor(turns)) * (double)set->mesh[a];
    corner[a] = indices_of(lesser(x, real_of(set->mesh[a] - 1))); /* within it, even for NaN */
    curve basis[4];
    cubic_basis(x - real_of_indices(corner[a]), basis);
    PT_UNROLLED for (int k = 0; k < 4; k++) {
      slot *to = &weights[12 * a + k];
      to[0].v = basis[k].value;
      if (with_derivatives) to[4].v = basis[k].slope, to[8].v = basis[k].curvature;
    }
  }
}

PT_INLINE real weight_of(const slot *weights, int lane, int axis, int derivative, int k) {
  (void)lane;
  return real_of(LANE(weights[12 * axis + 4 * derivative + k].v, lane));
}

/* sums[x][y][z] becomes the derivative of those orders, by the mesh's coordinates. */
PT_INLINE void sum_over_mesh(const double *corner, const int64_t strides[3], const slot *weights,
                             int lane, int highest, real sums[3][3][3]) {
  PT_UNROLLED for (int i = 0; i < 4; i++) {
    real plane[3][3] = {0};
    PT_UNROLLED for (int j = 0; j < 4; j++) {
      const double *from = corner + i * strides[0] + j * strides[1];
      PT_UNROLLED for (int z = 0; z <= highest; z++) {
        real line = weight_of(weights, lane, 2, z, 0) * pt_real_load(from);
        PT_UNROLLED for (int k = 1; k < 4; k++) line =
            mad(weight_of(weights, lane, 2, z, k), pt_real_load(from + k * strides[2]), line);
        PT_UNROLLED for (int y = 0; y + z <= highest; y++) plane[y][z] =
            mad(weight_of(weights, lane, 1, y, j), line, plane[y][z]);
      }
    }
    PT_UNROLLED for (int x = 0; x <= highest; x++) {
      PT_UNROLLED for (int k = 0; k < 9; k++) {
        const int y = k / 3, z = k % 3;
        if (x + y + z <= highest)
          sums[x][y][z] = mad(weight_of(weights, lane, 0, x, i), plane[y][z], sums[x][y][z]);
      }
    }
  }
}

PT_INLINE field cartesian(const qmc_splines *set, real sums[3][3][3]) {
  field f = {sums[0][0][0]};
  PT_UNROLLED for (int a = 0; a < 3; a++) {
    f.gradient = along(f.gradient, sums[a == 0][a == 1][a == 2], point_of(set->steps[a]));
    PT_UNROLLED for (int b = 0; b <= a; b++) f.laplacian =
        mad(real_of(set->metric[a][b]),
            sums[(a == 0) + (b == 0)][(a == 1) + (b == 1)][(a == 2) + (b == 2)], f.laplacian);
  }
  return f;
}

/* Leaves one number for each column, or five. */
PT_INLINE void interpolate(const qmc_splines *set, const double *corner, const int64_t strides[3],
                           const slot *weights, int lane, bool with_derivatives, slot *columns) {
  const int width = with_derivatives ? 5 : 1;
  for (int64_t first = 0; first < set->columns; first += LANES) {
    real sums[3][3][3] = {0};
    sum_over_mesh(corner + first, strides, weights, lane, with_derivatives ? 2 : 0, sums);
    const field f = cartesian(set, sums);
    const real parts[] = {f.value, f.gradient.x, f.gradient.y, f.gradient.z, f.laplacian};
    PT_UNROLLED EACH_LANE(k) {
      if (first + k == set->columns) break;
      PT_UNROLLED for (int part = 0; part < width; part++)
          LANE(columns[(first + k) * width + part].v, lane) = LANE(parts[part], k);
    }
  }
}

/* The real part of p (a + i b), where the phase p turns with the wave vector k. */
PT_INLINE field bloch_part(phase p, point k, field a, field b) {
  const real even = mad(p.cos, a.value, -(p.sin * b.value)),
             odd = mad(p.sin, a.value, p.cos * b.value);
  const point even_slope = along(times(p.cos, a.gradient), -p.sin, b.gradient);
  const point odd_slope = along(times(p.sin, a.gradient), p.cos, b.gradient);
  return (field){even, along(even_slope, -odd, k),
                 p.cos * a.laplacian - p.sin * b.laplacian - 2 * dot(k, odd_slope) -
                     dot(k, k) * even};
}

/* Only the lanes in `lanes` get a result. */
PT_INLINE void spline_orbitals(const walker *w, const qmc_orbitals *orbitals, point at, truth lanes,
                               bool with_derivatives, slot *out) {
  const qmc_splines *set = &orbitals->splines;
  const int64_t n = orbitals->count, width = with_derivatives ? 5 : 1;
  const int64_t line = (set->mesh[2] + 3L) * set->columns;
  const int64_t strides[] = {(set->mesh[1] + 3) * line, line, set->columns};
  slot *weights = w->scratch + w->plan->orbital_work, *phases = weights + QMC_MESH_WEIGHTS;
  slot *columns = phases + 2L * set->k_point_count;
  indices corner[3];
  weigh_mesh(set, at, with_derivatives, weights, corner);
  for (int64_t k = 0; k < set->k_point_count; k++)
    put_phase(phases, k, phase_of(dot(at, point_of(&set->k_points[3 * k]))));
  EACH_LANE(k) {
    if (!LANE(lanes, k)) continue;
    const double *start = set->table + LANE(corner[0], k) * strides[0] +
                          LANE(corner[1], k) * strides[1] + LANE(corner[2], k) * strides[2];
    interpolate(set, start, strides, weights, k, with_derivatives, columns);
  }
  for (int64_t k = 0; k < n; k++) {
    const qmc_band band = set->bands[k];
    field f = get_field(&columns[band.column * width], with_derivatives);
    if (band.k_point >= 0) {
      const phase p = get_phase(phases, band.k_point);
      f = bloch_part(band.is_imaginary ? (phase){p.sin, -p.cos} : p,
                     times(real_of(2 * M_PI), point_of(&set->k_points[3L * band.k_point])), f,
                     get_field(&columns[(band.column + 1) * width], with_derivatives));
    }
    put_orbital(out, n, k, f, with_derivatives);
  }
}
