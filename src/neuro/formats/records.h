/* SONATA's nodes and edges are stored alike: a population is a group of an HDF5 file, and each of
 * its records has its attributes in a subgroup, or else in its type's row of a table. Local. */
#pragma once

#include <math.h>

#include "io/hdf5.h"

/* An attribute of one record. A number from a table has its text too. */
typedef struct {
  const char *text; /* or NULL */
  double number;    /* or NaN */
  int64_t line;     /* in the table; 0 if it is from the HDF5 file */
} pt_value;

static inline bool pt_is_given(pt_value value) { return value.text || !isnan(value.number); }

/* Takes the next item off a list as Python prints it. Says whether there was one. */
bool pt_take_item(const char **list, char *item, size_t size);

typedef struct {
  int64_t id, line;
  pt_value *values;
} pt_type;

typedef struct {
  const char *path;
  int columns;
  const char **names;
  int64_t count;
  pt_type *types; /* by id */
} pt_type_table;

typedef struct {
  const char *what; /* "node" or "edge" */
  const char *name;
  pt_h5 group;
  pt_type_table table;
  int64_t size;
} pt_store;

/* Appends a pt_store for each population of the file. The caller closes their groups. */
pt_status pt_open_stores(pt_arena *arena, const char *what, const char *path,
                         const char *types_path, pt_list *stores);

/* Whether any record may have the attribute. */
pt_status pt_store_has(const pt_store *store, pt_arena *arena, const char *name, bool *has);

/* Some records of a store. Starts as {store, rows, count}; free its arena afterwards. */
typedef struct {
  const pt_store *store;
  const int64_t *rows;
  int64_t count;
  int64_t *types; /* positions in the table */
  int64_t *groups, *group_rows;
  pt_arena arena;
} pt_rows;

pt_status pt_rows_open(pt_rows *records);

/* A dataset that has an item for each record of the store. */
pt_status pt_rows_integers(pt_rows *records, const char *name, int64_t **integers);

pt_status pt_rows_values(pt_rows *records, const char *name, pt_value **values);

/* Gives the waiting message the place of record k's value, or of its type if it has none. */
void pt_place_at_value(const pt_rows *records, int64_t k, pt_value value);
#define PT_REFUSE_VALUE(records, k, value, ...)                                                    \
  (pt_set_message(NULL, 0, __VA_ARGS__), pt_place_at_value(records, k, value), PT_ERR_INPUT)

/* The same for something that is in the HDF5 file. */
#define PT_REFUSE_RECORD(records, k, ...) PT_REFUSE_VALUE(records, k, (pt_value){0}, __VA_ARGS__)

/* Each refuses a value that is absent or of another kind. */
pt_status pt_need_text(const pt_rows *records, int64_t k, const pt_value *values, const char *name,
                       const char **text);
pt_status pt_need_real(const pt_rows *records, int64_t k, const pt_value *values, const char *name,
                       double *number);
