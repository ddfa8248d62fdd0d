/* The thermo table. */
#pragma once

#include "md/output/columns.h"

typedef enum { PT_LOST_ERROR, PT_LOST_WARN, PT_LOST_IGNORE } pt_loss_rule;

typedef struct {
  pt_list columns; /* of pt_column */
  bool custom;     /* else the last column, the volume, shows only if it can change */
  bool is_multi;   /* a row is a block of lines, with the titles in it */
  int64_t every;
  pt_name thermometer;
  pt_loss_rule lost;
  enum { PT_NORM_NO, PT_NORM_YES, PT_NORM_BY_UNITS } norm;
  bool flushes, warned_of_loss;
} pt_thermo;

/* Sets up the default table, and its computes. */
pt_status pt_thermo_begin(pt_md *md);

/* Local, as is the next. */
void pt_thermo_destroy(pt_thermo *thermo);

/* An extensive quantity is shown per atom, if the script or its units say so. */
double pt_thermo_shown(const pt_md *md, pt_quantity quantity);

pt_status pt_thermo_write(pt_md *md, bool with_header);

/* Local. For a screen that has not seen the start of the run. */
void pt_thermo_repeat_header(pt_md *md);
