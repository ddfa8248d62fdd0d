/* The inside of a context. */
#pragma once

#include <partita/parts.h>
#include <partita/report.h>

#include "base/timer.h"
#include "comm/placement.h"
#include "device/buffer.h"
#include "device/vector_unit.h"

enum { PT_TAG_HALO, PT_TAG_SHIFT, PT_TAG_ROUTE_COUNT, PT_TAG_ROUTE, PT_TAG_WRITE };

typedef struct {
  int64_t to_device, from_device, mpi;
} pt_byte_counts;

/* Lets a test watch the order of events. Called on the thread that does the work, with the name of
 * its timer; `part` is -1 for the wait for a halo. */
typedef void pt_observer(void *user, const char *event, int part, bool begins);

struct pt_context {
  MPI_Comm comm;
  int rank, ranks;
  int threads, devices;
  int first_device, node_devices;
  double rank_bytes; /* the memory of the rank that has least */
  pt_vector_unit unit;
  FILE *log; /* NULL except on rank 0 */
  pt_context_info info;
  char waste[PT_WASTE_SIZE]; /* a warning for when the first run begins */
  MPI_Request *requests;     /* two for each rank, so that starting an exchange cannot fail */

  pt_timers timers;
  pt_traffic traffic;
  int64_t mpi_bytes;
  double origin;                     /* when set-up began */
  double setup_seconds, run_seconds; /* set-up is 0 until the first run */
  pt_byte_counts run_bytes;
  pt_report report;
  pt_timing timings[PT_MAX_TIMERS];
  const pt_timing *timing_list[PT_MAX_TIMERS];

  struct pt_checkpoints *checkpoints; /* or NULL */

  pt_observer *observer;
  void *observer_user;
};

/* Local. Where this rank's part k lives: on its device k, or past those on one host thread. */
pt_place pt_place_of(pt_context *ctx, int part);

/* Local, and the same on all ranks. Refuses `count` items that take at least `size` bytes each, if
 * they cannot fit into the ranks together. `what` is their name in the plural. */
pt_status pt_check_memory(const pt_context *ctx, double count, double size, const char *what);

/* Local. Notes bytes handed to MPI to send. */
static inline void pt_count_sent(pt_context *ctx, size_t bytes) {
  if (ctx->ranks > 1) ctx->mpi_bytes += (int64_t)bytes;
}

/* Local. An MPI type for items of `size` bytes, for the caller to free. */
static inline MPI_Datatype pt_item_type(size_t size) {
  MPI_Datatype type;
  MPI_Type_contiguous((int)size, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  return type;
}

static inline void pt_observe(const pt_context *ctx, const char *event, int part, bool begins) {
  if (ctx->observer) ctx->observer(ctx->observer_user, event, part, begins);
}
