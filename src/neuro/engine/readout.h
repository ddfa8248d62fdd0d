/* Reads a network's state back from its parts. */
#pragma once

#include "neuro/engine/network.h"

/* Local. Cell k of the model gets its nodes' voltages from voltages[first_node[k]] on. Both arrays
 * are in the arena. */
pt_status pt_read_voltages(const pt_network *network, pt_arena *arena, int64_t **first_node,
                           double **voltages);

/* Local. Adds the voltages, the states and the spikes so far. */
pt_status pt_digest_network(const pt_network *network, pt_digest *digest);

/* Collective. */
pt_status pt_measure_ordering(const pt_network *network, pt_ordering ordering,
                              pt_ordering_figures *figures);
