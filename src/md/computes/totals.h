/* The whole system's energy and pressure, for minimisers and barostats. */
#pragma once

#include "md/modules/thermometer.h"

/* Local. Of the last forces, whose energy must have been tallied, with the fixes that count. */
double pt_potential_energy(const pt_md *md);

pt_status pt_axial_pressures(pt_md *md, pt_thermometer *meter, pt_xyz *axial, double *mean);
