#pragma once

#include "md/md.h"

/* Between runs. Takes out of all groups those atoms of `group` that one rank of lmp would delete
 * for being nearer than `distance` to one of `others`. */
pt_status pt_doom_overlapping(pt_md *md, double distance, uint32_t group, uint32_t others);
