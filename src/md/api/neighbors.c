/* Neighbour lists for a caller's own points, by the engine that a run uses. */
#include <stdlib.h>

#include "base/options.h"
#include "md/api/points.h"
#include "md/engine/inspect.h"

typedef struct {
  int64_t point, id, mark;
  pt_xyz separation;
} found_pair;

typedef struct {
  pt_md_neighbors shown;
  int64_t *starts, *ids;
  pt_xyz *separations;
  uint8_t *marks;
} owned_lists;

void pt_md_neighbors_destroy(pt_md_neighbors *neighbors) {
  owned_lists *lists = (owned_lists *)neighbors;
  if (!lists) return;
  pt_free(lists->starts);
  pt_free(lists->ids);
  pt_free(lists->separations);
  pt_free(lists->marks);
  pt_free(lists);
}

typedef struct {
  int ranks;
  pt_route *route;
} post;

static void post_pairs(void *argument, const pt_surroundings *atom) {
  const post *by = argument;
  for (const pt_sighting *one = atom->neighbors; one < atom->neighbors + atom->count; one++)
    pt_route_add(
        by->route, (int)(atom->sequence % by->ranks),
        &(found_pair){atom->sequence / by->ranks, one->who.id, one->mark, one->separation});
}

static int compare_pairs(const void *first, const void *second) {
  const found_pair *a = first, *b = second;
  if (a->point != b->point) return a->point < b->point ? -1 : 1;
  if (a->id != b->id) return a->id < b->id ? -1 : 1;
  for (int k = 0; k < 3; k++)
    if (a->separation.at[k] != b->separation.at[k])
      return a->separation.at[k] < b->separation.at[k] ? -1 : 1;
  return 0;
}

static pt_status lay_out(const pt_list *received, int64_t points, owned_lists **out) {
  found_pair *pairs = received->items;
  PT_PASS(PT_NEW(*out, 1));
  owned_lists *lists = *out;
  PT_PASS(PT_NEW(lists->starts, points + 1));
  PT_PASS(PT_NEW(lists->ids, received->count));
  PT_PASS(PT_NEW(lists->separations, received->count));
  PT_PASS(PT_NEW(lists->marks, received->count));
  if (pairs) qsort(pairs, (size_t)received->count, sizeof *pairs, compare_pairs);
  for (int64_t k = 0; pairs && k < received->count; k++) {
    lists->starts[pairs[k].point + 1]++;
    lists->ids[k] = pairs[k].id;
    lists->separations[k] = pairs[k].separation;
    lists->marks[k] = (uint8_t)pairs[k].mark;
  }
  for (int64_t k = 0; k < points; k++) lists->starts[k + 1] += lists->starts[k];
  lists->shown = (pt_md_neighbors){points, lists->starts, lists->ids,
                                   (const double *)lists->separations, lists->marks};
  return PT_OK;
}

static pt_status find_pairs(pt_md *md, const pt_md_points *points, pt_route *route) {
  PT_PASS(pt_load_points(md, points));
  pt_status status = pt_engine_start(md, points->cutoff);
  if (status == PT_OK) {
    md->engine->dropped_marks = 0;
    status = pt_inspect(md, &(pt_inspection){points->cutoff, INFINITY, 1, .look = post_pairs,
                                             .argument = &(post){md->ctx->ranks, route}});
  }
  return pt_route_exchange(md->ctx, route, pt_engine_stop(md, status));
}

pt_status pt_md_find_neighbors(pt_context *ctx, const pt_md_points *points, pt_md_neighbors **out) {
  pt_md_points chosen = PT_MD_POINTS(0);
  pt_route route = {.record_size = sizeof(found_pair)};
  pt_md *md = NULL;
  owned_lists *lists = NULL;
  pt_status status = pt_agree(ctx, pt_options_read(&chosen, sizeof chosen, points, "pt_md_points"));
  if (status == PT_OK) status = pt_md_create(ctx, NULL, &md);
  if (status == PT_OK) status = find_pairs(md, &chosen, &route);
  pt_md_destroy(md);
  if (status == PT_OK) status = pt_agree(ctx, lay_out(&route.received, chosen.count, &lists));
  pt_route_clear(&route);
  if (status != PT_OK) pt_md_neighbors_destroy((pt_md_neighbors *)lists);
  *out = status == PT_OK ? (pt_md_neighbors *)lists : NULL;
  return status;
}
