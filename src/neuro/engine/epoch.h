/* A run of steps no longer than the least delay, so that its spikes act only after it. */
#pragma once

#include <stdint.h>

enum { PT_MOST_EPOCH_STEPS = 64, PT_NO_FRAME = -1 };

/* Times are NEURON's running sums of half steps, whose rounding decides some events' steps. */
typedef struct {
  int64_t first_step;
  int steps, frames;
  double starts[PT_MOST_EPOCH_STEPS + 1];
  double middles[PT_MOST_EPOCH_STEPS]; /* a step takes the events that are due up to here */
  int frame[PT_MOST_EPOCH_STEPS];      /* where the probes go after each step */
} pt_epoch;

typedef struct {
  double time;
  int64_t index; /* of the cell */
} pt_spike;
