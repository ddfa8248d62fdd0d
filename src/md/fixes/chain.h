/* A Nosé-Hoover chain, after Martyna, Klein and Tuckerman, J. Chem. Phys. 97, 2635 (1992). */
#pragma once

enum { PT_LINKS = 3 };

/* Starts as {0}. All calls are local. */
typedef struct {
  double masses[PT_LINKS], positions[PT_LINKS];
  double rates[PT_LINKS + 1]; /* the last stays 0 */
  double pulls[PT_LINKS];
} pt_chain;

/* `heat` is kT throughout. The first link stands for so many degrees of freedom. */
void pt_chain_weigh(pt_chain *chain, double heat, double freedoms, double damping);

/* When a run starts. */
void pt_chain_start(pt_chain *chain, double heat);

/* Half of a time step, for twice a kinetic energy and its target. Gives the velocities' factor. */
double pt_chain_advance(pt_chain *chain, double twice_kinetic, double target, double heat,
                        double timestep);

double pt_chain_energy(const pt_chain *chain, double target, double heat);
