/* The events on their way to some cells. They wait on the host, and go to the cells' place once for
 * each epoch, sorted. All calls are local. */
#pragma once

#include "base/memory.h"
#include "device/buffer.h"
#include "neuro/mechanisms/kernels.h"

typedef struct {
  double time, weight;
  int64_t edge;
  int32_t instance;
  int16_t group, step;
} pt_arrival;

/* The events of one step for one group of instances. */
typedef struct {
  int step, group;
  int64_t first, count;
} pt_batch;

/* Starts as {0}. */
typedef struct {
  pt_list waiting, due; /* of pt_arrival */
  pt_list batches;      /* by step */
  pt_buffer events;     /* staged; one for each that is due */
} pt_queue;

/* What a source's spike sets off. */
typedef struct {
  int64_t source, edge;
  double weight, delay;
  pt_queue *queue;
  int32_t instance;
  int16_t group;
} pt_connection;

/* Takes the events that are due by the last of the rising `limits`. An event's step is that of the
 * first limit that it does not exceed. One instance's events go by time, and then by edge. */
pt_status pt_queue_release(pt_queue *queue, const pt_place *place, const double *limits, int steps);

void pt_queue_destroy(pt_queue *queue);
