/* Energy minimisation. */
#pragma once

#include "md/fixes/box_relax.h"
#include "md/run/run.h"

typedef struct {
  double energy_tolerance, force_tolerance;
  int64_t most_iterations, most_evaluations;
} pt_minimize_limits;

enum { PT_DESCENT_MEMORY = 1 + 2 * PT_TENSOR };

/* A minimisation under way. */
typedef struct {
  pt_run *run;
  pt_minimize_limits limits;
  int columns[2];                   /* of pt_xyz, for the method's own use */
  double memory[PT_DESCENT_MEMORY]; /* all else that it keeps from one iteration to the next */
  double energy, previous_energy;
  double force2;             /* the squared norm */
  const pt_relaxer *relaxer; /* or NULL */
  double pulls[PT_TENSOR];   /* on the box's strains, which the energy and the norm include */
  int64_t evaluations;
  const char *stop; /* the reason, in lmp's words, once there is one */
} pt_descent;

#define PT_LARGEST_MOVE 0.1 /* of any coordinate in one iteration */

struct pt_minimizer {
  int columns;
  void (*begin)(pt_descent *descent);        /* local: sets the memory */
  pt_status (*descend)(pt_descent *descent); /* until there is a reason to stop */
  bool starts_at_rest, can_strain;
};

extern const pt_minimizer PT_MINIMIZER_CG, PT_MINIMIZER_FIRE;

pt_status pt_minimize(pt_md *md, pt_minimize_limits limits);

/* For the methods. */

/* Local. Sets a column to `keep` times itself plus `factor` times another. */
void pt_blend_columns(pt_md *md, int column, double keep, double factor, int other);

/* Brings the forces, the energy and the norm up to the positions. */
pt_status pt_descent_evaluate(pt_descent *descent);

/* Local. Says whether there is to be another. */
bool pt_descent_begin_iteration(pt_descent *descent);

/* Checks the tolerances, that for the energy only if it `counts`, and writes the output. */
pt_status pt_descent_end_iteration(pt_descent *descent, bool counts);
