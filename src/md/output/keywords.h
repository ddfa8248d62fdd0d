/* The keywords of thermo tables, which formulas share. */
#pragma once

#include <partita/md.h>
#include <stdbool.h>

typedef struct {
  const char *name, *title;
  pt_status (*value)(pt_md *md, int which, double *value);
  int which;
  bool extensive, whole;
} pt_keyword;

/* Local. NULL past the last. */
const pt_keyword *pt_keyword_at(size_t k);

/* Local. NULL for an unknown name. */
const pt_keyword *pt_find_keyword(const char *name);

/* Per atom, if the table shows it so. */
pt_status pt_keyword_value(pt_md *md, const pt_keyword *keyword, double *value);
