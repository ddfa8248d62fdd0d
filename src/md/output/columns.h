/* The columns of thermo tables and dumps, and the writing of rows. */
#pragma once

#include "io/journal.h"
#include "md/output/keywords.h"
#include "md/output/properties.h"
#include "md/output/reference.h"

enum { PT_MOST_COLUMNS = 256, PT_LONGEST_CELL = 511 };

typedef struct {
  char text[48]; /* checked, for one double or int64_t; or "" */
} pt_format;

typedef struct {
  char title[160];
  bool whole, is_element;
  pt_format formats[3]; /* for it alone, for its kind, and from a line's: the first given holds */
  const pt_keyword *keyword;
  const pt_property *property;
  pt_reference reference; /* if it has neither */
} pt_column;

/* All but the last two are local. */

pt_status pt_add_column(pt_list *columns, pt_column column);

/* Appends what a word with c_, f_ or v_ names. */
pt_status pt_take_referring_columns(const pt_md *md, pt_args *args, pt_wildcard over,
                                    pt_list *columns);

/* Appends the values for each atom that a word names. Their titles are formulas. */
pt_status pt_take_atom_columns(const pt_md *md, pt_args *args, pt_list *columns);

/* The same for all the remaining words. */
pt_status pt_take_all_atom_columns(const pt_md *md, pt_args *args, pt_list *columns);

/* Checks a script's format for a number, which messages call `what`. */
pt_status pt_read_format(pt_span given, bool whole, const char *what, pt_format *format);

/* Takes the words after `format` in thermo_modify and dump_modify. */
#define PT_FORMAT_USAGE "format ( none | line|int|float|%COLUMN $FORMAT )"
pt_status pt_take_format(pt_args *args, pt_list *columns);

/* Writes at most PT_LONGEST_CELL characters and a null, and says how many. */
int pt_print_cell(const pt_column *column, const char *otherwise, double value, char *text);

/* Refuses names by which lmp would write another format, or a file for each rank. */
pt_status pt_check_text_file(const char *path, bool may_be_gzipped);

typedef struct {
  char text[PATH_MAX + 32];
} pt_path;

/* Local. With the step, padded to so many digits, in place of a *. */
pt_path pt_path_for_step(const pt_md *md, const char *pattern, int digits);

/* Says how many characters it wrote, which is at most PT_MOST_COLUMNS cells. */
typedef int pt_row_printer(void *state, int64_t row, char *text);

/* Appends each rank's rows, in rank order. */
pt_status pt_write_rows(pt_context *ctx, const pt_journal *file, int64_t count,
                        pt_row_printer *print, void *state);
