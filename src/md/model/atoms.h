/* A table of atoms, on the host or on a device. Each column is an array with a fixed number of
 * 8-byte words for every atom, so that moving atoms needs no knowledge of what they carry. All
 * calls are local. */
#pragma once

#include "device/buffer.h"
#include "md/model/box.h"
#include "md/model/styles.h"

#define PT_LARGEST_ID ((int64_t)1 << 53) /* so that formulas can hold every id */
enum { PT_MOST_SITES = 1 << 29 };        /* atoms and ghosts of one part */

typedef struct {
  int64_t id;
  int32_t type;
  uint32_t groups; /* a bit for each */
} pt_identity;

/* Bonds, angles, dihedrals and impropers. */
typedef enum { PT_BOND, PT_ANGLE, PT_DIHEDRAL, PT_IMPROPER, PT_TERM_KINDS } pt_term_kind;
static inline int pt_members_of(int kind) { return kind == PT_IMPROPER ? 4 : kind + 2; }

enum {
  PT_POSITION, /* pt_xyz, as are the next two */
  PT_VELOCITY,
  PT_FORCE,
  PT_IDENTITY,
  PT_IMAGE,
  PT_SEQUENCE, /* where one-rank lmp would store the atom, which decides new ids after deleting */
  PT_MOLECULE,
  PT_CHARGE,
  /* One column for each kind. Every member of a term has a copy of it: the type, then the members'
   * ids. Type 0 ends the row. */
  PT_TERMS,
  PT_SPECIALS = PT_TERMS + PT_TERM_KINDS, /* ids, each with its mark in the top two bits; or 0 */
  PT_EXTRAS,                              /* for computes, minimisers and sorting */
  PT_COLUMNS = PT_EXTRAS + 32
};

enum { PT_SPECIAL_SHIFT = 62 };
#define PT_SPECIAL_ID (((uint64_t)1 << PT_SPECIAL_SHIFT) - 1)

typedef struct {
  pt_place place;
  int64_t count, capacity;
  int widths[PT_COLUMNS]; /* in words; 0 for a column that is absent */
  pt_buffer columns[PT_COLUMNS];
} pt_atoms;

/* An empty table with the columns of another. */
pt_atoms pt_atoms_like(const pt_atoms *model, const pt_place *place);

/* Frees the rows, and keeps the widths. */
void pt_atoms_clear(pt_atoms *atoms);

pt_status pt_atoms_reserve(pt_atoms *atoms, int64_t capacity);

static inline void *pt_row(const pt_atoms *atoms, int column, int64_t atom) {
  return atoms->widths[column]
             ? (uint64_t *)atoms->columns[column].data + atom * atoms->widths[column]
             : NULL;
}

/* A record is all of an atom's words, column after column, and so starts with its position. */
int64_t pt_record_words(const pt_atoms *atoms);
int64_t pt_record_offset(const pt_atoms *atoms, int column);

/* Between the atoms that `which` names and records, both on the table's place. With `which` NULL,
 * unpacking appends, into room that was reserved. */
void pt_atoms_pack(const pt_atoms *atoms, const int32_t *which, int64_t count, void *records);
void pt_atoms_unpack(pt_atoms *atoms, const int32_t *which, int64_t count, const void *records);

/* Atom k becomes what atom order[k] was, and `count` atoms remain. */
pt_status pt_atoms_select(pt_atoms *atoms, const int32_t *order, int64_t count, pt_buffer *scratch);

/* For a table on the host. */

/* Keeps what fits of each row, and zeroes the rest. */
pt_status pt_atoms_set_width(pt_atoms *atoms, int column, int width);

/* Appends an atom that is all zeros. */
pt_status pt_atoms_add(pt_atoms *atoms);

/* Appends another table, from any place. Columns that `atoms` lacks are left out. */
pt_status pt_atoms_append(pt_atoms *atoms, const pt_atoms *more);

/* An absent extra column, or -1. */
int pt_atoms_free_column(const pt_atoms *atoms);

/* For files. */
pt_name pt_column_name(int column);
static inline bool pt_column_is_real(int column) {
  return column <= PT_FORCE || column == PT_CHARGE || column >= PT_EXTRAS;
}
