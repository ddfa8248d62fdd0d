/* SONATA's spike files, in HDF5 and as a table. Spikes pass through rank 0 a stretch of the run at
 * a time, so that the files grow in order of time, and no rank ever holds them all. */
#pragma once

#include "io/hdf5.h"
#include "io/journal.h"
#include "neuro/engine/epoch.h"
#include "neuro/model/model.h"

/* Starts as {0}. */
typedef struct {
  const pt_model *model;
  pt_h5 spikes; /* the group, on rank 0 */
  pt_journal table;
  pt_list waiting; /* of pt_spike */
} pt_spike_file;

/* Collective. Close it after a failure too. */
pt_status pt_spike_file_open(pt_spike_file *file, const pt_model *model);

/* Collective. Writes the waiting spikes. In order of id, they wait until `is_last`. */
pt_status pt_spike_file_flush(pt_spike_file *file, bool is_last);

/* Local. */
void pt_spike_file_close(pt_spike_file *file);

/* For qsort: by time, and then by cell. */
int pt_compare_spikes(const void *a, const void *b);

/* Local. Creates a file with the attributes that mark it as SONATA's, and its folder. */
pt_status pt_create_sonata_file(const char *path, pt_h5 *root);
