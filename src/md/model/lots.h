/* Random choices of atoms, which no layout changes. */
#pragma once

#include "md/md.h"

/* Between runs. Of the atoms that are `picked`, leaves just `count`, by the seed and their ids. */
void pt_pick_count(pt_md *md, bool *picked, int64_t count, uint64_t seed);

/* Local. The same, but leaves each with a chance. */
void pt_pick_by_chance(const pt_md *md, bool *picked, double chance, uint64_t seed);

int64_t pt_count_picked(pt_md *md, const bool *picked);
