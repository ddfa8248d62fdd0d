#include "qmc/model/quadrature.h"

#include <math.h>
#include <stdbool.h>

#include "qmc/model/cell.h"

static void add_point(qmc_quadrature *rule, const double direction[3], double weight) {
  double *point = rule->points[rule->count];
  for (int c = 0; c < 3; c++) point[c] = direction[c] / sqrt(qmc_dot(direction, direction));
  point[3] = weight;
  bool is_new = true;
  for (int32_t k = 0; k < rule->count; k++) is_new &= qmc_dot(point, rule->points[k]) < 1 - 1e-9;
  rule->count += is_new;
}

/* All that signs and cyclic changes of the axes make of a direction. */
static void add_orbit(qmc_quadrature *rule, double x, double y, double z, double weight) {
  const double given[] = {x, y, z};
  for (int k = 0; k < 24 && rule->count < QMC_MOST_POINTS; k++) {
    double direction[3];
    for (int c = 0; c < 3; c++) direction[(c + k / 8) % 3] = k >> c & 1 ? -given[c] : given[c];
    add_point(rule, direction, weight);
  }
}

void pt_qmc_quadrature(int32_t number, qmc_quadrature *rule) {
  /* The weights of an octahedron's corners, edges and faces, of the directions like (1, 1, 3), and
   * of an icosahedron's corners and faces. */
  static const double WEIGHTS[QMC_RULES + 1][6] = {
      [3] = {1.0 / 6},
      [4] = {0, 0, 0, 0, 1.0 / 12},
      [5] = {1.0 / 30, 1.0 / 15},
      [6] = {1.0 / 21, 4.0 / 105, 27.0 / 840},
      [7] = {0, 0, 27.0 / 840, 0, 5.0 / 168, 27.0 / 840},
      [8] = {4.0 / 315, 64.0 / 2835, 27.0 / 1280, 14641.0 / 725760}};
  const double golden = (1 + sqrt(5)) / 2;
  const double orbits[6][3] = {{1, 0, 0}, {1, 1, 0},      {1, 1, 1},
                               {1, 1, 3}, {0, 1, golden}, {0, golden, 1 / golden}};
  rule->count = 0;
  if (number == 1) add_point(rule, orbits[0], 1);
  for (int k = 0; k < 4 && number == 2; k++)
    add_point(rule, (double[]){k & 1 ? -1 : 1, k & 2 ? -1 : 1, k % 3 ? -1 : 1}, 0.25);
  for (int k = 0; k < 6; k++)
    if (WEIGHTS[number][k] > 0)
      add_orbit(rule, orbits[k][0], orbits[k][1], orbits[k][2], WEIGHTS[number][k]);
}
