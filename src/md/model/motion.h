/* Sums over a group of atoms, wherever they are. */
#pragma once

#include "md/part.h"

double pt_group_size(pt_md *md, uint32_t group);

double pt_group_mass(pt_md *md, uint32_t group);

/* Of the positions as they are. As in lmp, an empty group has them at 1e20, the wrong way round. */
void pt_group_bounds(pt_md *md, uint32_t group, pt_xyz *lo, pt_xyz *hi);

/* The second moments of mass about the centre of mass. */
void pt_group_moments(pt_md *md, uint32_t group, double moments[PT_TENSOR]);

/* Of unwrapped positions. Zero for an empty group. */
pt_xyz pt_centre_of_mass(pt_md *md, uint32_t group);
pt_xyz pt_mean_velocity(pt_md *md, uint32_t group);

/* Multiplies the velocities, axis by axis. Local. */
void pt_scale_velocities(pt_md *md, uint32_t group, pt_xyz factors);

/* Takes out the velocity of the centre of mass, along the axes that are 1. */
void pt_stop_drift(pt_md *md, uint32_t group, pt_xyz axes);

/* Takes out the rigid rotation about the centre of mass. */
void pt_stop_rotation(pt_md *md, uint32_t group);
