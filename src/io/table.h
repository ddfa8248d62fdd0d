/* A text table with a line of column names, read row by row. A field may be in double quotes. All
 * calls are local. */
#pragma once

#include "io/reader.h"

/* Starts as {0}. */
typedef struct {
  pt_reader reader;
  char separator;
  int columns;
  const char **names;  /* in the arena */
  const char **fields; /* of the last row, until the next is read */
  pt_list text, split;
} pt_table;

/* Close it after a failure too. */
pt_status pt_table_open(pt_table *table, pt_arena *arena, const char *path, char separator);
void pt_table_close(pt_table *table);

/* Skips empty lines. Past the last row, `fields` is NULL. */
pt_status pt_table_next(pt_table *table);

/* -1 if there is none of that name, which `need` refuses. */
int pt_table_find(const pt_table *table, const char *name);
pt_status pt_table_need(const pt_table *table, const char *name, int *column);

/* A finite number in the last row. */
pt_status pt_table_real(const pt_table *table, int column, double *value);
