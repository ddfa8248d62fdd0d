/* The options for checkpoints, and the signals that ask for one. */
#pragma once

#include <partita/checkpoint.h>

#include "command.h"

extern const option SAVING_OPTIONS[];

/* Before MPI starts, so that an early request is not fatal. */
void catch_signals(void);

/* Once the options are parsed. Complains of those that do not go together. */
void settle_saving(const command *chosen);

/* Collective. `*checkpoints` stays NULL unless they are asked for. */
pt_status begin_saving(const invocation *call, pt_checkpoints **checkpoints);
