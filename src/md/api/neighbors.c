/* Neighbour lists for a caller's own points, by the engine that a run uses. */
#include <stdlib.h>

#include "base/options.h"
#include "md/api/points.h"
#include "md/engine/engine.h"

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

enum { ENTRIES, COUNTS, SITES, IDENTITIES, ORIGINS, ARRAYS };

static void post_pairs(const pt_context *ctx, const pt_workspace *work, void *const *arrays,
                       pt_route *route) {
  const pt_rows rows = {arrays[ENTRIES], arrays[COUNTS], work->sighted.rows.capacity};
  const pt_site *sites = arrays[SITES];
  const pt_identity *who = arrays[IDENTITIES];
  for (int64_t row = 0; row < 2 * work->sites.owned; row++) {
    const int64_t i = row / 2, origin = ((const int64_t *)arrays[ORIGINS])[i];
    for (int32_t k = 0; k < rows.counts[row]; k++) {
      const uint32_t entry = *pt_entry(&rows, i, (int)(row % 2), k);
      const int32_t j = pt_entry_site(entry);
      pt_route_add(route, (int)(origin % ctx->ranks),
                   &(found_pair){origin / ctx->ranks, who[j].id, pt_entry_mark(entry),
                                 pt_minus(sites[j].xyz, sites[i].xyz)});
    }
  }
}

static pt_status list_part(pt_md *md, pt_workspace *work, double cutoff, pt_route *route) {
  const pt_buffer *buffers[ARRAYS] = {&work->sighted.entries, &work->sighted.counts,
                                      &work->sites.sites, &work->sites.identities,
                                      &work->part->atoms.columns[PT_SEQUENCE]};
  void *arrays[ARRAYS] = {NULL};
  pt_status status = PT_OK;
  PT_PASS(pt_build_sighted(md, work, cutoff));
  for (int k = 0; k < ARRAYS && status == PT_OK; k++) {
    arrays[k] = pt_alloc((int64_t)buffers[k]->bytes, 1);
    if (arrays[k]) pt_download(work->place, arrays[k], buffers[k]->data, buffers[k]->bytes);
    else status = PT_ERR_MEMORY;
  }
  if (status == PT_OK) post_pairs(md->ctx, work, arrays, route);
  for (int k = 0; k < ARRAYS; k++) pt_free(arrays[k]);
  return status;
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
  for (int k = 0; k < md->part_count && status == PT_OK; k++)
    status = list_part(md, &md->engine->work[k], points->cutoff, route);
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
  pt_route_destroy(&route);
  if (status != PT_OK) pt_md_neighbors_destroy((pt_md_neighbors *)lists);
  *out = status == PT_OK ? (pt_md_neighbors *)lists : NULL;
  return status;
}
