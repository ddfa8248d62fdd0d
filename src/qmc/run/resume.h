/* qmc's part in a checkpoint: a section between two launches. All calls are collective. */
#pragma once

#include "qmc/run/section.h"

/* Local. What a restart needs before it reads the input; and then before the section begins. */
void pt_qmc_carry_counts(qmc_run *run, pt_tape *tape);
void pt_qmc_carry_run(qmc_run *run, pt_tape *tape);

/* In place of dealing the walkers. */
pt_status pt_qmc_restore_walk(qmc_walk *walk);

/* A method calls this once its files are open, with what carries its own state. During a restart it
 * gets that state back, and the restart ends. */
pt_status pt_qmc_enter_method(qmc_walk *walk, qmc_method_carrier *carry, void *method);

/* After so many more steps. Saves the run, if that is due. */
pt_status pt_qmc_offer_checkpoint(qmc_walk *walk, int64_t steps);
