/* LAMMPS's data files. */
#pragma once

#include "io/shared.h"
#include "md/md.h"

/* Makes the box and its atoms. After a failure there is no box. */
pt_status pt_read_data(pt_md *md, const char *path);

/* With `all_pairs`, gives the coefficients of every pair of types, and not only of like ones. */
pt_status pt_write_data(pt_md *md, const char *pattern, bool all_pairs);

/* Between the reader's parts. Every rank parses every line, and keeps the atoms whose home it is.
 */

typedef struct {
  pt_md *md;
  pt_shared_file file;
  pt_span line, comment; /* the latest */
  const char *section;
  int64_t atoms, terms[PT_TERM_KINDS]; /* as the header counts them */
  int64_t fault_line; /* of the first fault that this rank alone can see, or 0; its message waits */
} pt_data_reader;

extern const char *const PT_TERM_SECTIONS[PT_TERM_KINDS];

/* Moves to row `row` of the section's `count`. */
pt_status pt_next_data_row(pt_data_reader *reader, int64_t row, int64_t count);

pt_status pt_read_atoms_section(pt_data_reader *reader);
pt_status pt_read_velocities_section(pt_data_reader *reader);
pt_status pt_read_terms_section(pt_data_reader *reader, int kind);
