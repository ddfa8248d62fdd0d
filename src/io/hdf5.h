/* Groups and simple datasets of an HDF5 file. All calls are local: no file is opened
 * through MPI, whose drivers hang or crash on a full disk. */
#pragma once

#include <hdf5.h>

#include "base/arena.h"

/* An open group. Starts as {0}. */
typedef struct {
  hid_t id;
  const char *path; /* of the file; it must outlive the group */
  char name[256];   /* for messages */
} pt_h5;

/* Each gives the root group. The file closes with its last group. */
pt_status pt_h5_open_file(const char *path, pt_h5 *root);
pt_status pt_h5_create_file(const char *path, pt_h5 *root);

/* The file is made as `draft`, with so many bytes at its start that HDF5 leaves alone. */
pt_status pt_h5_create_labelled_file(const char *path, const char *draft, int label_bytes,
                                     pt_h5 *root);

/* Closes a written file's last group. Gives `status`, or else says whether all reached the file. */
pt_status pt_h5_finish_file(pt_h5 *root, pt_status status);

pt_status pt_h5_open(const pt_h5 *parent, const char *name, pt_h5 *group);
pt_status pt_h5_create(const pt_h5 *parent, const char *name, pt_h5 *group);
void pt_h5_close(pt_h5 *group);

/* `name` may have several parts. */
bool pt_h5_has(const pt_h5 *group, const char *name);
bool pt_h5_has_group(const pt_h5 *group, const char *name);

/* The members' names in alphabetical order, ending with NULL. */
pt_status pt_h5_list(const pt_h5 *group, pt_arena *arena, const char ***names);

/* `*text` is NULL if the member has no such attribute. */
pt_status pt_h5_text_attribute(const pt_h5 *group, const char *member, const char *name,
                               pt_arena *arena, const char **text);

/* Of int64_t, double and const char *; and the rows of a matrix with two columns of int64_t. */
typedef enum { PT_H5_INTEGERS, PT_H5_REALS, PT_H5_TEXTS, PT_H5_PAIRS } pt_h5_kind;

pt_status pt_h5_measure(const pt_h5 *group, const char *name, int64_t *length, pt_h5_kind *kind);

/* The items at `positions`, or with NULL those from `first` on. */
typedef struct {
  int64_t first, count;
  const int64_t *positions;
} pt_h5_selection;

/* A scalar counts as a list of one. Texts go into the arena, which may be NULL for numbers. */
pt_status pt_h5_read(const pt_h5 *group, const char *name, pt_h5_kind kind,
                     pt_h5_selection selection, pt_arena *arena, void *items);

/* Arrays of numbers with up to three dimensions. Those that are absent have the length 1. */
typedef struct {
  int dimensions;
  int64_t lengths[3];
} pt_h5_shape;

static inline pt_h5_shape pt_h5_vector(int64_t length) { return (pt_h5_shape){1, {length, 1, 1}}; }

pt_status pt_h5_shape_of(const pt_h5 *group, const char *name, pt_h5_shape *shape);

/* Where a contiguous array begins in the file. */
pt_status pt_h5_offset_of(const pt_h5 *group, const char *name, int64_t *offset);

/* All at `count` values of the first index, from `first` on. That must be `total` numbers, all
 * finite. */
pt_status pt_h5_read_rows(const pt_h5 *group, const char *name, int64_t first, int64_t count,
                          int64_t total, double *numbers);

/* An array of any shape that has just `total` numbers, all finite. */
pt_status pt_h5_read_numbers(const pt_h5 *group, const char *name, int64_t total, double *numbers);

/* One whole number within these bounds. */
pt_status pt_h5_read_count(const pt_h5 *group, const char *name, int64_t least, int64_t most,
                           int64_t *count);

/* Writing. `type` is one of HDF5's native types. */

/* An empty dataset, to be appended to. */
pt_status pt_h5_begin(const pt_h5 *group, const char *name, hid_t type);
pt_status pt_h5_append(const pt_h5 *group, const char *name, hid_t type, int64_t count,
                       const void *items);

pt_status pt_h5_write(const pt_h5 *group, const char *name, hid_t type, pt_h5_shape shape,
                      const void *items);

/* An array that is left unwritten, and lies row after row from `*offset` in the file. */
pt_status pt_h5_reserve(const pt_h5 *group, const char *name, hid_t type, pt_h5_shape shape,
                        int64_t *offset);

/* `member` may be ".". A `count` of 0 makes a scalar. */
pt_status pt_h5_set_attribute(const pt_h5 *group, const char *member, const char *name, hid_t type,
                              int count, const void *items);
pt_status pt_h5_set_text(const pt_h5 *group, const char *member, const char *name,
                         const char *text);

pt_status pt_h5_flush(const pt_h5 *group);

/* The failure for a call of HDF5's that gave `result`, on a file that is being written. */
pt_status pt_h5_written(const pt_h5 *group, int64_t result);

/* What the readers share. */
pt_status pt_h5_refuse_damage(const pt_h5 *group, const char *name);
pt_status pt_h5_open_dataset(const pt_h5 *group, const char *name, hid_t *id);

/* Sets HDF5 up: it prints nothing, and leaves the end of the process alone. */
hid_t pt_h5_access_list(void);
