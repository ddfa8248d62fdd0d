/* Sums over a group of atoms, wherever they are. */
#pragma once

#include "md/part.h"

double pt_group_size(pt_md *md, uint32_t group);

/* Of unwrapped positions. Zero for an empty group. */
pt_xyz pt_centre_of_mass(pt_md *md, uint32_t group);
pt_xyz pt_mean_velocity(pt_md *md, uint32_t group);

/* Multiplies the velocities, axis by axis. Local. */
void pt_scale_velocities(pt_md *md, uint32_t group, pt_xyz factors);

/* Between runs. Takes out the rigid rotation about the centre of mass. */
void pt_stop_rotation(pt_md *md, uint32_t group);
