#include "md/engine/engine.h"
#include "md/formats/data_file.h"
#include "md/model/spread.h"
#include "md/output/columns.h"

typedef struct {
  pt_view atoms;
  int kind;
  int64_t number; /* of the last term written */
} rows;

static int64_t slots_of(const pt_atoms *atoms, int kind) {
  return atoms->widths[PT_TERMS + kind] / (1 + pt_members_of(kind));
}

/* Of a term's copies, that of its first member is written. Else NULL. */
static const int64_t *term_at(const pt_view *atoms, int kind, int64_t place) {
  const int64_t *term = (const int64_t *)atoms->table->columns[PT_TERMS + kind].data +
                        place * (1 + pt_members_of(kind));
  return term[0] && term[1] == atoms->identity[place / slots_of(atoms->table, kind)].id ? term
                                                                                        : NULL;
}

static int64_t own_terms(const pt_view *atoms, int kind) {
  int64_t count = 0;
  for (int64_t k = 0; k < atoms->count * slots_of(atoms->table, kind); k++)
    count += term_at(atoms, kind, k) != NULL;
  return count;
}

static int print_term(void *state, int64_t place, char *text) {
  rows *all = state;
  const int64_t *term = term_at(&all->atoms, all->kind, place);
  if (!term) return 0;
  int length = sprintf(text, "%" PRId64, ++all->number);
  for (int k = 0; k <= pt_members_of(all->kind); k++)
    length += sprintf(text + length, " %" PRId64, term[k]);
  return length + sprintf(text + length, "\n");
}

static int print_atom(void *state, int64_t i, char *text) {
  const pt_view *atoms = &((const rows *)state)->atoms;
  const double *x = atoms->position[i].at;
  const int32_t *image = atoms->image[i].at;
  int length = sprintf(text, "%" PRId64, atoms->identity[i].id);
  if (atoms->molecule) length += sprintf(text + length, " %" PRId64, atoms->molecule[i]);
  length += sprintf(text + length, " %d", atoms->identity[i].type);
  if (atoms->charge) length += sprintf(text + length, " %.17g", atoms->charge[i]);
  return length + sprintf(text + length, " %.17g %.17g %.17g %d %d %d\n", x[0], x[1], x[2],
                          image[0], image[1], image[2]);
}

static int print_velocity(void *state, int64_t i, char *text) {
  const pt_view *atoms = &((const rows *)state)->atoms;
  const double *v = atoms->velocity[i].at;
  return sprintf(text, "%" PRId64 " %.17g %.17g %.17g\n", atoms->identity[i].id, v[0], v[1], v[2]);
}

/* Only if every type has one. */
static void write_labels(const pt_md *md, const pt_journal *file, int kind) {
  const pt_name *labels = pt_labels_of(md, kind);
  if (!labels) return;
  for (int type = 1; type <= pt_types_of(md, kind); type++)
    if (!*labels[type].text) return;
  pt_journal_print(file, "\n%s\n\n", PT_LABEL_SECTIONS[1 + kind]);
  for (int type = 1; type <= pt_types_of(md, kind); type++)
    pt_journal_print(file, "%d %s\n", type, labels[type].text);
}

static void write_header(pt_md *md, const pt_journal *file) {
  const pt_view atoms = pt_view_of(&md->store);
  const pt_box *box = &md->box;
  pt_journal_print(
      file, "LAMMPS data file via write_data of partita, timestep = %" PRId64 ", units = %s\n\n",
      md->step, md->units->name);
  pt_journal_print(file, "%" PRId64 " atoms\n%d atom types\n", md->atoms, md->types);
  for (int kind = 0; kind < PT_TERM_KINDS; kind++)
    if (md->term_types[kind])
      pt_journal_print(file, "%" PRId64 " %ss\n%d %s types\n",
                       pt_total(md->ctx, own_terms(&atoms, kind)), PT_TERM_NAMES[kind],
                       md->term_types[kind], PT_TERM_NAMES[kind]);
  pt_journal_print(file, "\n");
  for (int k = 0; k < 3; k++)
    pt_journal_print(file, "%.17g %.17g %clo %chi\n", box->lo.at[k], box->hi.at[k], 'x' + k,
                     'x' + k);
  if (box->triclinic)
    pt_journal_print(file, "%.17g %.17g %.17g xy xz yz\n", box->xy, box->xz, box->yz);

  for (int kind = PT_ATOM_KIND; kind < PT_TERM_KINDS; kind++) write_labels(md, file, kind);
  pt_journal_print(file, "\nMasses\n\n");
  for (int type = 1; type <= md->types; type++)
    pt_journal_print(file, "%d %.17g\n", type, md->masses[type]);
}

static void write_numbers(const pt_journal *file, const double *numbers, int count) {
  for (int k = 0; k < count; k++) pt_journal_print(file, " %.17g", numbers[k]);
}

static void write_pairs(const pt_md *md, const pt_journal *file, bool all_pairs) {
  const pt_pair_style *style = md->pair.style;
  pt_pair_entry entry;
  for (int type = 1; type <= md->types; type++)
    if (!pt_pair_entry_of(md, type, type, &entry)) return;
  pt_journal_print(file, "\n%s Coeffs # %s\n\n", all_pairs ? "PairIJ" : "Pair", style->name);
  for (int i = 1; i <= md->types; i++)
    for (int j = i; j <= (all_pairs ? md->types : i); j++) {
      pt_pair_entry_of(md, i, j, &entry);
      pt_journal_print(file, "%d", i);
      if (all_pairs) pt_journal_print(file, " %d", j);
      write_numbers(file, entry.values, style->values);
      write_numbers(file, entry.cutoffs, all_pairs ? style->cutoffs : 0);
      pt_journal_print(file, "\n");
    }
}

static void write_bonded(const pt_md *md, const pt_journal *file, int kind) {
  const pt_bonded_setup *setup = &md->bonded[kind];
  if (!setup->coefficients) return;
  for (int type = 1; type <= md->term_types[kind]; type++)
    if (!setup->coefficients[type].given) return;
  pt_journal_print(file, "\n%s Coeffs # %s\n\n", kind == PT_BOND ? "Bond" : "Angle",
                   setup->style->name);
  for (int type = 1; type <= md->term_types[kind]; type++) {
    pt_journal_print(file, "%d", type);
    write_numbers(file, setup->coefficients[type].values, setup->style->values);
    pt_journal_print(file, "\n");
  }
}

static pt_status write_sections(pt_md *md, const pt_journal *file, pt_coefficient_choice choice) {
  rows all = {pt_view_of(&md->store)};
  write_header(md, file);
  if (choice) write_pairs(md, file, choice == PT_ALL_PAIRS);
  for (int kind = 0; kind < PT_BONDED_KINDS && choice; kind++) write_bonded(md, file, kind);
  if (md->atoms == 0) return pt_journal_flush(md->ctx, file);
  pt_journal_print(file, "\nAtoms # %s\n\n", md->atom_style->name);
  PT_PASS(pt_write_rows(md->ctx, file, all.atoms.count, print_atom, &all));
  pt_journal_print(file, "\nVelocities\n\n");
  PT_PASS(pt_write_rows(md->ctx, file, all.atoms.count, print_velocity, &all));
  for (all.kind = 0; all.kind < PT_TERM_KINDS; all.kind++) {
    const int64_t own = own_terms(&all.atoms, all.kind);
    if (pt_total(md->ctx, own) == 0) continue;
    all.number = pt_total_before(md->ctx, own);
    pt_journal_print(file, "\n%s\n\n", PT_TERM_SECTIONS[all.kind]);
    PT_PASS(pt_write_rows(md->ctx, file, all.atoms.count * slots_of(all.atoms.table, all.kind),
                          print_term, &all));
  }
  return PT_OK;
}

pt_status pt_write_data(pt_md *md, const char *pattern, pt_coefficient_choice choice) {
  pt_context *ctx = md->ctx;
  pt_path path = pt_path_for_step(md, pattern, 0);
  pt_output output = {0};
  PT_PASS(pt_need_masses(md));
  PT_PASS(pt_wrap_store(md));
  PT_PASS(pt_atoms_sort(md->ctx, &md->store.atoms, NULL, NULL));
  pt_status status = pt_agree(ctx, ctx->rank == 0 ? pt_output_open(&output, path.text) : PT_OK);
  if (status == PT_OK) status = write_sections(md, &(pt_journal){output.file, path.text}, choice);
  PT_PASS(pt_agree(ctx, pt_output_close(&output, status)));
  return pt_history_note_output(md, path.text, true);
}
