#include "neuro/formats/spike_file.h"

#include <string.h>

#include "comm/collective.h"

int pt_compare_spikes(const void *a, const void *b) {
  const pt_spike *p = a, *q = b;
  return p->time != q->time ? PT_COMPARE(p->time, q->time) : PT_COMPARE(p->index, q->index);
}

static int compare_by_id(const void *a, const void *b) {
  const pt_spike *p = a, *q = b;
  return p->index != q->index ? PT_COMPARE(p->index, q->index) : PT_COMPARE(p->time, q->time);
}

pt_status pt_create_sonata_file(const char *path, pt_h5 *root) {
  PT_PASS(pt_make_folder_of(path));
  PT_PASS(pt_h5_create_file(path, root));
  PT_PASS(pt_h5_set_attribute(root, ".", "magic", H5T_NATIVE_UINT32, 0, &(uint32_t){0x0A7A}));
  return pt_h5_set_attribute(root, ".", "version", H5T_NATIVE_UINT32, 2, (uint32_t[]){0, 1});
}

static pt_status create_population(const pt_spike_file *file, const pt_h5 *spikes,
                                   const char *name) {
  static const char *const ORDERS[] = {"none", "by_id", "by_time"};
  pt_status status = PT_OK;
  pt_h5 group = {0};
  const hid_t order = H5Tenum_create(H5T_NATIVE_UINT8);
  for (uint8_t k = 0; k < 3; k++) H5Tenum_insert(order, ORDERS[k], &k);
  PT_TRY(pt_h5_create(spikes, name, &group));
  PT_TRY(pt_h5_set_attribute(&group, ".", "sorting", order, 0,
                             &(uint8_t){file->model->sorts_by_id ? 1 : 2}));
  PT_TRY(pt_h5_begin(&group, "node_ids", H5T_NATIVE_UINT64));
  PT_TRY(pt_h5_begin(&group, "timestamps", H5T_NATIVE_DOUBLE));
  status = pt_h5_set_text(&group, "timestamps", "units", "ms");
done:
  H5Tclose(order);
  pt_h5_close(&group);
  return status;
}

static pt_status create_hdf5(pt_spike_file *file) {
  const pt_population *populations = file->model->populations.items;
  pt_h5 root = {0};
  pt_status status = pt_create_sonata_file(file->model->spikes_file, &root);
  if (status == PT_OK) status = pt_h5_create(&root, "spikes", &file->spikes);
  pt_h5_close(&root);
  for (int64_t k = 0; k < file->model->populations.count && status == PT_OK; k++)
    if (populations[k].cells) status = create_population(file, &file->spikes, populations[k].name);
  return status == PT_OK ? pt_h5_flush(&file->spikes) : status;
}

pt_status pt_spike_file_open(pt_spike_file *file, const pt_model *model) {
  pt_context *ctx = model->ctx;
  pt_status status = PT_OK;
  file->model = model;
  if (ctx->rank == 0 && model->spikes_file) status = create_hdf5(file);
  if (ctx->rank == 0 && model->spikes_csv && status == PT_OK)
    status = pt_make_folder_of(model->spikes_csv);
  PT_PASS(pt_agree(ctx, status));
  if (model->spikes_csv) PT_PASS(pt_journal_open(ctx, &file->table, model->spikes_csv, false));
  pt_journal_print(&file->table, "timestamps population node_ids\n");
  return PT_OK;
}

static pt_status append_population(const pt_spike_file *file, const pt_population *population,
                                   const pt_list *spikes) {
  pt_status status = PT_OK;
  pt_h5 group = {0};
  int64_t *ids = NULL, count = 0;
  double *times = NULL;
  PT_TRY(PT_NEW(ids, spikes->count));
  PT_TRY(PT_NEW(times, spikes->count));
  for (int64_t k = 0; k < spikes->count; k++) {
    const pt_spike spike = ((const pt_spike *)spikes->items)[k];
    if (spike.index < population->first || spike.index >= population->first + population->size)
      continue;
    ids[count] = pt_node_id(population, spike.index);
    times[count++] = spike.time;
  }
  if (count == 0) goto done;
  PT_TRY(pt_h5_open(&file->spikes, population->name, &group));
  PT_TRY(pt_h5_append(&group, "node_ids", H5T_NATIVE_INT64, count, ids));
  PT_TRY(pt_h5_append(&group, "timestamps", H5T_NATIVE_DOUBLE, count, times));
  status = pt_h5_flush(&group);
done:
  pt_h5_close(&group);
  pt_free(ids);
  pt_free(times);
  return status;
}

static void print_field(const pt_journal *table, const char *text) {
  if (!strpbrk(text, " \t\r\n\"")) {
    pt_journal_print(table, "%s", text);
    return;
  }
  pt_journal_print(table, "\"");
  for (; *text; text++) pt_journal_print(table, *text == '"' ? "\"%c" : "%c", *text);
  pt_journal_print(table, "\"");
}

static pt_status append(const pt_spike_file *file, const pt_list *spikes) {
  const pt_model *model = file->model;
  pt_list_sort(spikes, sizeof(pt_spike), model->sorts_by_id ? compare_by_id : pt_compare_spikes);
  for (int64_t k = 0; file->table.file && k < spikes->count; k++) {
    const pt_spike spike = ((const pt_spike *)spikes->items)[k];
    const pt_population *population = pt_population_of(model, spike.index);
    pt_journal_print(&file->table, "%.17g ", spike.time);
    print_field(&file->table, population->name);
    pt_journal_print(&file->table, " %" PRId64 "\n", pt_node_id(population, spike.index));
  }
  for (int64_t k = 0; file->spikes.id && k < model->populations.count; k++)
    PT_PASS(append_population(file, (const pt_population *)model->populations.items + k, spikes));
  return PT_OK;
}

/* Ranks hold runs of ids, so for that order they take turns. */
pt_status pt_spike_file_flush(pt_spike_file *file, bool is_last) {
  pt_context *ctx = file->model->ctx;
  const bool takes_turns = file->model->sorts_by_id;
  if (takes_turns && !is_last) return PT_OK;
  pt_status status = PT_OK;
  pt_route route = {sizeof(pt_spike)};
  for (int turn = 0; turn < (takes_turns ? ctx->ranks : 1) && status == PT_OK; turn++) {
    for (int64_t k = 0; (!takes_turns || turn == ctx->rank) && k < file->waiting.count; k++)
      pt_route_add(&route, 0, (const pt_spike *)file->waiting.items + k);
    status = pt_route_exchange(ctx, &route, PT_OK);
    if (status == PT_OK) status = pt_agree(ctx, append(file, &route.received));
  }
  file->waiting.count = 0;
  pt_route_clear(&route);
  return status == PT_OK ? pt_journal_flush(ctx, &file->table) : status;
}

void pt_spike_file_close(pt_spike_file *file) {
  pt_h5_close(&file->spikes);
  pt_journal_close(&file->table);
  pt_list_free(&file->waiting);
}
