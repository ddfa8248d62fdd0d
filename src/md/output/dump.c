#include "md/output/dump.h"

#include "md/md.h"
#include "md/model/spread.h"
#include "md/script/formula.h"

/* The values are made first, as a column of the atoms' copy, so that they travel with it. */
enum { VALUES = PT_EXTRAS };

typedef struct {
  const pt_dump *dump;
  pt_part copy;
} snapshot;

static pt_status fill_column(pt_md *md, snapshot *shot, int64_t k) {
  const pt_column *column = (const pt_column *)shot->dump->columns.items + k;
  const pt_view atoms = pt_view_of(&shot->copy);
  pt_formula formula;
  pt_status status = PT_OK;
  if (!column->property) PT_PASS(pt_compile(md, column->title, &formula));
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++) {
    double *value = (double *)pt_row(atoms.table, VALUES, i) + k;
    if (column->property) *value = pt_property_of(md, column->property, &atoms, i);
    else status = pt_evaluate_for(md, &formula, &atoms, i, value);
  }
  return column->property ? PT_OK : pt_agree(md->ctx, status);
}

static double sort_key(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const int64_t sort = ((const pt_dump *)argument)->sort;
  const double value = ((const double *)pt_row(atoms, VALUES, atom))[(sort < 0 ? -sort : sort) - 1];
  return fmax(-1e300, fmin(sort < 0 ? -value : value, 1e300));
}

static int print_row(void *state, int64_t atom, char *text) {
  const snapshot *shot = state;
  const pt_column *columns = shot->dump->columns.items;
  const double *values = pt_row(&shot->copy.atoms, VALUES, atom);
  int length = 0;
  for (int64_t k = 0; k < shot->dump->columns.count; k++) {
    length +=
        pt_print_cell(&columns[k], columns[k].whole ? "%" PRId64 : "%g", values[k], text + length);
    text[length++] = ' ';
  }
  text[length - 1] = '\n';
  return length;
}

static void write_header(const pt_md *md, const pt_dump *dump, int64_t atoms) {
  const pt_journal *file = &dump->file;
  const pt_box *box = &md->box;
  if (dump->style == PT_DUMP_XYZ) {
    pt_journal_print(file, "%" PRId64 "\n Atoms. Timestep: %" PRId64 "\n", atoms, md->step);
    return;
  }
  pt_journal_print(file, "ITEM: TIMESTEP\n%" PRId64 "\nITEM: NUMBER OF ATOMS\n%" PRId64 "\n",
                   md->step, atoms);
  pt_journal_print(file, "ITEM: BOX BOUNDS %s%.2s %.2s %.2s\n", box->triclinic ? "xy xz yz " : "",
                   box->faces[0], box->faces[1], box->faces[2]);
  pt_xyz lo, hi;
  pt_box_bounds(box, &lo, &hi);
  for (int k = 0; k < 3; k++) {
    pt_journal_print(file, "%.16e %.16e", lo.at[k], hi.at[k]);
    if (box->triclinic) pt_journal_print(file, " %.16e", (double[]){box->xy, box->xz, box->yz}[k]);
    pt_journal_print(file, "\n");
  }
  pt_journal_print(file, "ITEM: ATOMS");
  for (int64_t k = 0; k < dump->columns.count; k++)
    pt_journal_print(file, " %s", ((const pt_column *)dump->columns.items)[k].title);
  pt_journal_print(file, "\n");
}

static pt_status write_snapshot(pt_md *md, pt_dump *dump, snapshot *shot) {
  pt_atoms *atoms = &shot->copy.atoms;
  PT_PASS(pt_copy_atoms(md, dump->group, &shot->copy));
  PT_PASS(pt_agree(md->ctx, pt_atoms_set_width(atoms, VALUES, (int)dump->columns.count)));
  for (int64_t k = 0; k < dump->columns.count; k++) PT_PASS(fill_column(md, shot, k));
  PT_PASS(pt_atoms_sort(md->ctx, atoms, dump->sort ? sort_key : NULL, dump));
  if (!dump->file.path)
    PT_PASS(pt_journal_open(md->ctx, &dump->file, pt_path_for_step(md, dump->path).text, false));
  write_header(md, dump, pt_total(md->ctx, atoms->count));
  return pt_write_rows(md->ctx, &dump->file, atoms->count, print_row, shot);
}

pt_status pt_dumps_write(pt_md *md, bool all) {
  for (int64_t k = 0; k < md->dumps.count; k++) {
    pt_dump *dump = (pt_dump *)md->dumps.items + k;
    if (dump->last_written == md->step || (md->step % dump->every && !all)) continue;
    snapshot shot = {dump};
    pt_status status = write_snapshot(md, dump, &shot);
    pt_atoms_clear(&shot.copy.atoms);
    if (strchr(dump->path, '*')) status = pt_journal_finish(md->ctx, &dump->file, status);
    dump->last_written = md->step;
    PT_PASS(status);
  }
  return PT_OK;
}

void pt_dump_destroy(pt_dump *dump) {
  pt_journal_close(&dump->file);
  pt_list_free(&dump->columns);
  pt_free(dump->path);
}

void pt_dumps_destroy(pt_md *md) {
  for (int64_t k = 0; k < md->dumps.count; k++) pt_dump_destroy((pt_dump *)md->dumps.items + k);
  pt_list_free(&md->dumps);
}
