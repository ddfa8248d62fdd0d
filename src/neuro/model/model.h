/* A rank's share of a network, between the readers that fill it and the engine that runs it.
 *
 * Every node of every population has an index over all ranks, a virtual one too. A rank owns a run
 * of them, and knows only its own cells and what arrives at them. */
#pragma once

#include "comm/layout.h"
#include "comm/warnings.h"
#include "neuro/model/cable.h"
#include "neuro/model/membrane.h"

typedef struct {
  const char *name;
  int64_t first, size;
  const int64_t *ids; /* rising; NULL if they count from 0 */
  int64_t cells;      /* of its nodes, those that are not virtual */
} pt_population;

/* What cells of one shape and one set of parameters share. */
typedef struct {
  bool is_point;          /* an IntFire1, which has no cable */
  double tau, refractory; /* of an IntFire1, in ms */
  pt_cable cable;
  pt_membrane membranes[PT_REGIONS];
  int64_t serial;
} pt_cell_kind;

typedef struct {
  int64_t index;
  const pt_cell_kind *kind;
} pt_cell;

/* A point process, and the one source that it listens to. A clamp listens to a source of its own,
 * with a negative index. The ends of a gap junction have the sources 2k and 2k + 1, and its
 * conductance for a weight. */
typedef struct {
  int32_t cell, node;       /* in this rank's list, and in the cable */
  const pt_insertion *kind; /* NULL on an IntFire1 */
  int64_t source;
  int64_t edge; /* decides the order of what happens at one time and place */
  double weight, delay;
} pt_synapse;

/* A virtual cell's spike, of size 1, or a clamp's change to a new current. */
typedef struct {
  double time, size;
  int64_t source;
} pt_stimulus;

/* A variable of some compartments, to be saved after every `interval` steps. */
typedef struct {
  const char *name, *file, *variable;
  const char *path; /* where it was asked for */
  int64_t line;
  int64_t first_step, interval, frames; /* the first frame follows that step */
  int64_t first_probe, probes;
} pt_recording;

/* The frame that is saved after a step, counting both from 0; or -1. */
static inline int64_t pt_frame_after(const pt_recording *recording, int64_t step) {
  const int64_t since = step - recording->first_step, frame = since / recording->interval;
  return since >= 0 && since % recording->interval == 0 && frame < recording->frames ? frame : -1;
}

typedef struct {
  int32_t cell, node, section, recording;
} pt_probe;

/* Starts as {ctx}. */
typedef struct {
  pt_context *ctx;
  pt_arena arena;
  pt_warnings warnings;
  pt_catalog *catalog;

  pt_conditions conditions;
  double v_init, threshold, tstop, dl;
  int64_t steps;
  int digits; /* to which morphologies are rounded */

  pt_list populations;
  pt_layout layout;
  int64_t kinds;
  pt_list cells; /* by index */
  pt_list synapses, stimuli;
  int64_t clamp_sources;
  pt_insertion *clamp, *gap; /* the kinds of those synapses */

  const char *output_dir, *spikes_file, *spikes_csv; /* the files may be NULL */
  bool sorts_by_id;
  pt_list recordings, probes;
} pt_model;

/* Collective. First agrees on `status`. Once the conditions and tstop are set: counts the steps,
 * and opens the catalog. */
pt_status pt_model_begin(pt_model *model, const char *mechanisms_dir, pt_status status);

/* Local. */
void pt_model_destroy(pt_model *model);

/* Local. A new kind with bare membranes, and with the cable of `morphology` unless that is NULL. */
pt_status pt_model_add_kind(pt_model *model, const pt_morphology *morphology, pt_cell_kind **kind);

/* Gives the kinds of the nodes from `first` on; NULL for a virtual one. Local. */
typedef pt_status pt_kind_source(void *argument, int64_t first, int64_t count,
                                 const pt_cell_kind **kinds);

/* Collective. Shares the populations' nodes among the parts by their cost, and lists this rank's.
 */
pt_status pt_model_distribute(pt_model *model, pt_kind_source *source, void *argument);

/* The rest are local. */

static inline const pt_cell *pt_cell_of(const pt_model *model, int64_t cell) {
  return (const pt_cell *)model->cells.items + cell;
}

/* How many of this rank's cells have a lower index. */
int64_t pt_cells_before(const pt_model *model, int64_t index);

const pt_population *pt_population_of(const pt_model *model, int64_t index);
const pt_population *pt_population_named(const pt_model *model, const char *name); /* or NULL */
int64_t pt_node_id(const pt_population *population, int64_t index);
int64_t pt_index_of(const pt_population *population, int64_t node_id); /* or -1 */

/* A current that holds from one time until another. */
typedef struct {
  double begin, end, amplitude;
} pt_pulse;

/* Makes sources for the pulses, from `*first` downwards: several if they overlap. Sorts them. All
 * ranks add the same ones. */
pt_status pt_model_add_pulses(pt_model *model, pt_pulse *pulses, int64_t count, int64_t *first);

/* Clamps a node with all sources from `first` down to the last that was made. */
pt_status pt_model_add_clamp(pt_model *model, int64_t first, int32_t cell, int32_t node);
