/* A model that runs: this rank's parts, and the exchange of spikes and voltages between all parts.
 */
#pragma once

#include "comm/halo.h"
#include "neuro/engine/part.h"
#include <partita/digest.h>

/* Starts as {model}. */
typedef struct {
  pt_model *model;
  pt_ordering ordering;
  int parts;
  pt_part *part;

  int epoch_steps; /* the most that the least delay allows */
  int64_t step;    /* so far */
  double time;
  pt_epoch epoch; /* the last one */
  pt_list spikes; /* of this rank's cells in that epoch, in no order */
  pt_list frames; /* of that epoch: for each frame, a double for each of the model's probes */
  int64_t spike_count;
  pt_digest spike_digest;

  pt_list listeners; /* which ranks hear which of this rank's cells */
  pt_route route;
  int64_t next_stimulus, stimuli_due;

  pt_halo *halo;      /* NULL without gap junctions */
  double **own_ports; /* of each part */
  pt_timer stepping;  /* the blocks' steps, since the times were last reported */
  int64_t reported_steps;
} pt_network;

/* Collective. Builds and initialises the model's cells, and frees its synapses. Destroy the network
 * after a failure too. */
pt_status pt_network_build(pt_network *network, pt_ordering ordering);

/* Local. */
void pt_network_destroy(pt_network *network);

/* Collective. First agrees on `status`. Runs an epoch that ends at `last_step` or before. */
pt_status pt_network_advance(pt_network *network, int64_t last_step, pt_status status);

/* Local. Moves the times of the steps' stages into the context's timers. */
void pt_network_report_times(pt_network *network);

/* For the two files that build and run a network. */

typedef struct {
  int64_t source, rank;
} pt_listener;

/* Collective. Plans the halo of the gap junctions, if there are any. */
pt_status pt_gaps_connect(pt_network *network);

/* Collective. Takes all steps of the epoch, each after an exchange of voltages. */
void pt_gaps_run_epoch(pt_network *network);
