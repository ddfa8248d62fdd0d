/* A config's current clamps: pulses from numbers or lists, or a waveform from a table. */
#include <string.h>

#include "comm/collective.h"
#include "io/table.h"
#include "neuro/formats/sonata.h"

#define COMMON_KEYS                                                                                \
  "input_type module node_set gids enabled section_name section_index section_dist "

static pt_status read_pulses(const pt_tree *input, pt_list *pulses) {
  static const char *const NAMES[] = {"amp", "delay", "duration"};
  const pt_tree *items[3];
  bool is_list[3];
  PT_PASS(pt_tree_allow(input, COMMON_KEYS "amp delay duration"));
  for (int k = 0; k < 3; k++) {
    items[k] = pt_tree_find(input, NAMES[k]);
    if (!items[k]) return PT_REFUSE_AT(input, "'%s' has no '%s'; add it", input->name, NAMES[k]);
    is_list[k] = items[k]->kind == PT_ARRAY;
    if (is_list[k]) items[k] = items[k]->first;
  }
  while (items[0] && items[1] && items[2]) {
    double values[3];
    for (int k = 0; k < 3; k++) {
      PT_PASS(pt_tree_real(items[k], &values[k]));
      if (k == 2 && values[k] < 0)
        return PT_REFUSE_AT(items[k], "the duration is negative; give 0 or more");
      items[k] = is_list[k] ? items[k]->next : NULL;
    }
    const pt_pulse pulse = {values[1], values[1] + values[2], values[0]};
    PT_PASS(PT_APPEND(pulses, pulse));
  }
  if (items[0] || items[1] || items[2])
    return PT_REFUSE_AT(input, "amp, delay and duration differ in length; give as many of each");
  return PT_OK;
}

/* Leaves `*text` as it is if the member is absent. */
static pt_status get_text(const pt_tree *object, const char *name, const char **text) {
  pt_tree *member;
  PT_PASS(pt_tree_optional(object, name, PT_TEXT, &member));
  if (member) *text = member->text;
  return PT_OK;
}

/* A row's current holds until the next row, and the last one's as long as the one before. */
static pt_status read_rows(pt_table *table, int times, int amplitudes, pt_list *pulses) {
  for (;;) {
    pt_pulse pulse = {0};
    PT_PASS(pt_table_next(table));
    if (!table->fields) break;
    PT_PASS(pt_table_real(table, times, &pulse.begin));
    PT_PASS(pt_table_real(table, amplitudes, &pulse.amplitude));
    if (pulses->count) {
      pt_pulse *before = (pt_pulse *)pulses->items + pulses->count - 1;
      if (pulse.begin <= before->begin)
        return PT_REFUSE_LINE(&table->reader,
                              "this time is not after the one before; sort the rows");
      before->end = pulse.begin;
      pulse.end = 2 * pulse.begin - before->begin;
    }
    PT_PASS(PT_APPEND(pulses, pulse));
  }
  return pulses->count > 1 ? PT_OK
                           : PT_REFUSE_LINE(&table->reader, "a waveform needs two rows; add more");
}

static pt_status read_waveform(pt_sonata *s, const pt_tree *input, pt_list *pulses) {
  pt_status status = PT_OK;
  const char *path, *separator = " ", *times_name = "timestamps", *amplitudes_name = "amps";
  pt_table table = {0};
  int times, amplitudes;
  PT_PASS(pt_tree_allow(input, COMMON_KEYS "file separator timestamps_column amplitudes_column"));
  PT_PASS(pt_config_need_path(&s->arena, input, "file", &path));
  PT_PASS(get_text(input, "separator", &separator));
  PT_PASS(get_text(input, "timestamps_column", &times_name));
  PT_PASS(get_text(input, "amplitudes_column", &amplitudes_name));
  if (strlen(separator) != 1)
    return PT_REFUSE_AT(pt_tree_find(input, "separator"),
                        "the separator is '%s'; give one character", separator);
  PT_TRY(pt_table_open(&table, &s->arena, path, *separator));
  PT_TRY(pt_table_need(&table, times_name, &times));
  PT_TRY(pt_table_need(&table, amplitudes_name, &amplitudes));
  status = read_rows(&table, times, amplitudes, pulses);
done:
  pt_table_close(&table);
  return status;
}

/* Gives NULL if the cell has no such section. */
static const pt_section *find_section(const pt_cable *cable, pt_region region, double number) {
  for (const pt_section *section = cable->sections;
       section < cable->sections + cable->section_count; section++)
    if (section->region == region && number-- == 0) return section;
  return NULL;
}

static pt_status clamp_cells(pt_sonata *s, const pt_tree *input, int64_t first_source) {
  pt_model *model = s->model;
  const char *name = "soma";
  double number = 0, position = 0.5;
  bool *selected;
  PT_PASS(get_text(input, "section_name", &name));
  PT_PASS(pt_tree_get_real(input, "section_index", &number));
  PT_PASS(pt_tree_get_real(input, "section_dist", &position));
  if (position < 0 || position > 1)
    return PT_REFUSE_AT(pt_tree_find(input, "section_dist"), "section_dist is %g; give from 0 to 1",
                        position);
  const pt_tree *gids = pt_tree_find(input, "gids");
  if (gids && !(gids->text && strcmp(gids->text, "all") == 0))
    pt_warnings_add(&model->warnings,
                    "%s:%" PRId64
                    ": 'gids' is skipped, as in BMTK; the node_set says which cells are clamped",
                    gids->path, gids->line);
  PT_PASS(pt_select_nodes(s, pt_tree_find(input, "node_set"), &selected));
  for (int32_t k = 0; k < model->cells.count; k++) {
    const pt_cell *cell = pt_cell_of(model, k);
    if (!selected[cell->index - model->layout.begin]) continue;
    const pt_section *section = find_section(&cell->kind->cable, pt_region_named(name), number);
    const pt_population *population = pt_population_of(model, cell->index);
    if (!section)
      return PT_REFUSE_AT(input,
                          "cell %" PRId64
                          " of '%s' has no %s[%g] to clamp; check the node_set and the section",
                          pt_node_id(population, cell->index), population->name, name, number);
    PT_PASS(pt_model_add_clamp(model, first_source, k, pt_node_at(section, position)));
  }
  return PT_OK;
}

pt_status pt_read_clamp(pt_sonata *s, const pt_tree *input) {
  pt_list pulses = {0};
  int64_t first_source = 0;
  const bool has_pulses = strcmp(pt_tree_find(input, "input_type")->text, "current_clamp") == 0;
  pt_status status = has_pulses ? read_pulses(input, &pulses) : read_waveform(s, input, &pulses);
  if (status == PT_OK)
    status = pt_model_add_pulses(s->model, pulses.items, pulses.count, &first_source);
  pt_list_free(&pulses);
  const int64_t before = s->model->synapses.count;
  if (status == PT_OK) status = clamp_cells(s, input, first_source);
  if (!pt_any(s->model->ctx, s->model->synapses.count > before))
    pt_warnings_add(&s->model->warnings,
                    "%s:%" PRId64 ": the clamp '%s' reaches no cell, or lasts no time", input->path,
                    input->line, input->name);
  return pt_agree(s->model->ctx, status);
}
