/* LAMMPS's data files. */
#pragma once

#include "io/shared.h"
#include "md/md.h"

/* Makes the box and its atoms, with `spare_types` more than the file has: of atoms, and then of
 * each kind of term. After a failure there is no box. */
pt_status pt_read_data(pt_md *md, const char *path, const int spare_types[1 + PT_TERM_KINDS]);

/* Which coefficients are written: none, or all but those of unlike pairs, or all. */
typedef enum { PT_NO_COEFFICIENTS, PT_LIKE_PAIRS, PT_ALL_PAIRS } pt_coefficient_choice;
pt_status pt_write_data(pt_md *md, const char *pattern, pt_coefficient_choice choice);

/* Between the reader's parts. Every rank parses every line, and keeps the atoms whose home it is.
 */

typedef struct {
  pt_md *md;
  pt_shared_file file;
  pt_span line, comment; /* the latest */
  const char *section;
  const int *spare_types;
  int64_t atoms, terms[PT_TERM_KINDS]; /* as the header counts them */
  int64_t fault_line; /* of the first fault that this rank alone can see, or 0; its message waits */
} pt_data_reader;

extern const char *const PT_TERM_SECTIONS[PT_TERM_KINDS];
extern const char *const PT_LABEL_SECTIONS[1 + PT_TERM_KINDS];

/* As the header counts them. */
static inline int pt_types_in(const pt_data_reader *reader, int kind) {
  return pt_types_of(reader->md, kind) - reader->spare_types[1 + kind];
}

/* Moves to row `row` of the section's `count`. */
pt_status pt_next_data_row(pt_data_reader *reader, int64_t row, int64_t count);

pt_status pt_read_atoms_section(pt_data_reader *reader);
pt_status pt_read_velocities_section(pt_data_reader *reader);
pt_status pt_read_terms_section(pt_data_reader *reader, int kind);
