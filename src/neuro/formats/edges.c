/* SONATA's edges. Each rank scans a share of the targets and tells their owners which rows to read,
 * so that a file needs no index. Reading is fastest from one that is sorted by target. */
#include "neuro/formats/edges.h"

#include <string.h>

#include "base/log.h"
#include "comm/collective.h"

enum { ROWS_AT_ONCE = 1 << 14 };

const char *const PT_EDGE_NAMES[PT_EDGE_ATTRIBUTES] = {"syn_weight",
                                                       "delay",
                                                       "nsyns",
                                                       "model_template",
                                                       "dynamics_params",
                                                       "weight_function",
                                                       "weight_sigma",
                                                       "is_gap_junction",
                                                       "sec_id",
                                                       "sec_x",
                                                       "afferent_section_id",
                                                       "afferent_section_pos",
                                                       "target_sections",
                                                       "distance_range"};

static pt_status find_end(pt_sonata *s, const pt_tree *entry, const pt_store *store,
                          const char *end, const char *dataset, int *number) {
  const char *name;
  pt_tree *given;
  PT_PASS(pt_tree_optional(entry, end, PT_TEXT, &given));
  PT_PASS(pt_h5_text_attribute(&store->group, dataset, "node_population", &s->arena, &name));
  if (!name) PT_PASS(pt_h5_text_attribute(&store->group, dataset, "network", &s->arena, &name));
  if (!name && given) name = given->text;
  if (!name)
    return PT_REFUSE(store->group.path, 0,
                     "%s/%s is missing, or has no attribute node_population; add it",
                     store->group.name, dataset);
  const pt_population *population = pt_population_named(s->model, name);
  if (!population)
    return PT_REFUSE_AT(
        entry, "the %ss of %s are in the population '%s', which no nodes file has; add that file",
        end, store->group.name, name);
  *number = pt_number_of(s, population);
  return PT_OK;
}

pt_status pt_open_edges(pt_sonata *s) {
  pt_tree *entries;
  int64_t total = 0;
  PT_PASS(pt_tree_optional(pt_tree_find(s->config, "networks"), "edges", PT_ARRAY, &entries));
  PT_EACH_CHILD(entry, entries) {
    PT_PASS(pt_open_entry(s, entry, "edge", &s->edge_stores));
    while (s->edges.count < s->edge_stores.count) {
      const pt_store *store = (const pt_store *)s->edge_stores.items + s->edges.count;
      pt_edge_facts facts = {.first_id = total};
      PT_PASS(find_end(s, entry, store, "source", "source_node_id", &facts.source));
      PT_PASS(find_end(s, entry, store, "target", "target_node_id", &facts.target));
      PT_PASS(PT_APPEND(&s->edges, facts));
      total += store->size;
    }
  }
  return PT_OK;
}

static pt_status read_indices(pt_edges *e, bool are_sources, int64_t **indices) {
  const pt_population *population =
      pt_population_at(e->s, are_sources ? e->facts->source : e->facts->target);
  PT_PASS(pt_rows_integers(&e->rows, are_sources ? "source_node_id" : "target_node_id", indices));
  for (int64_t k = 0; k < e->rows.count; k++) {
    const int64_t id = (*indices)[k];
    (*indices)[k] = pt_index_of(population, id);
    if ((*indices)[k] < 0)
      return PT_REFUSE_RECORD(
          &e->rows, k,
          "its %s is node %" PRId64
          ", which the population '%s' does not have; check the edges against the nodes",
          are_sources ? "source" : "target", id, population->name);
  }
  return PT_OK;
}

static void close_edges(pt_edges *e) {
  pt_arena_free(&e->rows.arena);
  pt_arena_free(&e->source_rows.arena);
  pt_arena_free(&e->target_rows.arena);
  pt_list_free(&e->candidates.places);
}

/* One pass over a population: for its targets, or for the sources of its gap junctions. */
typedef struct {
  pt_sonata *s;
  const pt_store *store;
  const pt_edge_facts *facts;
  bool is_from_virtual, is_for_sources;
  pt_route route; /* of rows */
} pass;

static pt_status announce_rows(pass *p, int64_t first, int64_t count) {
  pt_status status = PT_OK;
  const pt_model *model = p->s->model;
  pt_edges e = {p->s, p->facts, {p->store, NULL, count}};
  int64_t *rows, *owners;
  pt_value *gaps = NULL;
  PT_TRY(PT_TAKE(&e.rows.arena, rows, count));
  for (int64_t k = 0; k < count; k++) rows[k] = first + k;
  e.rows.rows = rows;
  PT_TRY(read_indices(&e, p->is_for_sources, &owners));
  if (p->is_for_sources) PT_TRY(pt_rows_open(&e.rows));
  if (p->is_for_sources) PT_TRY(pt_rows_values(&e.rows, PT_EDGE_NAMES[PT_EDGE_IS_GAP], &gaps));
  for (int64_t k = 0; k < count; k++)
    if (!gaps || pt_means_gap(gaps[k]))
      pt_route_add(&p->route, pt_layout_rank_of(model->ctx, &model->layout, owners[k]), &rows[k]);
done:
  close_edges(&e);
  return status;
}

static pt_status open_ends(pt_edges *e, bool is_mixed, pt_value **source_types) {
  bool needs_angles = false;
  for (int64_t k = 0; k < e->rows.count; k++) {
    const char *function = e->values[PT_EDGE_FUNCTION][k].text;
    needs_angles |= function && strcmp(function, "gaussianLL") == 0;
  }
  if (needs_angles || is_mixed)
    PT_PASS(pt_open_nodes(e->s, e->facts->source, e->sources, 0, e->rows.count, &e->source_rows));
  if (is_mixed) PT_PASS(pt_rows_values(&e->source_rows, "model_type", source_types));
  if (!needs_angles) return PT_OK;
  PT_PASS(pt_open_nodes(e->s, e->facts->target, e->targets, 0, e->rows.count, &e->target_rows));
  PT_PASS(pt_rows_values(&e->source_rows, "tuning_angle", &e->source_angles));
  return pt_rows_values(&e->target_rows, "tuning_angle", &e->target_angles);
}

static pt_status read_rows(const pass *p, const int64_t *rows, int64_t count) {
  pt_status status = PT_OK;
  pt_edges e = {p->s, p->facts, {p->store, rows, count}, p->is_from_virtual};
  const bool is_mixed = p->s->nodes[p->facts->source].has_virtual_nodes &&
                        pt_population_at(p->s, p->facts->source)->cells > 0;
  pt_value *source_types = NULL;
  PT_TRY(pt_rows_open(&e.rows));
  PT_TRY(read_indices(&e, true, &e.sources));
  PT_TRY(read_indices(&e, false, &e.targets));
  for (int attribute = 0; attribute < PT_EDGE_ATTRIBUTES; attribute++)
    PT_TRY(pt_rows_values(&e.rows, PT_EDGE_NAMES[attribute], &e.values[attribute]));
  PT_TRY(open_ends(&e, is_mixed, &source_types));
  for (; e.k < count; e.k++) {
    const bool is_from_virtual =
        source_types ? strcmp(source_types[e.k].text, "virtual") == 0 : p->is_from_virtual;
    if (is_from_virtual && pt_means_gap(pt_edge_value(&e, PT_EDGE_IS_GAP)))
      PT_TRY(PT_REFUSE_EDGE(&e, PT_EDGE_IS_GAP,
                            "a gap junction starts at a virtual cell; join two biophysical ones"));
    if (is_from_virtual == p->is_from_virtual) PT_TRY(pt_add_synapses(&e, p->is_for_sources));
  }
done:
  close_edges(&e);
  return status;
}

static pt_status run_pass(pass p) {
  pt_status status = PT_OK;
  pt_context *ctx = p.s->model->ctx;
  const int64_t end = pt_share_start(p.store->size, ctx->rank + 1, ctx->ranks);
  pt_progress progress = pt_progress_begin(ctx->log, pt_now());
  p.route.record_size = sizeof(int64_t);
  for (int64_t row = pt_share_start(p.store->size, ctx->rank, ctx->ranks);
       row < end && status == PT_OK; row += ROWS_AT_ONCE)
    status = announce_rows(&p, row, pt_min(ROWS_AT_ONCE, end - row));
  status = pt_route_exchange(ctx, &p.route, status);
  pt_list *own = &p.route.received;
  if (status == PT_OK)
    status = pt_order_by_index(p.s, p.store, p.is_for_sources ? p.facts->source : p.facts->target,
                               p.is_for_sources, own);
  for (int64_t k = 0; k < own->count && status == PT_OK; k += ROWS_AT_ONCE) {
    pt_progress_tick(&progress, k, own->count, "reading", p.store->group.path);
    status = read_rows(&p, (const int64_t *)own->items + k, pt_min(ROWS_AT_ONCE, own->count - k));
  }
  pt_progress_end(&progress);
  pt_route_clear(&p.route);
  return pt_agree(ctx, status);
}

pt_status pt_read_edges(pt_sonata *s, int population) {
  for (int64_t k = 0; k < s->edges.count; k++) {
    pass p = {s, (const pt_store *)s->edge_stores.items + k,
              (const pt_edge_facts *)s->edges.items + k, population >= 0};
    if (p.is_from_virtual ? p.facts->source != population
                          : pt_population_at(s, p.facts->source)->cells == 0)
      continue;
    PT_PASS(run_pass(p));
    if (p.is_from_virtual) continue;
    PT_PASS(pt_agree(s->model->ctx, pt_store_has(p.store, &s->arena, PT_EDGE_NAMES[PT_EDGE_IS_GAP],
                                                 &p.is_for_sources)));
    if (p.is_for_sources) PT_PASS(run_pass(p));
  }
  return PT_OK;
}
