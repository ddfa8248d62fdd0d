/* A SONATA report of one variable. Rank 0 lays the file out, with room for all its frames. Each
 * rank then writes its own cells' columns straight into their places. */
#pragma once

#include "base/tape.h"
#include "neuro/model/model.h"

/* Starts as {0}. */
typedef struct {
  const pt_model *model;
  const pt_recording *recording;
  int descriptor; /* if it is open */
  bool is_open;
  pt_list shares; /* this rank's columns of each population */
  pt_list frames; /* of floats, not yet written */
  int64_t written_frames;
  int64_t bytes; /* on rank 0 */
} pt_report_file;

/* Collective. With the tape of a restart, it keeps the file that is there. Close it after a failure
 * too. */
pt_status pt_report_file_open(pt_report_file *file, const pt_model *model,
                              const pt_recording *recording, pt_tape *restart);

/* The rest are local. */

/* Takes the next frame, as a value for each of the model's probes. */
pt_status pt_report_file_add(pt_report_file *file, const double *values);

pt_status pt_report_file_flush(pt_report_file *file);

/* For a checkpoint: where all lies in the file; and that what was flushed is on the disk. */
void pt_report_file_carry(pt_report_file *file, pt_tape *tape);
pt_status pt_report_file_secure(const pt_report_file *file);

/* For a restart. The file has the frames of so many steps. */
pt_status pt_report_file_skip(pt_report_file *file, int64_t steps);

/* Says whether all has reached the disk. */
pt_status pt_report_file_close(pt_report_file *file);
