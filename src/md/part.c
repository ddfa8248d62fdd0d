#include "md/part.h"

#include "comm/task.h"
#include "md/md.h"
#include "md/model/spread.h"
#include "numeric/fixed.h"

pt_view pt_view_of(const pt_part *part) {
  const pt_atoms *atoms = &part->atoms;
  const pt_buffer *columns = atoms->columns;
  return (pt_view){.exec = atoms->place.exec,
                   .count = atoms->count,
                   .position = columns[PT_POSITION].data,
                   .velocity = columns[PT_VELOCITY].data,
                   .force = columns[PT_FORCE].data,
                   .identity = columns[PT_IDENTITY].data,
                   .image = columns[PT_IMAGE].data,
                   .molecule = columns[PT_MOLECULE].data,
                   .charge = columns[PT_CHARGE].data,
                   .masses = part->masses,
                   .sums = part->sums,
                   .findings = part->findings,
                   .table = atoms};
}

typedef struct {
  pt_part *parts;
  pt_atom_kernel *kernel;
  const void *argument;
  bool finds;
} launch;

static pt_status run_kernel(void *argument, int k) {
  const launch *job = argument;
  if (job->finds) pt_findings_begin(&job->parts[k]);
  job->kernel(pt_view_of(&job->parts[k]), job->argument);
  if (job->finds) pt_findings_end(&job->parts[k]);
  return PT_OK;
}

static void run_everywhere(pt_md *md, pt_atom_kernel *kernel, const void *argument, bool finds) {
  launch job = {md->parts, kernel, argument, finds};
  pt_run_parts(md->ctx, md->part_count, &(pt_task){.run = run_kernel, .argument = &job});
}

void pt_update_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument) {
  md->changes++;
  run_everywhere(md, kernel, argument, false);
}

void pt_visit_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument) {
  run_everywhere(md, kernel, argument, false);
}

void pt_sum_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument, int count,
                  double *totals) {
  run_everywhere(md, kernel, argument, false);
  pt_sums_finish(md->sums, count, totals);
}

void pt_survey_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument, int count,
                     int64_t *largest) {
  run_everywhere(md, kernel, argument, true);
  pt_findings_join(md, count, largest);
}

void pt_findings_begin(pt_part *part) {
  part->found = (pt_findings){0};
  for (int k = 0; k < PT_LARGEST_FINDINGS; k++) part->found.largest[k] = INT64_MIN;
  pt_upload(&part->atoms.place, part->findings, &part->found, sizeof part->found);
}

void pt_findings_end(pt_part *part) {
  pt_download(&part->atoms.place, &part->found, part->findings, sizeof part->found);
}

void pt_findings_join(pt_md *md, int count, int64_t *largest) {
  for (int k = 0; k < count; k++) {
    largest[k] = INT64_MIN;
    for (int part = 0; part < md->part_count; part++)
      largest[k] = pt_max(largest[k], md->parts[part].found.largest[k]);
  }
  pt_maxima(md->ctx, largest, count);
}

static void multiply_columns(pt_view atoms, const void *argument) {
  const int *columns = argument;
  const pt_xyz *a = atoms.table->columns[columns[0]].data,
               *b = atoms.table->columns[columns[1]].data;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, PT_ADD(0, pt_dot(a[i], b[i])););
}

double pt_column_dot(pt_md *md, int first, int second) {
  double total = 0;
  pt_sum_atoms(md, multiply_columns, (int[]){first, second}, 1, &total);
  return total;
}

static void raise_to_components(pt_view atoms, const void *column) {
  const double *values = atoms.table->columns[*(const int *)column].data;
  PT_EACH(&atoms.exec, i, 3 * atoms.count,
          PT_RAISE(&atoms.findings->largest[0], pt_size_of(values[i])););
}

double pt_largest_component(pt_md *md, int column) {
  int64_t size = 0;
  pt_survey_atoms(md, raise_to_components, &column, 1, &size);
  return pt_value_of_size(size);
}

pt_status pt_borrow_column(pt_md *md, int width, int *column) {
  const int absent = pt_atoms_free_column(&md->store.atoms);
  if (absent < 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "too many computes and fixes keep values for each atom; remove some");
  *column = absent;
  return pt_agree(md->ctx, pt_atoms_set_width(&md->store.atoms, absent, width));
}

void pt_return_column(pt_md *md, int column) {
  if (column < PT_EXTRAS) return;
  pt_buffer_destroy(&md->store.atoms.columns[column]);
  md->store.atoms.widths[column] = 0;
}

typedef struct {
  uint32_t group;
  int rank;
} selection;

static int keep_members(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const selection *wanted = argument;
  const pt_identity *who = pt_row(atoms, PT_IDENTITY, atom);
  return who->groups & wanted->group ? wanted->rank : -1;
}

pt_status pt_copy_atoms(pt_md *md, uint32_t group, pt_part *copy) {
  pt_status status = PT_OK;
  *copy = (pt_part){pt_atoms_like(&md->store.atoms, &md->store.atoms.place), md->masses};
  for (int column = PT_TERMS; column < PT_COLUMNS; column++) copy->atoms.widths[column] = 0;
  for (int k = 0; k < md->part_count && status == PT_OK; k++)
    status = pt_atoms_append(&copy->atoms, &md->parts[k].atoms);
  PT_PASS(pt_agree(md->ctx, status));
  if (group == 1) return PT_OK;
  return pt_atoms_send(md->ctx, &copy->atoms, keep_members, &(selection){group, md->ctx->rank});
}
