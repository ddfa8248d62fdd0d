/* Rules for the mean of a function over a sphere. */
#pragma once

#include <stdint.h>

enum { QMC_RULES = 8, QMC_MOST_POINTS = 50 };

typedef struct {
  int32_t count;
  double points[QMC_MOST_POINTS][4]; /* a direction, and its weight */
} qmc_quadrature;

/* Local. Rules 1 to 8 are exact up to l = 0, 2, 3, 5, 5, 7, 9 and 11. */
void pt_qmc_quadrature(int32_t number, qmc_quadrature *rule);
