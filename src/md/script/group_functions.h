/* The functions of formulas that take a group, such as xcm(all,x). */
#pragma once

#include "md/part.h"

typedef struct {
  const char *name;
  const char *const *choices; /* for a word after the group, ending with NULL; or NULL */
  bool needs_masses, needs_charges;
  double (*value)(pt_md *md, uint32_t group, int choice);
} pt_group_function;

/* Local. NULL for an unknown name. */
const pt_group_function *pt_find_group_function(const char *name);

/* Of the group's atoms within a region, unless that is "". */
pt_status pt_group_function_value(pt_md *md, const pt_group_function *function, const char *group,
                                  int choice, const char *region, double *value);
