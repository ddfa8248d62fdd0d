/* An edge's model_template and dynamics_params. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "neuro/formats/edges.h"

static pt_status read_parameters(const pt_edges *e, pt_tree **root) {
  const char *file, *path;
  PT_PASS(pt_edge_text(e, PT_EDGE_DYNAMICS, &file));
  *root = pt_dictionary_find(&e->s->synapse_files, file);
  if (*root) return PT_OK;
  PT_PASS(pt_component_path(e->s, "synaptic_models_dir", file, &path));
  if (access(path, R_OK) != 0)
    return PT_REFUSE_EDGE(e, PT_EDGE_DYNAMICS,
                          "%s cannot be read: %s; check the name, and synaptic_models_dir", path,
                          strerror(errno));
  PT_PASS(pt_read_json(&e->s->arena, path, root));
  return pt_dictionary_add(&e->s->synapse_files, &e->s->arena, file, *root);
}

pt_status pt_find_sign(const pt_edges *e, double *sign) {
  pt_tree *root;
  *sign = NAN;
  PT_PASS(read_parameters(e, &root));
  return pt_tree_get_real(root, "sign", sign);
}

/* BMTK's files have names of their own for two variables. */
static int column_for(const pt_mechanism *mechanism, const char *key) {
  const int column = pt_column_named(mechanism, key, false);
  if (column < 0 && strcmp(key, "erev") == 0) return pt_column_named(mechanism, "e", false);
  if (column < 0 && pt_is_one_of(key, "tau1 tau_1"))
    return pt_column_named(mechanism, "tau", false);
  return column;
}

/* BMTK takes from a file just what a built-in synapse needs, so one file may serve several. */
static pt_status set_parameters(pt_model *model, const pt_tree *root, bool is_built_in,
                                pt_insertion *kind) {
  const pt_mechanism *mechanism = kind->mechanism;
  kind->path = root->path;
  for (int c = PT_OWN_COLUMNS; is_built_in && c < mechanism->columns; c++)
    if (mechanism->variables[c].holds == PT_HOLDS_RANGE) kind->row[c] = NAN;
  PT_EACH_CHILD(member, root) {
    const int column = column_for(mechanism, member->name);
    if (column >= 0) PT_PASS(pt_tree_real(member, &kind->row[column]));
    else if (pt_is_one_of(member->name, "level_of_detail type")) continue;
    else if (is_built_in)
      pt_warnings_add(&model->warnings,
                      "%s:%" PRId64 ": %s has no '%s', which is skipped, as in BMTK", member->path,
                      member->line, mechanism->name, member->name);
    else
      return PT_REFUSE_AT(member, "%s has no RANGE variable '%s'; check the name", mechanism->name,
                          member->name);
  }
  for (int c = PT_OWN_COLUMNS; is_built_in && c < mechanism->columns; c++) {
    const char *name = mechanism->variables[c].name;
    if (isnan(kind->row[c]))
      return PT_REFUSE_AT(root, "%s needs '%s'; add it", mechanism->name,
                          strcmp(name, "e") == 0 ? "erev" : name);
  }
  return PT_OK;
}

static pt_status make_kind(const pt_edges *e, const char *name, pt_insertion **kind) {
  pt_model *model = e->s->model;
  const pt_type_table *table = &e->rows.store->table;
  if (pt_span_is(pt_span_of(name), "exp2syn")) name = "Exp2Syn";
  if (pt_span_is(pt_span_of(name), "expsyn")) name = "ExpSyn";
  const bool is_built_in = pt_is_one_of(name, "Exp2Syn ExpSyn");
  PT_PASS(pt_insertion_create(&model->arena, model->catalog, name, true, table->path,
                              table->types[e->rows.types[e->k]].line, kind));
  (*kind)->path = NULL;
  if (!(*kind)->mechanism->takes_events)
    return PT_REFUSE_EDGE(e, PT_EDGE_TEMPLATE, "%s has no NET_RECEIVE; give a synapse", name);
  if (!is_built_in && !pt_is_given(pt_edge_value(e, PT_EDGE_DYNAMICS))) return PT_OK;
  pt_tree *root;
  PT_PASS(read_parameters(e, &root));
  return set_parameters(model, root, is_built_in, *kind);
}

pt_status pt_find_synapse_kind(const pt_edges *e, const pt_insertion **kind) {
  const char *name, *file = pt_edge_value(e, PT_EDGE_DYNAMICS).text;
  char key[PT_MESSAGE_SIZE];
  PT_PASS(pt_edge_text(e, PT_EDGE_TEMPLATE, &name));
  snprintf(key, sizeof key, "%s\n%s", name, file ? file : "");
  *kind = pt_dictionary_find(&e->s->synapse_kinds, key);
  if (*kind) return PT_OK;
  pt_insertion *made = NULL;
  PT_PASS(make_kind(e, name, &made));
  *kind = made;
  return pt_dictionary_add(&e->s->synapse_kinds, &e->s->arena, key, made);
}
