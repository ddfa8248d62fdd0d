#include "neuro/formats/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "comm/collective.h"
#include "io/growing.h"
#include "neuro/formats/spike_file.h"

enum { BUFFERED_VALUES = 1 << 20 };

enum { DATA, NODE_IDS, POINTERS, ELEMENT_IDS, POSITIONS, TIMES, DATASETS };

typedef struct {
  const pt_population *population;
  int64_t first, columns, cells;        /* this rank's; `first` among the recording's probes */
  int64_t columns_before, cells_before; /* on lower ranks */
  int64_t all_columns, all_cells;
  int64_t offsets[DATASETS]; /* in the file */
} share;

static const pt_probe *probes_of(const pt_report_file *file) {
  return (const pt_probe *)file->model->probes.items + file->recording->first_probe;
}

static share measure_share(const pt_report_file *file, const pt_population *population) {
  pt_context *ctx = file->model->ctx;
  share own = {population};
  for (int64_t k = 0; k < file->recording->probes; k++) {
    const pt_probe *probe = probes_of(file) + k;
    const int64_t index = pt_cell_of(file->model, probe->cell)->index;
    own.first += index < population->first;
    if (index < population->first || index >= population->first + population->size) continue;
    own.cells += own.columns++ == 0 || probe[-1].cell != probe->cell;
  }
  own.columns_before = pt_total_before(ctx, own.columns),
  own.cells_before = pt_total_before(ctx, own.cells);
  own.all_columns = pt_total(ctx, own.columns), own.all_cells = pt_total(ctx, own.cells);
  return own;
}

static const char *units_of(const char *variable) {
  if (strcmp(variable, "v") == 0) return "mV";
  return pt_is_one_of(variable, "cai cao nai nao ki ko") ? "mM" : "";
}

/* libsonata reads only single precision, and spells the pointers' name its own way. */
static pt_status lay_out_population(const pt_report_file *file, const pt_h5 *report, share *s) {
  pt_status status = PT_OK;
  const pt_recording *r = file->recording;
  pt_h5 group = {0}, mapping = {0};
  PT_TRY(pt_h5_create(report, s->population->name, &group));
  PT_TRY(pt_h5_create(&group, "mapping", &mapping));
  PT_TRY(pt_h5_reserve(&mapping, "time", H5T_NATIVE_DOUBLE, pt_h5_vector(3), &s->offsets[TIMES]));
  PT_TRY(pt_h5_set_text(&mapping, "time", "units", "ms"));
  PT_TRY(pt_h5_reserve(&mapping, "node_ids", H5T_NATIVE_UINT64, pt_h5_vector(s->all_cells),
                       &s->offsets[NODE_IDS]));
  PT_TRY(pt_h5_reserve(&mapping, "index_pointer", H5T_NATIVE_UINT64, pt_h5_vector(s->all_cells + 1),
                       &s->offsets[POINTERS]));
  PT_TRY(pt_h5_written(&mapping, H5Lcreate_hard(mapping.id, "index_pointer", mapping.id,
                                                "index_pointers", H5P_DEFAULT, H5P_DEFAULT)));
  PT_TRY(pt_h5_reserve(&mapping, "element_ids", H5T_NATIVE_UINT32, pt_h5_vector(s->all_columns),
                       &s->offsets[ELEMENT_IDS]));
  PT_TRY(pt_h5_reserve(&mapping, "element_pos", H5T_NATIVE_DOUBLE, pt_h5_vector(s->all_columns),
                       &s->offsets[POSITIONS]));
  PT_TRY(pt_h5_reserve(&group, "data", H5T_NATIVE_FLOAT,
                       (pt_h5_shape){2, {r->frames, s->all_columns}}, &s->offsets[DATA]));
  PT_TRY(pt_h5_set_text(&group, "data", "units", units_of(r->variable)));
  status = pt_h5_set_text(&group, "data", "variable", r->variable);
done:
  pt_h5_close(&mapping);
  pt_h5_close(&group);
  return status;
}

static pt_status open_descriptor(pt_report_file *file) {
  file->descriptor = open(file->recording->file, O_RDWR | O_CLOEXEC);
  file->is_open = file->descriptor >= 0;
  return file->is_open ? PT_OK : pt_unwritable(file->recording->file, errno);
}

/* Claims the room too, where the file system can, so that a full disk shows before the run. */
static pt_status lay_out(pt_report_file *file) {
  pt_h5 root = {0}, report = {0};
  pt_status status = pt_create_sonata_file(file->recording->file, &root);
  if (status == PT_OK) status = pt_h5_create(&root, "report", &report);
  for (int64_t k = 0; k < file->shares.count && status == PT_OK; k++)
    status = lay_out_population(file, &report, (share *)file->shares.items + k);
  pt_h5_close(&report);
  PT_PASS(pt_h5_finish_file(&root, status));
  status = open_descriptor(file);
  if (!file->is_open) return status;
  struct stat about;
  if (fstat(file->descriptor, &about) != 0 || !pt_claim_room(file->descriptor, about.st_size))
    return pt_unwritable(file->recording->file, errno);
  file->bytes = about.st_size;
  return PT_OK;
}

static pt_status take_up(pt_report_file *file) {
  struct stat about;
  if (stat(file->recording->file, &about) == 0 && about.st_size == file->bytes)
    return open_descriptor(file);
  pt_warn_of_lost_output(file->model->ctx->log, file->recording->file);
  return lay_out(file);
}

static pt_status write_items(const pt_report_file *file, int64_t offset, int64_t first,
                             int64_t count, size_t size, const void *items) {
  return pt_write_at(file->descriptor, offset + first * (int64_t)size, count * (int64_t)size, items)
             ? PT_OK
             : pt_unwritable(file->recording->file, errno);
}

/* The end is that of the frames so far, so that a file is right however a run ends. */
static pt_status write_times(const pt_report_file *file, const share *s) {
  const pt_recording *r = file->recording;
  const double dt = file->model->conditions.dt;
  const double times[] = {(double)r->first_step * dt,
                          (double)(r->first_step + file->written_frames * r->interval) * dt,
                          (double)r->interval * dt};
  return s->columns && s->columns_before == 0
             ? write_items(file, s->offsets[TIMES], 0, 3, sizeof *times, times)
             : PT_OK;
}

static pt_status write_mapping(const pt_report_file *file, const share *s, pt_arena *scratch) {
  int64_t *node_ids, *pointers, cells = 0;
  int32_t *element_ids;
  double *positions;
  PT_PASS(PT_TAKE(scratch, node_ids, s->cells));
  PT_PASS(PT_TAKE(scratch, pointers, s->cells + 1));
  PT_PASS(PT_TAKE(scratch, element_ids, s->columns));
  PT_PASS(PT_TAKE(scratch, positions, s->columns));
  for (int64_t k = 0; k < s->columns; k++) {
    const pt_probe *probe = probes_of(file) + s->first + k;
    const pt_cell *cell = pt_cell_of(file->model, probe->cell);
    const pt_section *section = &cell->kind->cable.sections[probe->section];
    element_ids[k] = probe->section;
    positions[k] = (probe->node - section->first_node + 0.5) / section->compartments;
    if (k > 0 && probe[-1].cell == probe->cell) continue;
    node_ids[cells] = pt_node_id(s->population, cell->index);
    pointers[cells++] = s->columns_before + k;
  }
  PT_PASS(write_times(file, s));
  pointers[cells] = s->all_columns;
  const bool is_last = cells > 0 && s->cells_before + cells == s->all_cells;
  PT_PASS(
      write_items(file, s->offsets[NODE_IDS], s->cells_before, cells, sizeof *node_ids, node_ids));
  PT_PASS(write_items(file, s->offsets[POINTERS], s->cells_before, cells + is_last,
                      sizeof *pointers, pointers));
  PT_PASS(write_items(file, s->offsets[ELEMENT_IDS], s->columns_before, s->columns,
                      sizeof *element_ids, element_ids));
  return write_items(file, s->offsets[POSITIONS], s->columns_before, s->columns, sizeof *positions,
                     positions);
}

pt_status pt_report_file_open(pt_report_file *file, const pt_model *model,
                              const pt_recording *recording, pt_tape *restart) {
  pt_context *ctx = model->ctx;
  pt_status status = PT_OK;
  *file = (pt_report_file){model, recording};
  for (int64_t k = 0; k < model->populations.count; k++) {
    const share own = measure_share(file, (const pt_population *)model->populations.items + k);
    if (own.all_columns && status == PT_OK) status = PT_APPEND(&file->shares, own);
  }
  PT_PASS(pt_agree(ctx, status));
  if (restart) pt_report_file_carry(file, restart);
  if (ctx->rank == 0) status = restart ? take_up(file) : lay_out(file);
  PT_PASS(pt_agree(ctx, status));
  if (file->shares.count == 0)
    pt_warn(ctx->log, "%s:%" PRId64 ": the report '%s' selects no compartment", recording->path,
            recording->line, recording->name);
  share *shares = file->shares.items;
  for (int64_t k = 0; k < file->shares.count; k++)
    pt_broadcast(ctx, shares[k].offsets, sizeof shares[k].offsets);
  if (ctx->rank > 0 && recording->probes) status = open_descriptor(file);
  pt_arena scratch = {0};
  for (int64_t k = 0; k < file->shares.count && status == PT_OK; k++)
    status = write_mapping(file, &shares[k], &scratch);
  pt_arena_free(&scratch);
  return pt_agree(ctx, status);
}

pt_status pt_report_file_add(pt_report_file *file, const double *values) {
  const pt_recording *recording = file->recording;
  float *frame = pt_list_extend(&file->frames, recording->probes, sizeof *frame);
  if (!frame) return PT_ERR_MEMORY;
  for (int64_t k = 0; k < recording->probes; k++)
    frame[k] = (float)values[recording->first_probe + k];
  return file->frames.count < BUFFERED_VALUES ? PT_OK : pt_report_file_flush(file);
}

pt_status pt_report_file_flush(pt_report_file *file) {
  if (file->frames.count == 0) return PT_OK;
  const int64_t width = file->recording->probes, frames = file->frames.count / width;
  const float *values = file->frames.items;
  for (const share *s = file->shares.items;
       s < (const share *)file->shares.items + file->shares.count; s++) {
    const int64_t at_once = s->columns == s->all_columns && s->columns == width ? frames : 1;
    for (int64_t k = 0; k < frames; k += at_once)
      PT_PASS(write_items(file, s->offsets[DATA],
                          (file->written_frames + k) * s->all_columns + s->columns_before,
                          at_once * s->columns, sizeof *values, values + k * width + s->first));
  }
  file->written_frames += frames;
  file->frames.count = 0;
  for (int64_t k = 0; k < file->shares.count; k++)
    PT_PASS(write_times(file, (const share *)file->shares.items + k));
  return PT_OK;
}

void pt_report_file_carry(pt_report_file *file, pt_tape *tape) {
  PT_CARRY(tape, file->bytes);
  for (int64_t k = 0; k < file->shares.count; k++)
    PT_CARRY(tape, ((share *)file->shares.items)[k].offsets);
}

pt_status pt_report_file_secure(const pt_report_file *file) {
  return !file->is_open || fsync(file->descriptor) == 0
             ? PT_OK
             : pt_unwritable(file->recording->file, errno);
}

pt_status pt_report_file_skip(pt_report_file *file, int64_t steps) {
  const pt_recording *r = file->recording;
  file->written_frames =
      pt_min(r->frames, pt_divide_up(pt_max(0, steps - r->first_step), r->interval));
  for (int64_t k = 0; k < file->shares.count; k++)
    PT_PASS(write_times(file, (const share *)file->shares.items + k));
  return PT_OK;
}

pt_status pt_report_file_close(pt_report_file *file) {
  pt_status status = pt_report_file_flush(file);
  if (file->is_open && close(file->descriptor) != 0 && status == PT_OK)
    status = pt_unwritable(file->recording->file, errno);
  pt_list_free(&file->shares);
  pt_list_free(&file->frames);
  *file = (pt_report_file){0};
  return status;
}
