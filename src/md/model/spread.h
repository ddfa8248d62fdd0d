/* Moves the atoms of tables on the host between ranks. */
#pragma once

#include "comm/context.h"
#include "md/model/atoms.h"

typedef int pt_rank_chooser(const void *argument, const pt_atoms *atoms, int64_t atom);

/* Collective. Sends each atom to the rank that `choose` gives, or with -1 drops it. */
pt_status pt_atoms_send(pt_context *ctx, pt_atoms *atoms, pt_rank_chooser *choose,
                        const void *argument);

typedef double pt_key_source(const void *argument, const pt_atoms *atoms, int64_t atom);

/* Collective. Orders the atoms over all ranks by a finite key, and then by id. With `key` NULL, by
 * id alone. Each rank gets an equal range of keys. */
pt_status pt_atoms_sort(pt_context *ctx, pt_atoms *atoms, pt_key_source *key, const void *argument);

/* Collective. As one rank of lmp would store them. */
pt_status pt_atoms_sort_by_sequence(pt_context *ctx, pt_atoms *atoms);

/* Local. The rank that looks after an id, where atoms must be found by id. */
static inline int pt_home_of(const pt_context *ctx, int64_t id) {
  return (int)(id / 64 % ctx->ranks);
}

/* Collective. Sends each atom to the home of its id, and orders each rank's by id. */
pt_status pt_atoms_go_home(pt_context *ctx, pt_atoms *atoms);

/* Local. The atom with an id, in a table that is ordered by id; or -1. */
int64_t pt_atoms_find(const pt_atoms *atoms, int64_t id);

/* Collective. Puts each atom's new id in place of its old one in all terms, and takes out the terms
 * of a member whose new id is 0. The atoms' own ids stay. */
pt_status pt_rename_members(pt_context *ctx, pt_atoms *atoms, const int64_t *new_ids);
