/* A SONATA report of one variable. Rank 0 lays the file out, with room for all its frames. Each
 * rank then writes its own cells' columns straight into their places. */
#pragma once

#include "neuro/model.h"

/* Starts as {0}. */
typedef struct {
  const pt_model *model;
  const pt_recording *recording;
  int descriptor; /* if it is open */
  bool is_open;
  pt_list shares; /* this rank's columns of each population */
  pt_list frames; /* of floats, not yet written */
  int64_t written_frames;
} pt_report_file;

/* Collective. Close it after a failure too. */
pt_status pt_report_file_open(pt_report_file *file, const pt_model *model,
                              const pt_recording *recording);

/* The rest are local. */

/* Takes the next frame, as a value for each of the model's probes. */
pt_status pt_report_file_add(pt_report_file *file, const double *values);

pt_status pt_report_file_flush(pt_report_file *file);

/* Says whether all has reached the disk. */
pt_status pt_report_file_close(pt_report_file *file);
