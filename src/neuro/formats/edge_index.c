/* An edge file's index, which BMTK walks, and which therefore orders a cell's draws. BMTK's builder
 * does not keep a node's ranges of rows in the file's order. */
#include <stdio.h>
#include <string.h>

#include "neuro/formats/edges.h"

typedef struct {
  int64_t begin, end;
} range;

/* Appends the numbers in a range, which may be an index's mark for none. */
static pt_status expand(range r, int64_t limit, pt_list *numbers) {
  for (int64_t k = pt_max(0, r.begin); k < pt_min(r.end, limit); k++)
    PT_PASS(PT_APPEND(numbers, k));
  return PT_OK;
}

/* Replaces positions in a dataset of ranges by all the numbers below `limit` in those ranges. */
static pt_status follow(const pt_h5 *index, const char *name, int64_t limit, pt_list *positions) {
  range *ranges = NULL;
  const int64_t count = positions->count;
  PT_PASS(PT_NEW(ranges, count));
  pt_status status = pt_h5_read(index, name, PT_H5_PAIRS,
                                (pt_h5_selection){0, count, positions->items}, NULL, ranges);
  positions->count = 0;
  for (int64_t k = 0; k < count && status == PT_OK; k++)
    status = expand(ranges[k], limit, positions);
  pt_free(ranges);
  return status;
}

static pt_status walk(const pt_model *model, const pt_population *population, const pt_h5 *index,
                      int64_t edges, pt_list *rows) {
  const char *first =
      pt_h5_has(index, "node_id_to_ranges") ? "node_id_to_ranges" : "node_id_to_range";
  int64_t nodes, ranges;
  pt_h5_kind kind;
  PT_PASS(pt_h5_measure(index, first, &nodes, &kind));
  PT_PASS(pt_h5_measure(index, "range_to_edge_id", &ranges, &kind));
  const int64_t end = pt_min(model->layout.end, population->first + population->size);
  for (int64_t k = pt_max(model->layout.begin, population->first); k < end; k++) {
    const int64_t id = pt_node_id(population, k);
    if (id < nodes) PT_PASS(PT_APPEND(rows, id));
  }
  PT_PASS(follow(index, first, ranges, rows));
  return follow(index, "range_to_edge_id", edges, rows);
}

/* Keeps those of the walked rows that are wanted, each once. Says whether that is all of them. */
static pt_status keep_wanted(const pt_list *wanted, pt_list *walked, bool *is_complete) {
  const int64_t *rising = wanted->items;
  int64_t *rows = walked->items, kept = 0;
  bool *is_seen = NULL;
  PT_PASS(PT_NEW(is_seen, wanted->count));
  for (int64_t k = 0; k < walked->count; k++) {
    const int64_t at = pt_count_below(rising, wanted->count, rows[k]);
    if (at == wanted->count || rising[at] != rows[k] || is_seen[at]) continue;
    is_seen[at] = true;
    rows[kept++] = rows[k];
  }
  pt_free(is_seen);
  *is_complete = kept == wanted->count;
  return PT_OK;
}

pt_status pt_order_by_index(pt_sonata *s, const pt_store *store, int population, bool is_by_source,
                            pt_list *rows) {
  pt_status status = PT_OK;
  pt_h5 index = {0};
  pt_list walked = {0};
  char name[64];
  bool is_complete, may_draw;
  snprintf(name, sizeof name, "%s/%s",
           pt_h5_has(&store->group, "indicies") ? "indicies" : "indices",
           is_by_source ? "source_to_target" : "target_to_source");
  PT_PASS(pt_store_has(store, &s->arena, PT_EDGE_NAMES[PT_EDGE_COUNT], &may_draw));
  if (!may_draw || rows->count == 0 || !pt_h5_has(&store->group, name)) return PT_OK;
  PT_TRY(pt_h5_open(&store->group, name, &index));
  PT_TRY(walk(s->model, pt_population_at(s, population), &index, store->size, &walked));
  PT_TRY(keep_wanted(rows, &walked, &is_complete));
  if (!is_complete)
    PT_TRY(PT_REFUSE(index.path, 0,
                     "%s does not list each edge under its node; build it again, or delete it",
                     index.name));
  memcpy(rows->items, walked.items, (size_t)rows->count * sizeof(int64_t));
done:
  pt_h5_close(&index);
  pt_list_free(&walked);
  return status;
}
