/* Snapshots of the atoms. They are ordered, by id unless the script says otherwise, so that a file
 * is the same on any number of ranks. */
#pragma once

#include "md/output/columns.h"

typedef enum {
  PT_DUMP_ATOM,
  PT_DUMP_CUSTOM,
  PT_DUMP_XYZ,
  PT_DUMP_CFG,
  PT_DUMP_PICTURE
} pt_dump_style;

typedef struct {
  pt_name id;
  uint32_t group;
  pt_dump_style style;
  int64_t every, last_written;
  char *path;
  pt_journal file;   /* stays open, unless the path has a * */
  pt_list columns;   /* of pt_column */
  pt_name *elements; /* by type; or NULL */
  bool appends, takes_first;
  int digits;   /* of the step in a name */
  int64_t sort; /* by that column, from 1, and negative for falling values; or 0 */
} pt_dump;

/* As a run begins. */
pt_status pt_dumps_open(pt_md *md);

/* Writes one snapshot. */
pt_status pt_dump_write(pt_md *md, pt_dump *dump);

/* Writes those that are due, or with `all` any that has not been at this step. */
pt_status pt_dumps_write(pt_md *md, bool all);

/* Local. */
void pt_dump_destroy(pt_dump *dump);
void pt_dumps_destroy(pt_md *md);
