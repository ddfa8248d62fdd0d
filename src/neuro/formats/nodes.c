/* SONATA's nodes: the populations, and the kind of each cell. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/collective.h"
#include "neuro/formats/cell_files.h"
#include "neuro/formats/sonata.h"

enum { MODEL_TYPE, TEMPLATE, PROCESSING, MORPHOLOGY, DYNAMICS, ATTRIBUTES };
static const char *const NAMES[ATTRIBUTES] = {"model_type", "model_template", "model_processing",
                                              "morphology", "dynamics_params"};

typedef struct {
  pt_sonata *s;
  pt_rows rows;
  pt_value *values[ATTRIBUTES];
  int64_t k;
} node;

#define REFUSE(n, attribute, ...)                                                                  \
  PT_REFUSE_VALUE(&(n)->rows, (n)->k, (n)->values[attribute][(n)->k], __VA_ARGS__)

static const char *text_of(const node *n, int attribute) {
  const char *text = n->values[attribute][n->k].text;
  return text ? text : "";
}

static pt_status need(const node *n, int attribute, const char **text) {
  return pt_need_text(&n->rows, n->k, n->values[attribute], NAMES[attribute], text);
}

/* A missing file is the fault of the place that names it. */
static pt_status find_file(const node *n, int attribute, const char *folder, const char *name,
                           const char **path) {
  PT_PASS(pt_component_path(n->s, folder, name, path));
  if (access(*path, R_OK) == 0) return PT_OK;
  return REFUSE(n, attribute, "%s cannot be read: %s; check the name, and %s", *path,
                strerror(errno), folder);
}

static pt_status make_point_kind(const node *n, pt_cell_kind **kind) {
  const char *template, *file, *path;
  PT_PASS(need(n, TEMPLATE, &template));
  if (!pt_is_one_of(template, "nrn:IntFire1 IntFire1"))
    return REFUSE(n, TEMPLATE,
                  "the template '%s' is not supported for a point neuron; give nrn:IntFire1",
                  template);
  if (*text_of(n, PROCESSING))
    return REFUSE(n, PROCESSING, "a point neuron takes no model_processing; give NULL");
  PT_PASS(need(n, DYNAMICS, &file));
  PT_PASS(find_file(n, DYNAMICS, "point_neuron_models_dir", file, &path));
  PT_PASS(pt_model_add_kind(n->s->model, NULL, kind));
  return pt_read_intfire(path, *kind);
}

static pt_status make_cable(const node *n, pt_axon_treatment treatment, pt_cell_kind **kind) {
  pt_status status = PT_OK;
  pt_arena scratch = {0};
  pt_morphology morphology = {.digits = n->s->model->digits};
  const char *name;
  PT_TRY(need(n, MORPHOLOGY, &name));
  if (pt_ends_with(name, ".asc") || pt_ends_with(name, ".h5"))
    PT_TRY(REFUSE(n, MORPHOLOGY, "the morphology '%s' is no SWC file; convert it", name));
  if (!pt_ends_with(name, ".swc")) PT_TRY(PT_PRINT(&scratch, name, "%s.swc", name));
  PT_TRY(find_file(n, MORPHOLOGY, "morphologies_dir", name, &morphology.path));
  PT_TRY(pt_read_swc(&scratch, &n->s->model->warnings, &morphology));
  PT_TRY(pt_replace_axon(&scratch, &morphology, treatment));
  status = pt_model_add_kind(n->s->model, &morphology, kind);
done:
  pt_arena_free(&scratch);
  return status;
}

/* Without a stimulus from outside, which is not supported, `extracellular` has no effect. */
static pt_status find_treatment(const node *n, bool is_neuroml, pt_axon_treatment *treatment) {
  char step[64];
  *treatment = PT_AXON_KEPT;
  for (const char *list = text_of(n, PROCESSING); pt_take_item(&list, step, sizeof step);) {
    if (strcmp(step, "extracellular") == 0) continue;
    if (*treatment != PT_AXON_KEPT)
      return REFUSE(n, PROCESSING, "model_processing replaces the axon twice; give one way");
    if (pt_is_one_of(step, "aibs_perisomatic aibs_perisomatic_directed"))
      *treatment = PT_AXON_PERISOMATIC;
    else if (pt_is_one_of(step, "aibs_allactive aibs_allactive_directed") && !is_neuroml)
      *treatment = PT_AXON_ALL_ACTIVE;
    else
      return REFUSE(n, PROCESSING,
                    "the model_processing '%s' is not supported; give aibs_perisomatic%s", step,
                    is_neuroml ? "" : " or aibs_allactive");
  }
  if (*treatment != PT_AXON_KEPT) return PT_OK;
  *treatment = PT_AXON_PERISOMATIC;
  if (is_neuroml && !*text_of(n, DYNAMICS)) return PT_OK;
  return REFUSE(n, PROCESSING,
                "no model_processing applies the cell's dynamics_params; give aibs_perisomatic or "
                "aibs_allactive");
}

static pt_status make_biophysical_kind(const node *n, pt_cell_kind **kind) {
  static const char FOLDER[] = "biophysical_neuron_models_dir";
  const char *template, *file, *path;
  PT_PASS(need(n, TEMPLATE, &template));
  const bool is_neuroml = strncmp(template, "nml:", 4) == 0;
  if (!is_neuroml &&
      !pt_is_one_of(template, "ctdb:Biophys1.hoc ctdb:Biophys1 hoc:Biophys1 Biophys1.hoc Biophys1"))
    return REFUSE(n, TEMPLATE,
                  "the template '%s' is not supported; give ctdb:Biophys1.hoc, or nml: and a file",
                  template);
  pt_axon_treatment treatment;
  PT_PASS(find_treatment(n, is_neuroml, &treatment));
  PT_PASS(make_cable(n, treatment, kind));
  if (is_neuroml) {
    PT_PASS(find_file(n, TEMPLATE, FOLDER, template + 4, &path));
    PT_PASS(pt_read_neuroml(n->s->model, path, *kind));
    if (!*text_of(n, DYNAMICS)) return PT_OK;
  }
  PT_PASS(need(n, DYNAMICS, &file));
  PT_PASS(find_file(n, DYNAMICS, FOLDER, file, &path));
  return pt_read_fit(n->s->model, path, treatment == PT_AXON_PERISOMATIC, *kind);
}

static pt_status find_kind(node *n, const pt_cell_kind **found) {
  const char *type, *key;
  pt_cell_kind *kind = NULL;
  *found = NULL;
  PT_PASS(need(n, MODEL_TYPE, &type));
  if (strcmp(type, "virtual") == 0) return PT_OK;
  PT_PASS(PT_PRINT(&n->rows.arena, key, "%s\n%s\n%s\n%s\n%s", type, text_of(n, TEMPLATE),
                   text_of(n, PROCESSING), text_of(n, MORPHOLOGY), text_of(n, DYNAMICS)));
  *found = pt_dictionary_find(&n->s->cell_kinds, key);
  if (*found) return PT_OK;
  if (strcmp(type, "biophysical") == 0) PT_PASS(make_biophysical_kind(n, &kind));
  else if (pt_is_one_of(type, "point_neuron point_process")) PT_PASS(make_point_kind(n, &kind));
  else
    return REFUSE(n, MODEL_TYPE,
                  "the model_type '%s' is not supported; give biophysical, point_neuron or virtual",
                  type);
  *found = kind;
  return pt_dictionary_add(&n->s->cell_kinds, &n->s->arena, key, kind);
}

pt_status pt_open_nodes(const pt_sonata *s, int population, const int64_t *indices, int64_t first,
                        int64_t count, pt_rows *rows) {
  const int64_t *sorted_rows = s->nodes[population].rows;
  int64_t *wanted;
  *rows = (pt_rows){(const pt_store *)s->node_stores.items + population, NULL, count};
  PT_PASS(PT_TAKE(&rows->arena, wanted, count));
  for (int64_t k = 0; k < count; k++) {
    wanted[k] = (indices ? indices[k] : first + k) - pt_population_at(s, population)->first;
    if (sorted_rows) wanted[k] = sorted_rows[wanted[k]];
  }
  rows->rows = wanted;
  return pt_rows_open(rows);
}

static pt_status find_kinds(void *argument, int64_t first, int64_t count,
                            const pt_cell_kind **kinds) {
  pt_status status = PT_OK;
  node n = {argument};
  PT_TRY(pt_open_nodes(n.s, pt_number_of(n.s, pt_population_of(n.s->model, first)), NULL, first,
                       count, &n.rows));
  for (int attribute = 0; attribute < ATTRIBUTES; attribute++)
    PT_TRY(pt_rows_values(&n.rows, NAMES[attribute], &n.values[attribute]));
  for (; n.k < count; n.k++) PT_TRY(find_kind(&n, &kinds[n.k]));
done:
  pt_arena_free(&n.rows.arena);
  return status;
}

/* Looks only at this rank's share. */
static pt_status check_ids(const pt_context *ctx, const pt_store *store, bool *are_rows) {
  const int64_t first = pt_share_start(store->size, ctx->rank, ctx->ranks),
                count = pt_share_start(store->size, ctx->rank + 1, ctx->ranks) - first;
  int64_t *ids = NULL;
  *are_rows = true;
  if (!pt_h5_has(&store->group, "node_id")) return PT_OK;
  PT_PASS(PT_NEW(ids, count));
  const pt_status status = pt_h5_read(&store->group, "node_id", PT_H5_INTEGERS,
                                      (pt_h5_selection){first, count}, NULL, ids);
  for (int64_t k = 0; k < count; k++) *are_rows &= ids[k] == first + k;
  pt_free(ids);
  return status;
}

/* Every rank keeps all ids of a population whose ids are not its rows' numbers. */
static pt_status sort_ids(pt_sonata *s, const pt_store *store, pt_population *population,
                          pt_node_facts *facts) {
  int64_t *ids, *rows, (*pairs)[2];
  PT_PASS(PT_TAKE(&s->model->arena, ids, store->size));
  PT_PASS(PT_TAKE(&s->arena, rows, store->size));
  PT_PASS(PT_TAKE(&s->arena, pairs, store->size));
  PT_PASS(pt_h5_read(&store->group, "node_id", PT_H5_INTEGERS, (pt_h5_selection){0, store->size},
                     NULL, ids));
  for (int64_t k = 0; k < store->size; k++) pairs[k][0] = ids[k], pairs[k][1] = k;
  qsort(pairs, (size_t)store->size, sizeof *pairs, pt_compare_int64);
  for (int64_t k = 0; k < store->size; k++) {
    ids[k] = pairs[k][0], rows[k] = pairs[k][1];
    if (ids[k] < 0 || ids[k] > INT64_MAX >> 10 || (k > 0 && ids[k - 1] == ids[k]))
      return PT_REFUSE(store->group.path, 0,
                       "the node id %" PRId64
                       " in %s is repeated or out of range; give each node its own, from 0 on",
                       ids[k], store->group.name);
  }
  population->ids = ids;
  facts->rows = rows;
  return PT_OK;
}

static pt_status list_populations(pt_sonata *s) {
  pt_tree *entries;
  PT_PASS(pt_tree_need(pt_tree_find(s->config, "networks"), "nodes", PT_ARRAY, &entries));
  PT_EACH_CHILD(entry, entries) PT_PASS(pt_open_entry(s, entry, "node", &s->node_stores));
  int64_t total = 0;
  for (int64_t k = 0; k < s->node_stores.count; k++) {
    const pt_store *store = (const pt_store *)s->node_stores.items + k;
    pt_population population = {NULL, total, store->size};
    if (pt_population_named(s->model, store->name))
      return PT_REFUSE(store->group.path, 0,
                       "the population '%s' is in another file too; rename one", store->name);
    PT_PASS(PT_PRINT(&s->model->arena, population.name, "%s", store->name));
    PT_PASS(PT_APPEND(&s->model->populations, population));
    total += store->size;
  }
  if (total == 0) return PT_REFUSE_AT(entries, "there are no nodes; name a file that has some");
  return PT_TAKE(&s->arena, s->nodes, s->node_stores.count);
}

pt_status pt_read_nodes(pt_sonata *s) {
  pt_model *model = s->model;
  pt_context *ctx = model->ctx;
  PT_PASS(pt_agree(ctx, list_populations(s)));
  pt_population *populations = model->populations.items;
  for (int k = 0; k < model->populations.count; k++) {
    const pt_store *store = (const pt_store *)s->node_stores.items + k;
    bool are_rows;
    PT_PASS(pt_agree(ctx, check_ids(ctx, store, &are_rows)));
    if (pt_any(ctx, !are_rows))
      PT_PASS(pt_agree(ctx, sort_ids(s, store, &populations[k], &s->nodes[k])));
  }
  for (int k = 1; k < model->populations.count; k++) {
    const pt_population *before = &populations[k - 1];
    s->nodes[k].first_gid =
        s->nodes[k - 1].first_gid +
        (before->size ? pt_node_id(before, before->first + before->size - 1) + 1 : 0);
  }
  PT_PASS(pt_model_distribute(model, find_kinds, s));
  for (int k = 0; k < model->populations.count; k++)
    s->nodes[k].has_virtual_nodes = populations[k].cells < populations[k].size;
  return pt_agree(ctx, PT_TAKE(&s->arena, s->twisters, model->cells.count));
}
