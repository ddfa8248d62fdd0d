#pragma once

#include "md/md.h"

/* Fills a new simulation with a caller's points. Point k of a rank gets the place k * ranks + rank
 * in the column PT_SEQUENCE. */
pt_status pt_load_points(pt_md *md, const pt_md_points *points);
