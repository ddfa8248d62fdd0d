#include "md/output/dump.h"

#include "md/md.h"
#include "md/model/spread.h"
#include "md/script/formula.h"

/* The values are made first, as a column of the atoms' copy, so that they travel with it. */
enum { VALUES = PT_EXTRAS };

/* Of a cfg file. Unwrapped positions are shrunk, so that a viewer keeps them in its box. */
enum { CFG_MASS, CFG_TYPE, CFG_X, CFG_MORE = CFG_X + 3, CFG_SHRINKAGE = 10 };

typedef struct {
  const pt_dump *dump;
  pt_part copy;
} snapshot;

static pt_status fill_column(pt_md *md, snapshot *shot, int64_t k) {
  const pt_column *column = (const pt_column *)shot->dump->columns.items + k;
  const pt_view atoms = pt_view_of(&shot->copy);
  const pt_property *property = column->property;
  pt_list list = {0};
  const pt_status status =
      property ? PT_OK : pt_list_formula(md, column->title, shot->dump->group, &list);
  const double *next = list.items;
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++) {
    while (next && isnan(*next)) next++;
    double *value = (double *)pt_row(atoms.table, VALUES, i) + k;
    if (next) *value = *next++;
    else if (property)
      *value = pt_property_of(&md->box, property->source, property->axis, &atoms, i);
  }
  pt_list_free(&list);
  return status;
}

static double sort_key(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const int64_t sort = ((const pt_dump *)argument)->sort;
  const double value = ((const double *)pt_row(atoms, VALUES, atom))[(sort < 0 ? -sort : sort) - 1];
  return fmax(-1e300, fmin(sort < 0 ? -value : value, 1e300));
}

static bool is_shrunk(const pt_dump *dump) {
  return ((const pt_column *)dump->columns.items)[CFG_X].property->source == PT_OF_SCALED_UNWRAPPED;
}

static const char *element_of(const pt_dump *dump, double type) {
  return dump->elements ? dump->elements[(int)type].text : "C";
}

static int print_row(void *state, int64_t atom, char *text) {
  const snapshot *shot = state;
  const pt_dump *dump = shot->dump;
  const pt_column *columns = dump->columns.items;
  const double *values = pt_row(&shot->copy.atoms, VALUES, atom);
  const bool is_cfg = dump->style == PT_DUMP_CFG;
  int length =
      is_cfg ? sprintf(text, "%f \n%s \n", values[CFG_MASS], element_of(dump, values[CFG_TYPE]))
             : 0;
  for (int64_t k = is_cfg ? CFG_X : 0; k < dump->columns.count; k++) {
    const double value = is_cfg && k < CFG_MORE && is_shrunk(dump)
                             ? (values[k] - 0.5) / (double)CFG_SHRINKAGE + 0.5
                             : values[k];
    if (columns[k].is_element || (dump->style == PT_DUMP_XYZ && k == 0 && dump->elements))
      length += sprintf(text + length, "%s", element_of(dump, value));
    else
      length +=
          pt_print_cell(&columns[k], columns[k].whole ? "%" PRId64 : "%g", value, text + length);
    text[length++] = ' ';
  }
  text[length - 1] = '\n';
  return length;
}

static void write_cfg_header(const pt_md *md, const pt_dump *dump, const pt_journal *file,
                             int64_t atoms) {
  const pt_edges edges = pt_edges_of(&md->box);
  pt_journal_print(file,
                   "Number of particles = %" PRId64 "\nA = %d Angstrom (basic length-scale)\n",
                   atoms, is_shrunk(dump) ? CFG_SHRINKAGE : 1);
  for (int edge = 0; edge < 3; edge++)
    for (int k = 0; k < 3; k++)
      pt_journal_print(file, "H0(%d,%d) = %g A\n", edge + 1, k + 1,
                       pt_along(&edges, (pt_xyz){{edge == 0, edge == 1, edge == 2}}).at[k] + 0);
  pt_journal_print(file, ".NO_VELOCITY.\nentry_count = %" PRId64 "\n", dump->columns.count - CFG_X);
  for (int64_t k = CFG_MORE; k < dump->columns.count; k++) {
    const pt_column *column = (const pt_column *)dump->columns.items + k;
    pt_journal_print(file, "auxiliary[%" PRId64 "] = %.*s", k - CFG_MORE,
                     (int)strcspn(column->title, "["), column->title);
    if (*column->reference.indices) pt_journal_print(file, "_%" PRId64, *column->reference.indices);
    pt_journal_print(file, "\n");
  }
}

static void write_header(const pt_md *md, const pt_dump *dump, const pt_journal *file,
                         int64_t atoms) {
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

static pt_status open_file(pt_md *md, pt_dump *dump) {
  PT_PASS(pt_journal_open(md->ctx, &dump->file, pt_path_for_step(md, dump->path, dump->digits).text,
                          dump->appends));
  dump->file.may_be_continued = !strchr(dump->path, '*');
  return PT_OK;
}

static pt_status write_snapshot(pt_md *md, pt_dump *dump, snapshot *shot) {
  pt_atoms *atoms = &shot->copy.atoms;
  PT_PASS(pt_copy_atoms(md, dump->group, &shot->copy));
  PT_PASS(pt_agree(md->ctx, pt_atoms_set_width(atoms, VALUES, (int)dump->columns.count)));
  for (int64_t k = 0; k < dump->columns.count; k++) PT_PASS(fill_column(md, shot, k));
  PT_PASS(pt_atoms_sort(md->ctx, atoms, dump->sort ? sort_key : NULL, dump));
  pt_journal packed = {0}, *file = pt_ends_with(dump->path, ".gz") ? &packed : &dump->file;
  if (!dump->file.path) PT_PASS(open_file(md, dump));
  if (file == &packed) PT_PASS(pt_journal_open_packed(md->ctx, &dump->file, &packed));
  (dump->style == PT_DUMP_CFG ? write_cfg_header : write_header)(md, dump, file,
                                                                 pt_total(md->ctx, atoms->count));
  return pt_journal_finish(md->ctx, &packed,
                           pt_write_rows(md->ctx, file, atoms->count, print_row, shot));
}

pt_status pt_dumps_open(pt_md *md) {
  for (pt_dump *dump = md->dumps.items; dump < (pt_dump *)md->dumps.items + md->dumps.count; dump++)
    if (dump->style != PT_DUMP_PICTURE && !dump->file.path && !strchr(dump->path, '*'))
      PT_PASS(open_file(md, dump));
  return PT_OK;
}

pt_status pt_dump_write(pt_md *md, pt_dump *dump) {
  snapshot shot = {dump};
  const pt_status status = write_snapshot(md, dump, &shot);
  pt_atoms_clear(&shot.copy.atoms);
  dump->last_written = md->step;
  return strchr(dump->path, '*') ? pt_journal_finish(md->ctx, &dump->file, status) : status;
}

pt_status pt_dumps_write(pt_md *md, bool all) {
  for (pt_dump *dump = md->dumps.items; dump < (pt_dump *)md->dumps.items + md->dumps.count;
       dump++) {
    if (dump->style == PT_DUMP_PICTURE || dump->last_written == md->step) continue;
    if (all || md->step % dump->every == 0 || (dump->takes_first && dump->last_written < 0))
      PT_PASS(pt_dump_write(md, dump));
  }
  return PT_OK;
}

void pt_dump_destroy(pt_dump *dump) {
  pt_journal_close(&dump->file);
  pt_list_free(&dump->columns);
  pt_free(dump->elements);
  pt_free(dump->path);
}

void pt_dumps_destroy(pt_md *md) {
  for (int64_t k = 0; k < md->dumps.count; k++) pt_dump_destroy((pt_dump *)md->dumps.items + k);
  pt_list_free(&md->dumps);
}
