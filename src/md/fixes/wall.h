/* The potentials of walls. For host and device. */
#pragma once

#include "md/modules/module.h"

typedef enum { PT_WALL_LJ126, PT_WALL_LJ93, PT_WALL_HARMONIC } pt_wall_kind;

typedef struct {
  pt_wall_kind kind;
  double epsilon, sigma, cutoff; /* the last is 0 where there is no wall */
} pt_wall;

typedef struct {
  double energy, push; /* away from the wall */
} pt_wall_term;

static inline pt_wall_term pt_unshifted_wall_term(const pt_wall *wall, double distance) {
  const double ratio = wall->sigma / distance, cube = ratio * ratio * ratio, sixth = cube * cube;
  const double epsilon = wall->epsilon, depth = wall->cutoff - distance;
  if (wall->kind == PT_WALL_LJ126)
    return (pt_wall_term){4 * epsilon * sixth * (sixth - 1),
                          24 * epsilon * sixth * (2 * sixth - 1) / distance};
  if (wall->kind == PT_WALL_LJ93)
    return (pt_wall_term){epsilon * cube * (2.0 / 15 * sixth - 1),
                          epsilon * cube * (1.2 * sixth - 3) / distance};
  return (pt_wall_term){epsilon * depth * depth, 2 * epsilon * depth};
}

/* For a distance within the cutoff, where the energy is 0. */
static inline pt_wall_term pt_wall_term_at(const pt_wall *wall, double distance) {
  pt_wall_term term = pt_unshifted_wall_term(wall, distance);
  term.energy -= pt_unshifted_wall_term(wall, wall->cutoff).energy;
  return term;
}

static inline pt_wall_kind pt_wall_kind_in(const char *name) {
  return strstr(name, "lj126")  ? PT_WALL_LJ126
         : strstr(name, "lj93") ? PT_WALL_LJ93
                                : PT_WALL_HARMONIC;
}

/* Local. For the count of atoms that are on a wall or behind it. */
static inline pt_status pt_check_walls(const pt_md *md, const pt_module *fix, double behind) {
  if (behind == 0) return PT_OK;
  return PT_FAIL(PT_ERR_LOST_ATOM,
                 "%.0f atoms are on or behind a wall of fix %s at step %" PRId64
                 "; start them clear of it, or shorten the time step",
                 behind, fix->id.text, md->step);
}
