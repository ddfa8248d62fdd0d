/* The box's part of fix npt and nph, after Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177
 * (1994). */
#pragma once

#include "md/fixes/chain.h"
#include "md/fixes/load.h"

typedef struct {
  pt_load load;
  bool is_exact;                              /* it has that paper's terms of order 1/N */
  double masses[PT_TENSOR], rates[PT_TENSOR]; /* the last of strain */
  pt_chain chain;
} pt_barostat;

/* Local, unless they return a status and take a thermometer. `heat` is the target's kT. */
pt_status pt_barostat_create(const pt_md *md, pt_module *fix, pt_args *args, pt_barostat *barostat);
void pt_barostat_start(const pt_md *md, pt_barostat *barostat, double heat);

/* Each is half a step: of the chain, of the strain rates, of the velocities, and of the box. */
void pt_barostat_advance_chain(const pt_md *md, pt_barostat *barostat, double heat);
pt_status pt_barostat_push(pt_md *md, pt_barostat *barostat, pt_thermometer *meter,
                           double temperature);
void pt_barostat_drag(pt_md *md, const pt_barostat *barostat, const pt_thermometer *meter,
                      uint32_t group);
pt_status pt_barostat_stretch(pt_md *md, const pt_barostat *barostat);

double pt_barostat_energy(const pt_md *md, const pt_barostat *barostat, double heat);
void pt_barostat_carry(const pt_md *md, pt_barostat *barostat, pt_tape *tape);
