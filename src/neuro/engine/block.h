/* Cells that take their steps together. A device has one block. The host has many, each small
 * enough to stay in the cache for a whole epoch. All calls are local.
 *
 * All of a block's doubles lie in one pool: the arrays of its cable system, voltages first, and
 * then each group's columns. */
#pragma once

#include "neuro/engine/copies.h"
#include "neuro/engine/epoch.h"
#include "neuro/engine/queue.h"
#include "neuro/hines/hines.h"
#include "neuro/model/model.h"

enum { PT_ID_CELL_SHIFT = 36 }; /* an instance's id starts with the index of its cell */

/* The instances of one mechanism, by rising node. */
typedef struct {
  const pt_mechanism *mechanism;
  bool is_ion;
  pt_mechanism_kernels kernels;
  pt_instances instances;
  int64_t offset; /* in the pool */
  pt_buffer nodes, constants;
  pt_pattern pulls, pushes; /* of ions' quantities, before and after a kernel */
  int64_t *ids;             /* the same on any number of parts */
} pt_group;

typedef struct {
  int64_t key;
  int64_t voltage, partner; /* in the pool */
} pt_gap_end;

typedef enum {
  PT_TIME_EVENTS,
  PT_TIME_CURRENTS,
  PT_TIME_SOLVE,
  PT_TIME_STATES,
  PT_STAGES
} pt_stage;

/* Starts as {place, cells, cell_count}. */
typedef struct {
  pt_place place;
  const int32_t *cells; /* in the model's list */
  int32_t cell_count;
  int32_t *first_node; /* of each cell */
  int32_t *position;   /* in the arrays, of each cell's nodes */
  int64_t node_count, stride;
  pt_hines hines;
  pt_buffer pool;

  pt_list groups; /* in the order in which they work */
  pt_pattern ion_currents;
  pt_queue queue;
  int64_t next_batch;

  double threshold;
  pt_buffer detectors, findings;

  pt_pattern probes;
  pt_list probe_numbers; /* of int64_t, in the model's list */
  pt_buffer frames;

  pt_list gap_ends;
  pt_pattern to_ports, from_ports;

  double seconds[PT_STAGES]; /* of some steps only, since a clock is slow to read */
  pt_arena arena;
} pt_block;

/* Finds a model's synapses or probes: those of a cell are order[first[cell]] and on. */
typedef struct {
  int64_t *first, *order;
} pt_by_cell;

typedef struct {
  const pt_model *model;
  pt_by_cell synapses, probes;
  pt_ordering ordering;
} pt_blueprint;

/* Builds and initialises a block that will not move, and adds its pt_connections to the list.
 * Destroy it after a failure too. */
pt_status pt_block_build(pt_block *block, const pt_blueprint *blueprint, pt_list *connections);
void pt_block_destroy(pt_block *block);

/* The trees of some of a model's cells, for the caller to free. */
pt_status pt_shapes_of(const pt_model *model, const int32_t *cells, int64_t count,
                       pt_shape **shapes);

/* Computes the currents once, as NEURON does at the start, for the variables that this sets. */
void pt_block_prime(const pt_block *block);

pt_status pt_block_begin_epoch(pt_block *block, const pt_epoch *epoch);
void pt_block_step(pt_block *block, const pt_epoch *epoch, int step);

/* Adds the epoch's pt_spikes to the list, and puts the probes' values into `frames`, which has a
 * row for each frame and a column for each of the model's probes. */
pt_status pt_block_end_epoch(pt_block *block, const pt_model *model, const pt_epoch *epoch,
                             pt_list *spikes, double *frames);

static inline pt_group *pt_group_of(const pt_block *block, int64_t k) {
  return (pt_group *)block->groups.items + k;
}
