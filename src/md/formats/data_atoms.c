/* The sections of a data file that are about atoms. */
#include "base/number.h"
#include "md/formats/data_file.h"
#include "md/model/spread.h"

static pt_status wrong_word(pt_data_reader *reader, const char *wanted) {
  const pt_span word = pt_take_word(&reader->line);
  if (word.begin == word.end)
    return PT_REFUSE_SHARED(&reader->file, "this line of %s lacks %s; add it", reader->section,
                            wanted);
  return PT_REFUSE_SHARED(&reader->file, PT_QUOTE " is not %s; correct it", PT_QUOTED(word),
                          wanted);
}

static pt_status take_whole(pt_data_reader *reader, const char *wanted, int64_t least, int64_t most,
                            int64_t *value) {
  pt_span rest = reader->line;
  if (!pt_take_integer(&rest, value) || *value < least || *value > most)
    return wrong_word(reader, wanted);
  reader->line = rest;
  return PT_OK;
}

static pt_status take_id(pt_data_reader *reader, int64_t *id) {
  return take_whole(reader, "an id from 1 to 2^53", 1, PT_LARGEST_ID, id);
}

static pt_status take_reals(pt_data_reader *reader, double *values, int count) {
  for (int k = 0; k < count; k++) {
    pt_span rest = reader->line;
    if (!pt_take_real(&rest, &values[k]) || !isfinite(values[k]))
      return wrong_word(reader, "a finite number");
    reader->line = rest;
  }
  return PT_OK;
}

static pt_status take_type(pt_data_reader *reader, int kind, int64_t *type) {
  pt_span rest = reader->line;
  *type = pt_find_label(reader->md, kind, pt_take_word(&rest));
  if (*type) return reader->line = rest, PT_OK;
  return take_whole(
      reader, kind == PT_ATOM_KIND ? "one of the header's atom types" : "one of the header's types",
      1, pt_types_in(reader, kind), type);
}

static pt_status end_row(pt_data_reader *reader) {
  pt_skip_blanks(&reader->line);
  if (reader->line.begin == reader->line.end) return PT_OK;
  return PT_REFUSE_SHARED(&reader->file, "this line of %s has " PT_QUOTE " left over; remove that",
                          reader->section, PT_QUOTED(reader->line));
}

/* Gives all ranks the earliest fault that one of them has seen. */
static pt_status end_section(pt_data_reader *reader, pt_status memory) {
  pt_context *ctx = reader->md->ctx;
  int64_t earliest = reader->fault_line ? -reader->fault_line : INT64_MIN;
  PT_PASS(pt_agree(ctx, memory));
  pt_maxima(ctx, &earliest, 1);
  return pt_agree(ctx, earliest == -reader->fault_line ? PT_ERR_INPUT : PT_OK);
}

/* The atom's row on this rank, or -1. */
static int64_t find_at_home(pt_data_reader *reader, int64_t id) {
  const pt_context *ctx = reader->md->ctx;
  if (pt_home_of(ctx, id) != ctx->rank || reader->fault_line) return -1;
  const int64_t atom = pt_atoms_find(&reader->md->store.atoms, id);
  if (atom >= 0) return atom;
  reader->fault_line = reader->file.line;
  pt_set_message(reader->file.path, reader->file.line,
                 "there is no atom %" PRId64 "; correct the id", id);
  return -1;
}

typedef struct {
  int64_t id, molecule, type;
  double charge;
  pt_xyz position;
  pt_image image;
} atom_row;

static pt_status count_columns(pt_data_reader *reader, bool *has_images) {
  const pt_atom_style *style = reader->md->atom_style;
  const int wanted = 5 + style->charged + (style->term_kinds > 0);
  int count = 0;
  for (pt_span rest = reader->line; pt_span_length(pt_take_word(&rest)) > 0;) count++;
  *has_images = count == wanted + 3;
  if (count == wanted || *has_images) return PT_OK;
  return PT_REFUSE_SHARED(&reader->file,
                          "this line has %d columns, and atom style %s has %d, or %d with image "
                          "flags; correct it or the atom_style",
                          count, style->name, wanted, wanted + 3);
}

static pt_status parse_atom(pt_data_reader *reader, atom_row *row) {
  const pt_md *md = reader->md;
  bool has_images = false;
  PT_PASS(count_columns(reader, &has_images));
  PT_PASS(take_id(reader, &row->id));
  if (md->atom_style->term_kinds)
    PT_PASS(take_whole(reader, "a molecule's id", -PT_LARGEST_ID, PT_LARGEST_ID, &row->molecule));
  PT_PASS(take_type(reader, PT_ATOM_KIND, &row->type));
  PT_PASS(take_reals(reader, &row->charge, md->atom_style->charged));
  PT_PASS(take_reals(reader, row->position.at, 3));
  for (int k = 0; k < 3 && has_images; k++) {
    int64_t flag = 0;
    PT_PASS(take_whole(reader, "an image flag", -INT32_MAX, INT32_MAX, &flag));
    if (pt_is_periodic(&md->box, k) && k < md->box.dimension) row->image.at[k] = (int32_t)flag;
  }
  if (md->box.dimension == 2) row->position.at[2] = 0;
  if (pt_wrap(&md->box, &row->position, &row->image, INFINITY)) return PT_OK;
  return PT_REFUSE_SHARED(
      &reader->file, "atom %" PRId64 " lies outside the box; move it, or widen the box", row->id);
}

static pt_status keep_atom(pt_md *md, const atom_row *row, int64_t sequence) {
  PT_PASS(pt_atoms_add(&md->store.atoms));
  const pt_view atoms = pt_view_of(&md->store);
  const int64_t last = atoms.count - 1;
  atoms.position[last] = row->position;
  atoms.image[last] = row->image;
  atoms.identity[last] = (pt_identity){row->id, (int32_t)row->type, 1};
  if (atoms.molecule) atoms.molecule[last] = row->molecule;
  if (atoms.charge) atoms.charge[last] = row->charge;
  *(int64_t *)pt_row(atoms.table, PT_SEQUENCE, last) = sequence;
  return PT_OK;
}

static void find_repeated_id(pt_data_reader *reader, int64_t first_line) {
  const pt_view atoms = pt_view_of(&reader->md->store);
  const int64_t *sequence = atoms.table->columns[PT_SEQUENCE].data;
  for (int64_t i = 1; i < atoms.count; i++) {
    const int64_t line = first_line + pt_max(sequence[i - 1], sequence[i]);
    if (atoms.identity[i].id != atoms.identity[i - 1].id ||
        (reader->fault_line && reader->fault_line < line))
      continue;
    reader->fault_line = line;
    pt_set_message(reader->file.path, line, "two atoms have the id %" PRId64 "; change one",
                   atoms.identity[i].id);
  }
}

/* The style that the section's comment names, if its columns are not the script's. Else NULL. */
static const pt_atom_style *other_style(const pt_data_reader *reader) {
  pt_span comment = reader->comment;
  const pt_span word = pt_take_word(&comment);
  pt_name name;
  snprintf(name.text, sizeof name.text, "%.*s", (int)pt_span_length(word), word.begin);
  const pt_atom_style *named = pt_find_atom_style(name.text), *used = reader->md->atom_style;
  return named && (named->charged != used->charged || !named->term_kinds != !used->term_kinds)
             ? named
             : NULL;
}

pt_status pt_read_atoms_section(pt_data_reader *reader) {
  pt_md *md = reader->md;
  pt_status memory = PT_OK;
  const pt_atom_style *other = other_style(reader);
  for (int64_t k = 0; k < reader->atoms; k++) {
    atom_row row = {0};
    PT_PASS(pt_next_data_row(reader, k, reader->atoms));
    PT_PASS(parse_atom(reader, &row));
    if (memory == PT_OK && pt_home_of(md->ctx, row.id) == md->ctx->rank)
      memory = keep_atom(md, &row, k);
  }
  PT_PASS(pt_agree(md->ctx, memory));
  PT_PASS(pt_atoms_go_home(md->ctx, &md->store.atoms));
  find_repeated_id(reader, reader->file.line + 1 - reader->atoms);
  PT_PASS(end_section(reader, PT_OK));
  if (other)
    pt_console_warn(md, "%s names atom style %s, but is read as %s", reader->file.path, other->name,
                    md->atom_style->name);
  return PT_OK;
}

pt_status pt_read_velocities_section(pt_data_reader *reader) {
  const pt_view atoms = pt_view_of(&reader->md->store);
  for (int64_t i = 0; i < atoms.count; i++) atoms.velocity[i].at[0] = NAN; /* not given yet */
  for (int64_t k = 0; k < reader->atoms; k++) {
    int64_t id = 0;
    pt_xyz velocity;
    PT_PASS(pt_next_data_row(reader, k, reader->atoms));
    PT_PASS(take_id(reader, &id));
    PT_PASS(take_reals(reader, velocity.at, 3));
    PT_PASS(end_row(reader));
    const int64_t atom = find_at_home(reader, id);
    if (atom < 0) continue;
    if (!isnan(atoms.velocity[atom].at[0])) {
      reader->fault_line = reader->file.line;
      pt_set_message(reader->file.path, reader->file.line,
                     "atom %" PRId64 " has a velocity already; correct the id", id);
    }
    atoms.velocity[atom] = velocity;
  }
  return end_section(reader, PT_OK);
}

static pt_status parse_term(pt_data_reader *reader, int kind, int64_t *term) {
  int64_t number = 0;
  PT_PASS(take_whole(reader, "a whole number", 0, INT64_MAX, &number));
  PT_PASS(take_type(reader, kind, &term[0]));
  for (int k = 1; k <= pt_members_of(kind); k++) {
    PT_PASS(take_id(reader, &term[k]));
    for (int earlier = 1; earlier < k; earlier++)
      if (term[earlier] == term[k])
        return PT_REFUSE_SHARED(&reader->file, "this %s has atom %" PRId64 " twice; correct it",
                                PT_TERM_NAMES[kind], term[k]);
  }
  return end_row(reader);
}

/* Raises `longest` to the words that the atom's row now uses. */
static pt_status keep_term(pt_atoms *atoms, int64_t atom, int kind, const int64_t *term,
                           int64_t *longest) {
  const int column = PT_TERMS + kind, words = 1 + pt_members_of(kind);
  int used = 0;
  while (used < atoms->widths[column] && ((const int64_t *)pt_row(atoms, column, atom))[used])
    used += words;
  if (used == atoms->widths[column]) PT_PASS(pt_atoms_set_width(atoms, column, 2 * used + words));
  memcpy((int64_t *)pt_row(atoms, column, atom) + used, term, (size_t)words * sizeof *term);
  *longest = pt_max(*longest, used + words);
  return PT_OK;
}

pt_status pt_read_terms_section(pt_data_reader *reader, int kind) {
  pt_atoms *atoms = &reader->md->store.atoms;
  pt_status memory = PT_OK;
  int64_t longest = 0;
  for (int64_t row = 0; row < reader->terms[kind]; row++) {
    int64_t term[5] = {0};
    PT_PASS(pt_next_data_row(reader, row, reader->terms[kind]));
    PT_PASS(parse_term(reader, kind, term));
    for (int k = 1; k <= pt_members_of(kind) && memory == PT_OK; k++) {
      const int64_t atom = find_at_home(reader, term[k]);
      if (atom >= 0) memory = keep_term(atoms, atom, kind, term, &longest);
    }
  }
  PT_PASS(end_section(reader, memory));
  pt_maxima(reader->md->ctx, &longest, 1);
  return pt_agree(reader->md->ctx, pt_atoms_set_width(atoms, PT_TERMS + kind, (int)longest));
}
