/* The files that grow as a run goes. A checkpoint notes their lengths, and a restart cuts them back
 * to those. All calls are local, and only rank 0 has such files. */
#pragma once

#include <stdio.h>

#include "base/tape.h"

/* Starts as {0}. */
typedef struct {
  pt_list files;   /* those that are open, or may be opened again to be appended to */
  pt_list lengths; /* as the last checkpoint has them */
} pt_growing_files;

/* As pt_open_for_writing. A file that `is_mute` drops all until pt_growing_resume. */
pt_status pt_growing_open(pt_growing_files *all, const char *path, bool append, bool is_mute,
                          FILE **file);

/* For a file that may be opened later, so that checkpoints note its length from now on. */
pt_status pt_growing_foresee(pt_growing_files *all, const char *path);

/* Before the file is closed. */
void pt_growing_forget(pt_growing_files *all, FILE *file, bool may_be_continued);

/* Before the lengths are written, all that they count is on the disk. */
pt_status pt_growing_carry(pt_growing_files *all, pt_tape *tape);

pt_status pt_growing_resume(const pt_growing_files *all, FILE *log);

/* The warning for an output file that lacks what it had at the checkpoint. */
void pt_warn_of_lost_output(FILE *log, const char *path);

void pt_growing_destroy(pt_growing_files *all);
