/* A data file's header, its sections' order, and those sections that have a row for each type. */
#include "base/number.h"
#include "md/commands/command.h"
#include "md/formats/data_file.h"
#include "md/script/words.h"

const char *const PT_TERM_SECTIONS[PT_TERM_KINDS] = {"Bonds", "Angles", "Dihedrals", "Impropers"};
const char *const PT_LABEL_SECTIONS[1 + PT_TERM_KINDS] = {
    "Atom Type Labels", "Bond Type Labels", "Angle Type Labels", "Dihedral Type Labels",
    "Improper Type Labels"};

enum {
  ATOMS = PT_TERM_KINDS,
  VELOCITIES,
  MASSES,
  PAIR,
  PAIR_IJ,
  BOND_COEFFS,
  ANGLE_COEFFS,
  LABELS,
  SECTIONS = LABELS + 1 + PT_TERM_KINDS
};
static const char *const OTHER_SECTIONS[] = {
    "Atoms", "Velocities", "Masses", "Pair Coeffs", "PairIJ Coeffs", "Bond Coeffs", "Angle Coeffs"};

static const char *name_of(int section) {
  if (section >= LABELS) return PT_LABEL_SECTIONS[section - LABELS];
  return section < ATOMS ? PT_TERM_SECTIONS[section] : OTHER_SECTIONS[section - ATOMS];
}

static pt_status next_line(pt_data_reader *reader) {
  PT_PASS(pt_shared_line(&reader->file, &reader->line));
  if (!reader->line.begin) return PT_OK;
  const char *hash = memchr(reader->line.begin, '#', (size_t)pt_span_length(reader->line));
  reader->comment = (pt_span){hash ? hash + 1 : reader->line.end, reader->line.end};
  if (hash) reader->line.end = hash;
  pt_skip_blanks(&reader->line);
  return PT_OK;
}

static pt_status next_filled_line(pt_data_reader *reader) {
  do PT_PASS(next_line(reader));
  while (reader->line.begin && reader->line.begin == reader->line.end);
  return PT_OK;
}

/* Whether the words are those, however they are spaced. */
static bool reads(pt_span text, const char *phrase) {
  for (pt_span wanted = pt_span_of(phrase);;) {
    const pt_span a = pt_take_word(&text), b = pt_take_word(&wanted);
    if (pt_span_length(a) != pt_span_length(b)) return false;
    if (a.begin == a.end) return true;
    if (memcmp(a.begin, b.begin, (size_t)pt_span_length(a)) != 0) return false;
  }
}

static int section_named(pt_span line) {
  int section = 0;
  while (section < SECTIONS && !reads(line, name_of(section))) section++;
  return section;
}

pt_status pt_next_data_row(pt_data_reader *reader, int64_t row, int64_t count) {
  PT_PASS(row == 0 ? next_filled_line(reader) : next_line(reader));
  const pt_span line = reader->line;
  if (line.begin != line.end && (pt_is_digit(*line.begin) || section_named(line) == SECTIONS))
    return PT_OK;
  return PT_REFUSE_SHARED(&reader->file,
                          "the section %s ends after %" PRId64 " of its %" PRId64
                          " lines; complete it, or correct the header",
                          reader->section, row, count);
}

static bool read_box_line(pt_box *box, pt_span line, bool *bounded) {
  double numbers[3] = {0};
  int count = 0;
  while (count < 3 && pt_take_real(&line, &numbers[count]) && isfinite(numbers[count])) count++;
  if (count == 3 && reads(line, "xy xz yz")) {
    box->triclinic = true;
    box->xy = numbers[0], box->xz = numbers[1], box->yz = numbers[2];
    return true;
  }
  for (int k = 0; k < 3 && count == 2; k++)
    if (reads(line, (const char *[]){"xlo xhi", "ylo yhi", "zlo zhi"}[k])) {
      box->lo.at[k] = numbers[0], box->hi.at[k] = numbers[1];
      bounded[k] = true;
      return true;
    }
  return false;
}

static pt_status read_count_line(pt_data_reader *reader, int *types) {
  pt_md *md = reader->md;
  pt_span line = reader->line;
  int64_t count = -1;
  const bool counts = pt_take_integer(&line, &count) && count >= 0 && count <= PT_LARGEST_ID;
  if (counts && reads(line, "atoms")) return reader->atoms = count, PT_OK;
  if (counts && count <= PT_MOST_TYPES && reads(line, "atom types"))
    return *types = (int)count, PT_OK;
  if (counts && reads(line, "extra special per atom")) return PT_OK;
  for (int kind = 0; kind < PT_TERM_KINDS && counts; kind++) {
    char terms[16], term_types[16], room[32];
    snprintf(terms, sizeof terms, "%ss", PT_TERM_NAMES[kind]);
    snprintf(term_types, sizeof term_types, "%s types", PT_TERM_NAMES[kind]);
    snprintf(room, sizeof room, "extra %s per atom", PT_TERM_NAMES[kind]);
    if (reads(line, room)) return PT_OK;
    if (reads(line, terms)) reader->terms[kind] = count;
    else if (count < INT32_MAX / 2 && reads(line, term_types)) md->term_types[kind] = (int)count;
    else continue;
    if (count == 0 || kind < md->atom_style->term_kinds) return PT_OK;
    return PT_REFUSE_SHARED(&reader->file, "atom style %s has no %s; choose one that has",
                            md->atom_style->name, terms);
  }
  return PT_REFUSE_SHARED(&reader->file,
                          "the header line " PT_QUOTE " is not supported; correct or remove it",
                          PT_QUOTED(reader->line));
}

static pt_status place_failure(const pt_data_reader *reader, pt_status status) {
  if (status == PT_ERR_INPUT) pt_place_message(reader->file.path, reader->file.line);
  return status;
}

/* Stops at the first section's name. */
static pt_status read_header(pt_data_reader *reader) {
  pt_md *md = reader->md;
  int types = 0;
  bool bounded[3] = {false};
  md->box.hi = (pt_xyz){{0.5, 0.5, 0.5}};
  md->box.lo = pt_times(-1, md->box.hi);
  PT_PASS(next_line(reader));
  for (;;) {
    PT_PASS(next_filled_line(reader));
    if (!reader->line.begin || !strchr("+-.0123456789", *reader->line.begin)) break;
    if (read_box_line(&md->box, reader->line, bounded))
      PT_PASS(place_failure(reader, pt_check_box(&md->box)));
    else PT_PASS(read_count_line(reader, &types));
  }
  if (types == 0)
    return PT_REFUSE_SHARED(&reader->file,
                            "the header gives no atom types; add a line such as '1 atom types'");
  for (int k = 0; k < md->box.dimension; k++)
    if (!bounded[k])
      pt_console_warn(md, "%s has no line '%clo %chi', so the box goes from -0.5 to 0.5 there",
                      reader->file.path, 'x' + k, 'x' + k);
  for (int kind = 0; kind < PT_TERM_KINDS; kind++)
    md->term_types[kind] += reader->spare_types[1 + kind];
  if (types + *reader->spare_types > PT_MOST_TYPES)
    return PT_REFUSE_SHARED(&reader->file, "there would be over %d atom types; ask for fewer",
                            PT_MOST_TYPES);
  return place_failure(reader, pt_md_open_box(md, types + *reader->spare_types));
}

/* Such a row means what a command with its words does. */
static pt_status carry_out(pt_md *md, int section, pt_args *args) {
  if (section == MASSES) return pt_set_mass(md, args);
  if (section >= LABELS) {
    PT_PASS(pt_agree(md->ctx, pt_take_new_label(md, section - LABELS - 1, args)));
    return pt_finish(args);
  }
  if (section >= BOND_COEFFS) return pt_set_bonded_coefficients(md, section - BOND_COEFFS, args);
  return pt_set_pair_coefficients(md, args);
}

static pt_status read_type_row(pt_data_reader *reader, int section) {
  pt_span rest = reader->line;
  const pt_span repeated = section == PAIR ? pt_take_word(&rest) : (pt_span){"", NULL};
  char line[1024];
  pt_args args = {0};
  if (pt_span_length(reader->line) > (int64_t)sizeof line / 2 - 32)
    return PT_FAIL(PT_ERR_INPUT, "this line is too long for %s; correct it", reader->section);
  snprintf(line, sizeof line, "'%s' %.*s %.*s", reader->section,
           repeated.end ? (int)pt_span_length(repeated) : 0, repeated.begin,
           (int)pt_span_length(reader->line), reader->line.begin);
  pt_status status = pt_agree(reader->md->ctx, pt_split_words(line, &args));
  if (status == PT_OK) status = carry_out(reader->md, section, &args);
  pt_args_destroy(&args);
  return status;
}

static pt_status read_type_rows(pt_data_reader *reader, int section) {
  const int64_t types = pt_types_in(reader, PT_ATOM_KIND);
  int64_t count = section == PAIR_IJ ? types * (types + 1) / 2 : types;
  if (section >= BOND_COEFFS)
    count = pt_types_in(reader, section >= LABELS ? section - LABELS - 1 : section - BOND_COEFFS);
  for (int64_t row = 0; row < count; row++) {
    PT_PASS(pt_next_data_row(reader, row, count));
    PT_PASS(place_failure(reader, read_type_row(reader, section)));
  }
  return PT_OK;
}

static pt_status read_section(pt_data_reader *reader, bool *seen) {
  const int section = section_named(reader->line);
  if (section == SECTIONS && pt_is_digit(*reader->line.begin))
    return PT_REFUSE_SHARED(&reader->file,
                            "the section %s has more lines than the header says; correct either",
                            reader->section);
  if (section == SECTIONS)
    return PT_REFUSE_SHARED(&reader->file, "the section " PT_QUOTE " is not supported; remove it",
                            PT_QUOTED(reader->line));
  reader->section = name_of(section);
  if (seen[section])
    return PT_REFUSE_SHARED(&reader->file, "there are two sections %s; keep one", reader->section);
  seen[section] = true;
  if (section > VELOCITIES) return read_type_rows(reader, section);
  if (!seen[ATOMS])
    return PT_REFUSE_SHARED(&reader->file, "%s comes before Atoms; move it down", reader->section);
  if (section == ATOMS) return pt_read_atoms_section(reader);
  return section == VELOCITIES ? pt_read_velocities_section(reader)
                               : pt_read_terms_section(reader, section);
}

static pt_status read_file(pt_data_reader *reader) {
  bool seen[SECTIONS] = {false};
  PT_PASS(read_header(reader));
  while (reader->line.begin) {
    PT_PASS(read_section(reader, seen));
    PT_PASS(next_filled_line(reader));
  }
  for (int section = ATOMS; section >= 0; section--)
    if (!seen[section] && (section == ATOMS ? reader->atoms : reader->terms[section]) > 0)
      return PT_REFUSE_SHARED(&reader->file,
                              "the file ends without the section %s; add it, or correct the header",
                              name_of(section));
  return PT_OK;
}

pt_status pt_read_data(pt_md *md, const char *path, const int spare_types[1 + PT_TERM_KINDS]) {
  pt_data_reader reader = {md, .spare_types = spare_types};
  const pt_box before = md->box;
  if (pt_replays(md)) return pt_history_replay_data(md, path);
  pt_status status = pt_shared_open(md->ctx, &reader.file, path);
  const bool is_open = status == PT_OK;
  if (is_open) status = read_file(&reader);
  pt_shared_close(&reader.file);
  if (status != PT_OK) {
    md->session.script.failure_is_placed = is_open && status == PT_ERR_INPUT;
    pt_md_close_box(md);
    md->box = before;
    return status;
  }
  pt_recount(md);
  pt_console_print(md, "  %" PRId64 " atoms\n", md->atoms);
  PT_PASS(pt_history_confirm(md, path, reader.file.hash));
  return pt_history_keep_data(md);
}
