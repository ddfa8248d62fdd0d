/* The whole system's energy and pressure, for minimisers and barostats. */
#pragma once

#include "md/modules/thermometer.h"

/* Local. Of the last forces, whose energy must have been tallied, with the fixes that count. */
double pt_potential_energy(const pt_md *md);

/* The kinetic part of the last three components is there only `with_shear`. */
pt_status pt_pressure_tensor(pt_md *md, pt_thermometer *meter, bool with_shear,
                             double tensor[PT_TENSOR], double *mean);

/* Local. Takes the rest of the words, which name parts; with none, it gives all. */
enum { PT_FIX_PART = 8, PT_KINETIC_PART = 16, PT_ALL_PARTS = 31 };
#define PT_PARTS_USAGE "pair|bond|angle|dihedral|improper|kspace|fix"
unsigned pt_take_parts(pt_args *args);
