/* What a config asks to be written: its spike files and reports. */
#include <string.h>

#include "neuro/formats/sonata.h"

/* A file is in the output folder, also one that is named with that folder before it. Another
 * absolute path holds, unless the caller has chosen the folder. */
static pt_status output_path(const pt_sonata *s, const pt_tree *node, const char **path) {
  const pt_tree *folder = pt_tree_find(pt_tree_find(s->config, "output"), "output_dir");
  PT_PASS(pt_config_path(&s->model->arena, node, path));
  const char *name = node->text;
  const size_t length = folder && folder->text ? strlen(folder->text) : 0;
  if (length && strncmp(name, folder->text, length) == 0 &&
      (name[length] == '/' || name[length - 1] == '/'))
    name += length + strspn(name + length, "/");
  if (*name == '/' && s->options->output_dir) name = strrchr(name, '/') + 1;
  return pt_join_path(&s->model->arena, s->model->output_dir, name, path);
}

static pt_status check_unused(const pt_model *model, const pt_tree *node, const char *path) {
  bool is_used = (model->spikes_file && strcmp(model->spikes_file, path) == 0) ||
                 (model->spikes_csv && strcmp(model->spikes_csv, path) == 0);
  for (int64_t k = 0; k < model->recordings.count; k++)
    is_used |= strcmp(((const pt_recording *)model->recordings.items)[k].file, path) == 0;
  return is_used ? PT_REFUSE_AT(node, "%s would be written twice; choose another name", path)
                 : PT_OK;
}

static pt_status read_spike_output(const pt_sonata *s, const pt_tree *node, const char **file) {
  const char *path;
  if (!node) return PT_OK;
  PT_PASS(output_path(s, node, &path));
  PT_PASS(check_unused(s->model, node, path));
  *file = path;
  return PT_OK;
}

static pt_status read_output(const pt_sonata *s) {
  pt_model *model = s->model;
  pt_tree *output, *order;
  PT_PASS(pt_tree_optional(s->config, "output", PT_OBJECT, &output));
  PT_PASS(pt_tree_allow(
      output, "output_dir spikes_file spikes_file_csv spikes_sort_order overwrite_output_dir "
              "log_file log_level log_format log_to_console quiet_simulator"));
  const pt_tree *folder = pt_tree_find(output, "output_dir");
  model->output_dir = s->options->output_dir ? s->options->output_dir : "output";
  if (folder && !s->options->output_dir)
    PT_PASS(pt_config_path(&model->arena, folder, &model->output_dir));
  PT_PASS(read_spike_output(s, pt_tree_find(output, "spikes_file"), &model->spikes_file));
  PT_PASS(read_spike_output(s, pt_tree_find(output, "spikes_file_csv"), &model->spikes_csv));
  if (!model->spikes_file && !model->spikes_csv)
    PT_PASS(pt_join_path(&model->arena, model->output_dir, "spikes.h5", &model->spikes_file));
  PT_PASS(pt_tree_optional(output, "spikes_sort_order", PT_TEXT, &order));
  model->sorts_by_id = order && pt_is_one_of(order->text, "id by_id gid node_id");
  if (!order || model->sorts_by_id || pt_is_one_of(order->text, "time by_time none na"))
    return PT_OK;
  return PT_REFUSE_AT(order, "spikes_sort_order is '%s'; give time, id or none", order->text);
}

/* Leaves `*steps` as it is if the member is absent. */
static pt_status get_steps(const pt_tree *report, const char *name, double dt, int64_t least,
                           int64_t *steps) {
  double time = (double)*steps * dt;
  PT_PASS(pt_tree_get_real(report, name, &time));
  const double nearest = round(time / dt);
  if (pt_tree_find(report, name) &&
      (nearest < (double)least || nearest > 1e15 || fabs(time / dt - nearest) > 1e-4))
    return PT_REFUSE_AT(pt_tree_find(report, name),
                        "%s is %g ms; give a multiple of the time step, from %g ms on", name, time,
                        (double)least * dt);
  *steps = (int64_t)nearest;
  return PT_OK;
}

static pt_status read_times(const pt_model *model, const pt_tree *report, pt_recording *recording) {
  const double dt = model->conditions.dt;
  int64_t end = model->steps;
  recording->interval = 1;
  PT_PASS(get_steps(report, "dt", dt, 1, &recording->interval));
  PT_PASS(get_steps(report, "start_time", dt, 0, &recording->first_step));
  PT_PASS(get_steps(report, "end_time", dt, recording->first_step, &end));
  recording->frames = pt_divide_up(pt_max(0, pt_min(end, model->steps) - recording->first_step),
                                   recording->interval);
  return PT_OK;
}

/* "soma" alone means the soma's middle, and gives no regions. */
static pt_status read_regions(const pt_tree *sections, int *regions) {
  *regions = sections ? 0 : -1;
  if (!sections || (sections->kind == PT_TEXT && strcmp(sections->text, "soma") == 0)) return PT_OK;
  PT_EACH_ITEM(item, sections) {
    PT_PASS(pt_tree_check(item, PT_TEXT));
    const pt_region region = pt_region_named(item->text);
    if (region == PT_REGIONS && strcmp(item->text, "all") != 0)
      return PT_REFUSE_AT(item, "there are no sections '%s'; give all, soma, axon, dend or apic",
                          item->text);
    *regions |= region == PT_REGIONS ? -1 : 1 << region;
  }
  if (!*regions) *regions = -1;
  return PT_OK;
}

static pt_status add_probes(pt_model *model, int32_t cell, int regions) {
  const pt_cable *cable = &pt_cell_of(model, cell)->kind->cable;
  for (int32_t id = 0; id < cable->section_count; id++) {
    const pt_section *section = &cable->sections[id];
    for (int32_t node = section->first_node; node < section->first_node + section->compartments;
         node++) {
      const pt_probe probe = {cell, node, id, (int32_t)model->recordings.count};
      if (regions ? regions & 1 << section->region : node == cable->soma_node)
        PT_PASS(PT_APPEND(&model->probes, probe));
    }
  }
  return PT_OK;
}

static pt_status read_membrane_report(pt_sonata *s, const pt_tree *report) {
  pt_model *model = s->model;
  PT_PASS(pt_tree_allow(report, "module cells variable_name sections file_name dt start_time "
                                "end_time enabled buffer_data transform"));
  const pt_tree *transform = pt_tree_find(report, "transform");
  if (transform && (transform->first || transform->kind != PT_OBJECT))
    return PT_REFUSE_AT(transform, "a transform is not supported; leave it out");
  const pt_tree *variable = pt_tree_find(report, "variable_name"),
                *file = pt_tree_find(report, "file_name");
  if (variable && variable->kind == PT_ARRAY && variable->first && !variable->first->next)
    variable = variable->first;
  if (!variable || variable->kind != PT_TEXT)
    return PT_REFUSE_AT(
        variable ? variable : report,
        "the report '%s' does not have just one variable_name; make a report for each variable",
        report->name);

  pt_recording recording = {report->name,   NULL,           variable->text,
                            variable->path, variable->line, .first_probe = model->probes.count};
  if (file) PT_PASS(output_path(s, file, &recording.file));
  else
    PT_PASS(PT_PRINT(&model->arena, recording.file, "%s/%s.h5", model->output_dir, report->name));
  PT_PASS(check_unused(model, report, recording.file));
  PT_PASS(read_times(model, report, &recording));
  bool *selected;
  int regions;
  PT_PASS(read_regions(pt_tree_find(report, "sections"), &regions));
  PT_PASS(pt_select_nodes(s, pt_tree_find(report, "cells"), &selected));
  for (int32_t cell = 0; cell < model->cells.count; cell++)
    if (selected[pt_cell_of(model, cell)->index - model->layout.begin])
      PT_PASS(add_probes(model, cell, regions));
  recording.probes = model->probes.count - recording.first_probe;
  return PT_APPEND(&model->recordings, recording);
}

pt_status pt_read_outputs(pt_sonata *s) {
  pt_tree *reports, *module;
  PT_PASS(read_output(s));
  PT_PASS(pt_tree_optional(s->config, "reports", PT_OBJECT, &reports));
  if (s->options->no_files) return PT_OK;
  PT_EACH_CHILD(report, reports) {
    bool is_enabled;
    PT_PASS(pt_config_is_enabled(report, &is_enabled));
    if (!is_enabled) continue;
    PT_PASS(pt_tree_need(report, "module", PT_TEXT, &module));
    if (strcmp(module->text, "membrane_report") == 0) PT_PASS(read_membrane_report(s, report));
    else
      pt_warnings_add(&s->model->warnings,
                      "%s:%" PRId64
                      ": the report '%s' is skipped, since its module '%s' is not supported",
                      module->path, module->line, report->name, module->text);
  }
  return PT_OK;
}
