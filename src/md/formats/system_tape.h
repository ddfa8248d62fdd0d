/* The box and all that is set for its types, on a tape. */
#pragma once

#include "md/md.h"

/* Reading makes the box, without atoms. The styles must be those that it was written with. */
pt_status pt_carry_system(pt_md *md, pt_tape *tape);

/* Local. */
void pt_carry_name(pt_tape *tape, pt_name *name);
