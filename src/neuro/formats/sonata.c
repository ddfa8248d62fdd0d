/* Reads a SONATA circuit: its settings here, and the rest in the order in which BMTK builds it. */
#include "neuro/formats/sonata.h"

#include <string.h>
#include <unistd.h>

#include "comm/collective.h"

pt_status pt_component_path(pt_sonata *s, const char *folder, const char *file, const char **path) {
  pt_tree *components;
  PT_PASS(pt_tree_need(s->config, "components", PT_OBJECT, &components));
  PT_PASS(pt_config_need_path(&s->model->arena, components, folder, path));
  return pt_join_path(&s->model->arena, *path, file, path);
}

pt_status pt_open_entry(pt_sonata *s, const pt_tree *entry, const char *what, pt_list *stores) {
  const bool are_nodes = *what == 'n';
  const char *path, *types_path;
  bool is_enabled;
  PT_PASS(pt_config_is_enabled(entry, &is_enabled));
  if (!is_enabled) return PT_OK;
  PT_PASS(pt_tree_allow(entry, are_nodes
                                   ? "nodes_file node_types_file name enabled"
                                   : "edges_file edge_types_file name source target enabled"));
  PT_PASS(pt_config_need_path(&s->arena, entry, are_nodes ? "nodes_file" : "edges_file", &path));
  PT_PASS(pt_config_need_path(&s->arena, entry, are_nodes ? "node_types_file" : "edge_types_file",
                              &types_path));
  return pt_open_stores(&s->arena, what, path, types_path, stores);
}

static pt_status get_positive(const pt_tree *object, const char *name, double *value) {
  PT_PASS(pt_tree_get_real(object, name, value));
  return *value > 0 ? PT_OK
                    : PT_REFUSE_AT(pt_tree_find(object, name), "%s is %g; give a positive number",
                                   name, *value);
}

static pt_status read_run(pt_sonata *s) {
  pt_model *model = s->model;
  pt_tree *run;
  PT_PASS(pt_tree_need(s->config, "run", PT_OBJECT, &run));
  PT_PASS(pt_tree_allow(
      run, "tstop dt use_old_import3d dL spike_threshold tstart nsteps_block random_seed "
           "overwrite_output_dir calc_ecp save_state start_from_state"));
  PT_EACH_CHILD(member, run)
    if (pt_is_one_of(member->name, "tstart calc_ecp save_state start_from_state") &&
        (member->number != 0 || member->kind > PT_NUMBER))
      return PT_REFUSE_AT(member, "'%s' is not supported, unless it is %s; leave it out",
                          member->name, member->kind == PT_BOOLEAN ? "false" : "0");
  model->tstop = s->options->tstop > 0 ? s->options->tstop : (double)NAN;
  model->conditions.dt = 0.1, model->dl = 20, model->threshold = -15;
  if (s->options->tstop == 0) PT_PASS(get_positive(run, "tstop", &model->tstop));
  PT_PASS(get_positive(run, "dt", &model->conditions.dt));
  PT_PASS(get_positive(run, "dL", &model->dl));
  return pt_tree_get_real(run, "spike_threshold", &model->threshold);
}

/* A config seldom says which Import3d it was run with. Those that BMTK writes name a folder of
 * mechanisms, and its published results come from the old one. */
static pt_status choose_digits(pt_sonata *s) {
  pt_tree *said;
  PT_PASS(pt_tree_optional(pt_tree_find(s->config, "run"), "use_old_import3d", PT_BOOLEAN, &said));
  int guess = pt_tree_find(pt_tree_find(s->config, "components"), "mechanisms_dir")
                  ? PT_OLD_BMTK_DIGITS
                  : PT_ALL_DIGITS;
  if (said) guess = said->number != 0 ? PT_OLD_BMTK_DIGITS : PT_NEURON_DIGITS;
  s->model->digits = pt_import3d_digits(s->options, guess);
  return PT_OK;
}

static pt_status read_settings(pt_sonata *s, const char *path, const char **mechanisms_dir) {
  pt_model *model = s->model;
  pt_tree *simulator, *conditions, *networks;
  PT_PASS(pt_read_config(&model->arena, path, &s->config));
  PT_PASS(pt_tree_allow(s->config, "manifest network simulation run conditions inputs output "
                                   "reports components networks node_sets "
                                   "node_sets_file target_simulator target_simulator_version "
                                   "version metadata description config_path config_dir"));
  PT_PASS(pt_tree_optional(s->config, "target_simulator", PT_TEXT, &simulator));
  if (simulator && !pt_is_one_of(simulator->text, "NEURON neuron CORENEURON BioNet bionet"))
    return PT_REFUSE_AT(simulator, "circuits for %s are not supported; give one for NEURON",
                        simulator->text);
  if (!pt_tree_find(s->config, "run") != !pt_tree_find(s->config, "networks"))
    return PT_REFUSE(path, 0,
                     "this config has only one of 'run' and 'networks'; give one that has both, or "
                     "names both a 'network' and a 'simulation'");
  PT_PASS(read_run(s));
  PT_PASS(choose_digits(s));
  PT_PASS(pt_tree_need(s->config, "conditions", PT_OBJECT, &conditions));
  PT_PASS(pt_tree_allow(conditions, "celsius v_init"));
  model->conditions.celsius = model->v_init = NAN;
  PT_PASS(pt_tree_get_real(conditions, "celsius", &model->conditions.celsius));
  PT_PASS(pt_tree_get_real(conditions, "v_init", &model->v_init));
  PT_PASS(pt_tree_need(s->config, "networks", PT_OBJECT, &networks));
  PT_PASS(pt_tree_allow(networks, "nodes edges gap_juncs"));

  const pt_tree *sets = pt_tree_find(s->config, "node_sets_file");
  if (sets) PT_PASS(pt_config_path(&s->arena, sets, &path));
  if (sets) PT_PASS(pt_read_json(&s->arena, path, &s->node_sets));

  /* Configs name a folder even where they need nothing from it. */
  const pt_tree *folder = pt_tree_find(pt_tree_find(s->config, "components"), "mechanisms_dir");
  if (*mechanisms_dir || !folder) return PT_OK;
  PT_PASS(pt_config_path(&model->arena, folder, &path));
  if (access(path, F_OK) == 0) *mechanisms_dir = path;

  return PT_OK;
}

static void close_stores(pt_list *stores) {
  for (int64_t k = 0; k < stores->count; k++) pt_h5_close(&((pt_store *)stores->items)[k].group);
  pt_list_free(stores);
}

pt_status pt_read_sonata(pt_model *model, const char *path, const pt_neuro_options *options) {
  pt_sonata s = {model, options};
  const char *mechanisms_dir = options->mechanisms_dir;
  pt_status status = read_settings(&s, path, &mechanisms_dir);
  PT_TRY(pt_model_begin(model, mechanisms_dir, status));
  PT_TRY(pt_read_nodes(&s));
  status = pt_read_outputs(&s);
  if (status == PT_OK) status = pt_open_edges(&s);
  PT_TRY(pt_agree(model->ctx, status));
  PT_TRY(pt_read_edges(&s, -1));
  status = pt_read_inputs(&s);
done:
  close_stores(&s.node_stores);
  close_stores(&s.edge_stores);
  pt_list_free(&s.edges);
  pt_dictionary_free(&s.cell_kinds);
  pt_dictionary_free(&s.synapse_kinds);
  pt_dictionary_free(&s.synapse_files);
  pt_arena_free(&s.arena);
  return status;
}
