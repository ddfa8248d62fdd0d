/* A network's part in a checkpoint, between two epochs. All calls are collective, but their status
 * is local. */
#pragma once

#include "io/snapshot.h"
#include "neuro/engine/network.h"

pt_status pt_network_save(pt_network *network, pt_snapshot *shot);

/* For a network that was just built. */
pt_status pt_network_restore(pt_network *network, pt_snapshot *shot);
