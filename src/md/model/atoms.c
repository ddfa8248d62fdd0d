#include "md/model/atoms.h"

#include <stdio.h>
#include <string.h>

#include "base/integers.h"

typedef uint64_t word __attribute__((may_alias));

pt_atoms pt_atoms_like(const pt_atoms *model, const pt_place *place) {
  pt_atoms atoms = {.place = *place};
  memcpy(atoms.widths, model->widths, sizeof atoms.widths);
  return atoms;
}

void pt_atoms_clear(pt_atoms *atoms) {
  for (int column = 0; column < PT_COLUMNS; column++) pt_buffer_destroy(&atoms->columns[column]);
  atoms->count = atoms->capacity = 0;
}

pt_status pt_atoms_reserve(pt_atoms *atoms, int64_t capacity) {
  if (capacity <= atoms->capacity) return PT_OK;
  if (capacity >= PT_MOST_SITES)
    return PT_FAIL(PT_ERR_INPUT, "one rank would hold %" PRId64 " atoms; use more ranks", capacity);
  capacity += capacity / 4 + 16;
  for (int column = 0; column < PT_COLUMNS; column++) {
    const int64_t width = atoms->widths[column];
    if (width == 0) continue;
    pt_buffer larger;
    PT_PASS(pt_buffer_create(&larger, &atoms->place, capacity * width, sizeof(word)));
    pt_copy_words(&atoms->place, larger.data, atoms->columns[column].data, atoms->count * width);
    pt_buffer_destroy(&atoms->columns[column]);
    atoms->columns[column] = larger;
  }
  atoms->capacity = capacity;
  return PT_OK;
}

int64_t pt_record_offset(const pt_atoms *atoms, int column) {
  int64_t words = 0;
  for (int before = 0; before < column; before++) words += atoms->widths[before];
  return words;
}

int64_t pt_record_words(const pt_atoms *atoms) { return pt_record_offset(atoms, PT_COLUMNS); }

static void gather_rows(const pt_place *place, word *to, int64_t stride, const word *from,
                        int64_t width, const int32_t *which, int64_t count) {
  PT_FOR(&place->exec, k, count, {
    for (int64_t w = 0; w < width; w++) to[k * stride + w] = from[which[k] * width + w];
  });
}

void pt_atoms_pack(const pt_atoms *atoms, const int32_t *which, int64_t count, void *records) {
  const int64_t stride = pt_record_words(atoms);
  word *to = records;
  for (int column = 0; column < PT_COLUMNS; to += atoms->widths[column++])
    if (atoms->widths[column])
      gather_rows(&atoms->place, to, stride, atoms->columns[column].data, atoms->widths[column],
                  which, count);
}

void pt_atoms_unpack(pt_atoms *atoms, const int32_t *which, int64_t count, const void *records) {
  const int64_t stride = pt_record_words(atoms), end = atoms->count;
  const word *from = records;
  for (int column = 0; column < PT_COLUMNS && count > 0; column++) {
    const int64_t width = atoms->widths[column];
    word *to = atoms->columns[column].data;
    if (width == 0) continue;
    PT_FOR(&atoms->place.exec, k, count, {
      const int64_t atom = which ? which[k] : end + k;
      for (int64_t w = 0; w < width; w++) to[atom * width + w] = from[k * stride + w];
    });
    from += width;
  }
  if (!which) atoms->count += count;
}

pt_status pt_atoms_select(pt_atoms *atoms, const int32_t *order, int64_t count,
                          pt_buffer *scratch) {
  int64_t widest = 0;
  for (int column = 0; column < PT_COLUMNS; column++)
    widest = pt_max(widest, atoms->widths[column]);
  PT_PASS(pt_buffer_reserve(scratch, &atoms->place, count * widest, sizeof(word)));
  for (int column = 0; column < PT_COLUMNS; column++) {
    const int64_t width = atoms->widths[column];
    if (width == 0) continue;
    gather_rows(&atoms->place, scratch->data, width, atoms->columns[column].data, width, order,
                count);
    pt_copy_words(&atoms->place, atoms->columns[column].data, scratch->data, count * width);
  }
  atoms->count = count;
  return PT_OK;
}

pt_status pt_atoms_set_width(pt_atoms *atoms, int column, int width) {
  pt_buffer fresh = {0};
  const int64_t kept = pt_min(width, atoms->widths[column]);
  if (width == atoms->widths[column]) return PT_OK;
  if (width)
    PT_PASS(pt_buffer_create(&fresh, &atoms->place, atoms->capacity * width, sizeof(word)));
  for (int64_t k = 0; k < atoms->count && kept; k++)
    pt_copy_words(&atoms->place, (word *)fresh.data + k * width, pt_row(atoms, column, k), kept);
  pt_buffer_destroy(&atoms->columns[column]);
  atoms->columns[column] = fresh;
  atoms->widths[column] = width;
  return PT_OK;
}

pt_status pt_atoms_add(pt_atoms *atoms) {
  PT_PASS(pt_atoms_reserve(atoms, atoms->count + 1));
  for (int column = 0; column < PT_COLUMNS; column++)
    if (atoms->widths[column])
      memset(pt_row(atoms, column, atoms->count), 0, (size_t)atoms->widths[column] * sizeof(word));
  atoms->count++;
  return PT_OK;
}

pt_status pt_atoms_append(pt_atoms *atoms, const pt_atoms *more) {
  if (more->count == 0) return PT_OK;
  PT_PASS(pt_atoms_reserve(atoms, atoms->count + more->count));
  for (int column = 0; column < PT_COLUMNS; column++)
    if (atoms->widths[column] && more->widths[column])
      pt_download(&more->place, pt_row(atoms, column, atoms->count), more->columns[column].data,
                  (size_t)(more->count * atoms->widths[column]) * sizeof(word));
  atoms->count += more->count;
  return PT_OK;
}

int pt_atoms_free_column(const pt_atoms *atoms) {
  /* The last is left for sorting. */
  for (int column = PT_EXTRAS; column < PT_COLUMNS - 1; column++)
    if (atoms->widths[column] == 0) return column;
  return -1;
}

pt_name pt_column_name(int column) {
  static const char *const NAMES[PT_EXTRAS] = {
      "position", "velocity", "force",  "identity",  "image",     "sequence", "molecule",
      "charge",   "bonds",    "angles", "dihedrals", "impropers", "specials"};
  pt_name name;
  if (column < PT_EXTRAS) snprintf(name.text, sizeof name.text, "%s", NAMES[column]);
  else snprintf(name.text, sizeof name.text, "extra%d", column - PT_EXTRAS);
  return name;
}
