/* The inside of a pt_neuro. */
#pragma once

#include <partita/neuro.h>

#include "neuro/engine/network.h"
#include "neuro/formats/report_file.h"
#include "neuro/formats/spike_file.h"

struct pt_neuro {
  pt_neuro_options options;
  pt_model model;
  pt_network network;
  bool has_failed;
  uint64_t input_hash; /* for checkpoints */

  bool has_open_files;
  pt_spike_file spike_file;
  pt_report_file *reports; /* one for each recording */
  int64_t flushed_step;
  pt_list kept_spikes;

  pt_neuro_info state;
  char digest[PT_DIGEST_TEXT_SIZE];
  pt_neuro_spikes spikes;
  pt_neuro_voltages voltages;
  pt_arena spike_arena, voltage_arena;
};

/* Collective. Fills in what never changes of the state. The model still has its synapses. */
void pt_neuro_take_stock(pt_neuro *neuro);

/* Collective, in resume.c. The first is for between two epochs, with the files flushed. A restart
 * calls the second once the input is read, and the third once the files are open. */
pt_status pt_neuro_save(pt_neuro *neuro);
pt_status pt_neuro_check_restart(const pt_neuro *neuro);
pt_status pt_neuro_restore(pt_neuro *neuro);
