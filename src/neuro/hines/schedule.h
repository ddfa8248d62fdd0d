/* Renumbers the nodes of trees, so that a warp's lanes can solve many at once.
 *
 * Each warp has a run of cycles, and each cycle a run of up to 32 nodes. A node's parent is in an
 * earlier cycle. So are those of its siblings that have taller subtrees, or equally tall ones and a
 * lower number: elimination goes backwards, and so adds siblings in one order in any schedule. */
#pragma once

#include <partita/forest.h>

#include "base/arena.h"

enum { PT_WARP = 32 };

/* Node 0 is the root. Every other one's parent has a lower number. */
typedef struct {
  int32_t size;
  const int32_t *parents;
} pt_shape;

/* Starts as {0}. */
typedef struct {
  pt_ordering ordering;
  int32_t nodes, warps, cycles;
  int32_t *position;    /* the new number of each node, tree after tree */
  int32_t *parent;      /* by new numbers; a root is its own */
  int32_t *first_cycle; /* of each warp, and the number of cycles */
  int32_t *first_node;  /* of each cycle, and the number of nodes */
  pt_arena arena;
} pt_schedule;

/* `ordering` is not PT_ORDERING_AUTO. Destroy the schedule after a failure too. */
pt_status pt_schedule_create(const pt_shape *trees, int64_t count, pt_ordering ordering,
                             pt_schedule *schedule);
void pt_schedule_destroy(pt_schedule *schedule);

/* Adds to the counts, and raises `*longest` to the cycles of the longest warp. */
void pt_schedule_measure(const pt_schedule *schedule, pt_ordering_figures *figures,
                         int64_t *longest);

pt_status pt_check_ordering(pt_ordering ordering);
