/* The box's part of fix npt, after Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177 (1994), with
 * the strain energy of Shinoda, Shiga and Mikami, Phys. Rev. B 69, 134103 (2004). */
#pragma once

#include "md/fixes/chain.h"
#include "md/modules/thermometer.h"

/* Starts as {0}, which holds no axis. */
typedef struct {
  bool holds[3], coupled;
  bool by_axis; /* the script names single axes */
  int axes;     /* how many it holds */
  pt_xyz starts, stops, dampings;
  pt_xyz targets, masses, rates; /* the last of strain */
  double mean_target;
  pt_xyz centre;
  pt_box reference; /* the box at its first run */
  pt_chain chain;
} pt_barostat;

/* Local, unless they return a status and take a thermometer. `heat` is the target's kT. */

pt_status pt_barostat_create(const pt_md *md, pt_barostat *barostat, pt_args *args);
void pt_barostat_start(const pt_md *md, pt_barostat *barostat, double heat);
void pt_barostat_aim(const pt_md *md, pt_barostat *barostat);

/* Each is half a step: of the chain, of the strain rates, of the velocities, and of the box. */
void pt_barostat_advance_chain(const pt_md *md, pt_barostat *barostat, double heat);
pt_status pt_barostat_push(pt_md *md, pt_barostat *barostat, pt_thermometer *meter,
                           double temperature);
void pt_barostat_drag(pt_md *md, const pt_barostat *barostat, const pt_thermometer *meter,
                      uint32_t group);
pt_status pt_barostat_stretch(pt_md *md, const pt_barostat *barostat);

double pt_barostat_energy(const pt_md *md, const pt_barostat *barostat, double heat);

void pt_barostat_carry(const pt_md *md, pt_barostat *barostat, pt_tape *tape);
