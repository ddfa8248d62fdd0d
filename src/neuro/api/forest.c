/* The solver alone, for a caller's own trees. */
#include <string.h>

#include "base/integers.h"
#include "comm/task.h"
#include "neuro/hines/hines.h"

enum { UP = PT_CABLE_ARRAYS, ARRAYS };

typedef struct {
  int64_t first_tree, stride;
  pt_schedule schedule;
  pt_hines hines;
  pt_buffer arrays;
} part;

struct pt_forest {
  pt_context *ctx;
  pt_ordering ordering;
  int parts;
  part *part; /* and one more, for its first_tree */
  int64_t trees;
  pt_shape *shapes;
  int64_t *tree_start;
  int64_t *given; /* the caller's number of each node, tree after tree */
  const double *diagonal, *lower, *upper, *b;
  double *x;
  pt_arena arena;
};

static pt_status check_parents(int64_t nodes, const int64_t *parents) {
  if (nodes < 0 || nodes >= INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT,
                   "a forest cannot have %" PRId64 " nodes; give from 0 to below 2^31", nodes);
  for (int64_t k = 0; k < nodes; k++)
    if (parents[k] < -1 || parents[k] >= k)
      return PT_FAIL(PT_ERR_INPUT,
                     "the parent of node %" PRId64 " is %" PRId64 "; give an earlier node, or -1",
                     k, parents[k]);
  return PT_OK;
}

static pt_status find_trees(pt_forest *forest, int64_t nodes, const int64_t *parents,
                            pt_arena *scratch) {
  int32_t *tree, *within, *own_parents;
  for (int64_t k = 0; k < nodes; k++) forest->trees += parents[k] < 0;
  PT_PASS(PT_TAKE(scratch, tree, nodes));
  PT_PASS(PT_TAKE(scratch, within, nodes));
  PT_PASS(PT_TAKE(scratch, own_parents, nodes));
  PT_PASS(PT_TAKE(scratch, forest->shapes, forest->trees));
  PT_PASS(PT_TAKE(&forest->arena, forest->tree_start, forest->trees + 1));
  PT_PASS(PT_TAKE(&forest->arena, forest->given, nodes));
  for (int32_t k = 0, roots = 0; k < nodes; k++) {
    tree[k] = parents[k] < 0 ? roots++ : tree[parents[k]];
    within[k] = forest->shapes[tree[k]].size++;
  }
  for (int64_t t = 0; t < forest->trees; t++) {
    forest->shapes[t].parents = own_parents + forest->tree_start[t];
    forest->tree_start[t + 1] = forest->tree_start[t] + forest->shapes[t].size;
  }
  for (int64_t k = 0; k < nodes; k++) {
    const int64_t at = forest->tree_start[tree[k]] + within[k];
    forest->given[at] = k;
    if (parents[k] >= 0) own_parents[at] = within[parents[k]];
  }
  return PT_OK;
}

static pt_status build_part(void *argument, int k) {
  pt_forest *forest = argument;
  part *own = &forest->part[k];
  const pt_place place = pt_place_of(forest->ctx, k);
  const pt_shape *shapes = forest->shapes + own->first_tree;
  const int64_t trees = own[1].first_tree - own->first_tree;
  pt_ordering ordering = forest->ordering;
  if (ordering == PT_ORDERING_AUTO) {
    double seconds[PT_ORDERING_WARP + 1] = {0};
    PT_PASS(pt_hines_try_orderings(shapes, trees, &place, forest->ctx->unit, seconds));
    ordering =
        seconds[PT_ORDERING_WARP] < seconds[PT_ORDERING_CELL] ? PT_ORDERING_WARP : PT_ORDERING_CELL;
  }
  PT_PASS(pt_schedule_create(shapes, trees, ordering, &own->schedule));
  PT_PASS(pt_hines_create(&own->schedule, &place, forest->ctx->unit, &own->hines));
  own->stride = pt_stride_for(own->schedule.nodes);
  return pt_buffer_create_staged(&own->arrays, &place, ARRAYS * own->stride, sizeof(double));
}

pt_status pt_forest_create(pt_context *ctx, int64_t nodes, const int64_t *parents,
                           pt_ordering ordering, pt_forest **out) {
  pt_status status = PT_OK;
  pt_forest *forest = NULL;
  pt_arena scratch = {0};
  const int parts = pt_part_count(ctx);
  PT_TRY(pt_check_ordering(ordering));
  PT_TRY(check_parents(nodes, parents));
  PT_TRY(PT_NEW(forest, 1));
  *forest = (pt_forest){ctx, ordering};
  PT_TRY(PT_TAKE(&forest->arena, forest->part, parts + 1));
  forest->parts = parts;
  PT_TRY(find_trees(forest, nodes, parents, &scratch));
  for (int k = 0; k <= parts; k++)
    forest->part[k].first_tree =
        pt_count_below(forest->tree_start, forest->trees, pt_share_start(nodes, k, parts));
  PT_TRY(pt_run_parts(ctx, parts, &(pt_task){build_part, forest}));
  status = pt_traffic_status(&ctx->traffic);
done:
  pt_arena_free(&scratch);
  if (status != PT_OK) pt_forest_destroy(forest);
  *out = status == PT_OK ? forest : NULL;
  return status;
}

/* What the diagonal has beyond the couplings is the load. */
static void set_up(const pt_forest *forest, const part *own, const int64_t *given) {
  double *arrays = own->arrays.host, *load = arrays + PT_LOAD * own->stride;
  memset(arrays, 0, own->arrays.bytes);
  for (int32_t k = 0; k < own->schedule.nodes; k++) {
    const int32_t i = own->schedule.position[k], parent = own->schedule.parent[i];
    load[i] = forest->diagonal[given[k]];
    arrays[PT_SOURCE * own->stride + i] = forest->b[given[k]];
    if (parent == i) continue;
    load[i] -= arrays[PT_DOWN * own->stride + i] = -forest->lower[given[k]];
    load[parent] -= arrays[UP * own->stride + i] = -forest->upper[given[k]];
  }
}

static pt_status solve_part(void *argument, int k) {
  const pt_forest *forest = argument;
  const part *own = &forest->part[k];
  const int64_t *given = forest->given + forest->tree_start[own->first_tree];
  pt_cable_system system = pt_symmetric_system(own->arrays.data, own->stride);
  system.up = system.v + UP * own->stride;
  set_up(forest, own, given);
  pt_upload(&own->hines.place, own->arrays.data, own->arrays.host,
            (size_t)(ARRAYS * own->stride) * sizeof(double));
  pt_hines_solve(&own->hines, system);
  double *v = own->arrays.host;
  pt_download(&own->hines.place, v, system.v, (size_t)own->schedule.nodes * sizeof *v);
  for (int32_t node = 0; node < own->schedule.nodes; node++) {
    forest->x[given[node]] = v[own->schedule.position[node]];
    if (!isfinite(forest->x[given[node]]))
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "the solution at node %" PRId64
                     " is not finite; check that the matrix is diagonally dominant",
                     given[node]);
  }
  return PT_OK;
}

pt_status pt_forest_solve(pt_forest *forest, const double *diagonal, const double *lower,
                          const double *upper, const double *b, double *x) {
  forest->diagonal = diagonal, forest->lower = lower, forest->upper = upper;
  forest->b = b, forest->x = x;
  const pt_status status = pt_run_parts(forest->ctx, forest->parts, &(pt_task){solve_part, forest});
  PT_PASS(pt_traffic_status(&forest->ctx->traffic));
  return status;
}

void pt_forest_destroy(pt_forest *forest) {
  if (!forest) return;
  for (int k = 0; k < forest->parts; k++) {
    pt_schedule_destroy(&forest->part[k].schedule);
    pt_hines_destroy(&forest->part[k].hines);
    pt_buffer_destroy(&forest->part[k].arrays);
  }
  pt_arena_free(&forest->arena);
  pt_free(forest);
}
