/* The files of write_restart, which have the format of checkpoints. They hold the system, as lmp's
 * do, and not the script's place. */
#pragma once

#include "md/md.h"

/* A * in the name stands for the step. */
pt_status pt_write_restart(pt_md *md, const char *pattern);

/* Makes the box and its atoms. A * stands for the latest step that has a file. After a failure
 * there is no box. */
pt_status pt_read_restart(pt_md *md, const char *pattern);

/* Local. For the command `restart`. */
static inline bool pt_restart_is_due(const pt_md *md) {
  return md->restarts.every && md->step % md->restarts.every == 0;
}
pt_status pt_write_planned_restart(pt_md *md);
