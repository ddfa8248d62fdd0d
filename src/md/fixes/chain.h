/* A Nosé-Hoover chain, after Martyna, Klein and Tuckerman, J. Chem. Phys. 97, 2635 (1992). */
#pragma once

#include "base/tape.h"

enum { PT_MOST_LINKS = 16 };

/* Starts as {links}, which may be 0. All calls are local. */
typedef struct {
  int links;
  double drag; /* the share of its rates that each half step takes, for a time step of 1 */
  double masses[PT_MOST_LINKS], positions[PT_MOST_LINKS];
  double rates[PT_MOST_LINKS + 1]; /* the one after the last stays 0 */
  double pulls[PT_MOST_LINKS];
} pt_chain;

/* `heat` is kT throughout. The first link stands for so many degrees of freedom. */
void pt_chain_weigh(pt_chain *chain, double heat, double freedoms, double damping);

/* When a run starts. */
void pt_chain_start(pt_chain *chain, double heat);

/* Half of a time step, for twice a kinetic energy and its target. Gives the velocities' factor. */
double pt_chain_advance(pt_chain *chain, double twice_kinetic, double target, double heat,
                        double timestep);

double pt_chain_energy(const pt_chain *chain, double target, double heat);

void pt_chain_carry(pt_chain *chain, pt_tape *tape);
