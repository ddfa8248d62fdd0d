/* Changes of the box that the atoms take part in. */
#pragma once

#include "md/md.h"

/* Local. Turns a tilt that is over `limit` of its length into the one next to it. Says whether
 * there is such a tilt, and changes nothing unless it `acts`. */
bool pt_flip_box(pt_md *md, double limit, bool acts);

/* Local. Changes the box, and takes the group along. */
void pt_carry_into(pt_md *md, const pt_box *box, uint32_t group);
