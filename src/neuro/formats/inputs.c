/* A config's inputs, and the files of spikes that virtual cells replay. */
#include <string.h>

#include "comm/collective.h"
#include "io/table.h"
#include "neuro/formats/sonata.h"

enum { SPIKES_AT_ONCE = 1 << 16 };

/* Each rank streams the file, and keeps the spikes of the sources that its own cells hear. */
typedef struct {
  pt_sonata *s;
  const char *path;
  const pt_population *population;
  pt_list heard; /* rising indices */
} replay;

static pt_status list_heard(replay *r, int64_t first_synapse) {
  const pt_list *synapses = &r->s->model->synapses;
  for (int64_t k = first_synapse; k < synapses->count; k++)
    PT_PASS(PT_APPEND(&r->heard, ((const pt_synapse *)synapses->items)[k].source));
  pt_list_sort(&r->heard, sizeof(int64_t), pt_compare_int64);
  return PT_OK;
}

static pt_status add_spike(const replay *r, int64_t line, double id, double time) {
  if (!(time >= 0 && isfinite(time)))
    return PT_REFUSE(r->path, line, "a spike is at %g ms; give times from 0 on", time);
  if (!(id >= 0 && id <= 0x1p53 && id == floor(id)))
    return PT_REFUSE(r->path, line, "a spike is of node %g; give whole ids from 0 on", id);
  const pt_stimulus spike = {time, 1, pt_index_of(r->population, (int64_t)id)};
  if (spike.source < 0)
    pt_warnings_add(&r->s->model->warnings,
                    "%s: spikes of nodes that '%s' does not have are skipped, as in BMTK", r->path,
                    r->population->name);
  const int64_t *heard = r->heard.items, k = pt_count_below(heard, r->heard.count, spike.source);
  return k < r->heard.count && heard[k] == spike.source && time <= r->s->model->tstop
             ? PT_APPEND(&r->s->model->stimuli, spike)
             : PT_OK;
}

static pt_status read_trains(const replay *r, const pt_h5 *group) {
  pt_status status = PT_OK;
  const char *id_name = pt_h5_has(group, "gids") ? "gids" : "node_ids", *units;
  double *ids = NULL, *times = NULL;
  int64_t count, id_count;
  pt_h5_kind kind;
  PT_PASS(pt_h5_measure(group, "timestamps", &count, &kind));
  PT_PASS(pt_h5_measure(group, id_name, &id_count, &kind));
  if (count != id_count)
    return PT_REFUSE(r->path, 0,
                     "%s has %" PRId64 " times and %" PRId64 " ids; give as many of each",
                     group->name, count, id_count);
  PT_PASS(pt_h5_text_attribute(group, "timestamps", "units", &r->s->arena, &units));
  if (units && !pt_is_one_of(units, "ms milliseconds"))
    return PT_REFUSE(r->path, 0, "the times are in '%s'; give them in ms", units);
  PT_TRY(PT_NEW(ids, SPIKES_AT_ONCE));
  PT_TRY(PT_NEW(times, SPIKES_AT_ONCE));
  for (pt_h5_selection some = {0}; some.first < count; some.first += some.count) {
    some.count = pt_min(SPIKES_AT_ONCE, count - some.first);
    PT_TRY(pt_h5_read(group, id_name, PT_H5_REALS, some, NULL, ids));
    PT_TRY(pt_h5_read(group, "timestamps", PT_H5_REALS, some, NULL, times));
    for (int64_t k = 0; k < some.count; k++) PT_TRY(add_spike(r, 0, ids[k], times[k]));
  }
done:
  pt_free(ids);
  pt_free(times);
  return status;
}

/* An old file has no populations. A file's only population serves whatever its name is. */
static pt_status read_hdf5(const replay *r) {
  pt_status status = PT_OK;
  pt_h5 root = {0}, spikes = {0}, group = {0};
  const char **names;
  PT_TRY(pt_h5_open_file(r->path, &root));
  PT_TRY(pt_h5_open(&root, "spikes", &spikes));
  PT_TRY(pt_h5_list(&spikes, &r->s->arena, &names));
  if (!*names) goto done;
  if (!pt_h5_has(&spikes, "timestamps"))
    PT_TRY(pt_h5_open(&spikes, names[1] ? r->population->name : *names, &group));
  status = read_trains(r, group.id ? &group : &spikes);
done:
  pt_h5_close(&group);
  pt_h5_close(&spikes);
  pt_h5_close(&root);
  return status;
}

/* Rows count if they name the population, or one that the circuit does not have. */
static pt_status read_csv(const replay *r) {
  pt_status status = PT_OK;
  pt_table table = {0};
  int times, ids;
  PT_TRY(pt_table_open(&table, &r->s->arena, r->path, ' '));
  PT_TRY(pt_table_need(&table, "timestamps", &times));
  PT_TRY(pt_table_need(&table, "node_ids", &ids));
  const int populations = pt_table_find(&table, "population");
  while ((status = pt_table_next(&table)) == PT_OK && table.fields) {
    const pt_population *named =
        populations < 0 ? NULL : pt_population_named(r->s->model, table.fields[populations]);
    double time, id;
    PT_TRY(pt_table_real(&table, times, &time));
    PT_TRY(pt_table_real(&table, ids, &id));
    if (!named || named == r->population) PT_TRY(add_spike(r, table.reader.line, id, time));
    else
      pt_warnings_add(&r->s->model->warnings, "%s: the rows of '%s' are not replayed by '%s'",
                      r->path, named->name, r->population->name);
  }
done:
  pt_table_close(&table);
  return status;
}

static pt_status replay_population(pt_sonata *s, const pt_tree *input, const char *path,
                                   int population) {
  replay r = {s, path, pt_population_at(s, population)};
  const int64_t first_synapse = s->model->synapses.count;
  if (s->nodes[population].input)
    return PT_REFUSE_AT(input, "the input '%s' already gives spikes to '%s'; join the two files",
                        s->nodes[population].input->name, r.population->name);
  s->nodes[population].input = input;
  PT_PASS(pt_read_edges(s, population));
  pt_status status = list_heard(&r, first_synapse);
  if (status == PT_OK)
    status = strcmp(pt_tree_find(input, "module")->text, "csv") == 0 ? read_csv(&r) : read_hdf5(&r);
  pt_list_free(&r.heard);
  return pt_agree(s->model->ctx, status);
}

/* As in BMTK, the node set only picks populations, all of whose virtual cells then fire. */
static pt_status read_spikes(pt_sonata *s, const pt_tree *input) {
  pt_context *ctx = s->model->ctx;
  const pt_layout *layout = &s->model->layout;
  const char *path = NULL;
  bool *selected = NULL, has_any = false;
  pt_status status = pt_tree_allow(input, "input_type module input_file node_set enabled");
  if (status == PT_OK) status = pt_config_need_path(&s->arena, input, "input_file", &path);
  if (status == PT_OK) status = pt_select_nodes(s, pt_tree_find(input, "node_set"), &selected);
  PT_PASS(pt_agree(ctx, status));
  for (int k = 0; k < s->model->populations.count; k++) {
    const pt_population *population = pt_population_at(s, k);
    bool is_picked = false;
    for (int64_t index = pt_max(layout->begin, population->first);
         index < pt_min(layout->end, population->first + population->size); index++)
      is_picked |= selected[index - layout->begin];
    if (!pt_any(ctx, is_picked) || !s->nodes[k].has_virtual_nodes) continue;
    PT_PASS(replay_population(s, input, path, k));
    has_any = true;
  }
  return has_any
             ? PT_OK
             : PT_REFUSE_AT(
                   input, "the node_set of '%s' has no virtual cells to fire its spikes; name some",
                   input->name);
}

static pt_status read_input(pt_sonata *s, const pt_tree *input) {
  pt_tree *type, *module;
  bool is_enabled;
  PT_PASS(pt_config_is_enabled(input, &is_enabled));
  if (!is_enabled) return PT_OK;
  PT_PASS(pt_tree_need(input, "input_type", PT_TEXT, &type));
  PT_PASS(pt_tree_need(input, "module", PT_TEXT, &module));
  if (strcmp(type->text, "spikes") == 0 && pt_is_one_of(module->text, "h5 hdf5 sonata csv"))
    return read_spikes(s, input);
  if (strcmp(module->text, "IClamp") == 0 && pt_is_one_of(type->text, "current_clamp csv file"))
    return pt_read_clamp(s, input);
  return PT_REFUSE_AT(module,
                      "the module '%s' with the input_type '%s' is not supported; give spikes from "
                      "sonata or csv, or an IClamp of the input_type current_clamp or csv",
                      module->text, type->text);
}

pt_status pt_read_inputs(pt_sonata *s) {
  pt_tree *inputs;
  PT_PASS(pt_tree_optional(s->config, "inputs", PT_OBJECT, &inputs));
  PT_EACH_CHILD(input, inputs) PT_PASS(read_input(s, input));
  return PT_OK;
}
