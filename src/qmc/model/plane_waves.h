/* The lowest real plane waves of a cell. */
#pragma once

#include "base/arena.h"
#include "qmc/model/orbitals.h"

/* Local. `*is_closed` says whether `count` orbitals fill whole shells. */
pt_status pt_qmc_plane_waves(pt_arena *arena, const qmc_cell *cell, int32_t count,
                             qmc_orbitals *orbitals, bool *is_closed);
