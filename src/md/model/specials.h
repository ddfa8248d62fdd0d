/* Which atoms are one, two or three bonds apart. */
#pragma once

#include "comm/context.h"
#include "md/model/atoms.h"

/* Collective. Fills the column of specials, in a table on the host, with the partners up to `depth`
 * bonds away. Each is marked with the length of its shortest path. Where `needs_term` says so for a
 * mark, only members of an angle or dihedral are its partners. Atoms change their ranks. */
pt_status pt_find_specials(pt_context *ctx, pt_atoms *atoms, int depth, const bool needs_term[4]);
