/* md's part in a checkpoint: a run between two steps. script/history.h says how a restart gets to
 * that run. All calls are collective. */
#pragma once

#include "md/run/run.h"

/* Between two steps. Saves the run, if that is due. */
pt_status pt_run_offer_checkpoint(pt_run *run);

/* Before the engine starts: puts the atoms into the store as they were at the last rebuild, so that
 * the lists are those of then. */
pt_status pt_run_restore_atoms(pt_run *run);

/* Once it has started: brings all else up to the saved step, and ends the restart. */
pt_status pt_run_restore_rest(pt_run *run);
