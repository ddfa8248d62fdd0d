/* The halves of a velocity Verlet step, for the fixes that integrate. */
#pragma once

#include "md/modules/module.h"

/* All are local. */

/* Half a kick by the forces. */
void pt_kick(pt_md *md, uint32_t group);

/* The same, and a whole drift. */
void pt_kick_and_drift(pt_md *md, uint32_t group);

void pt_drift(pt_md *md, uint32_t group);
