/* All that a solver of your own needs, apart from its kernels: those use partita/loops.h.
 * docs/tutorial.md walks through one. */
#pragma once

#include <partita/buffer.h>
#include <partita/digest.h>
#include <partita/halo.h>
#include <partita/layout.h>
#include <partita/parts.h>
#include <partita/route.h>
#include <partita/state.h>
#include <partita/sums.h>
