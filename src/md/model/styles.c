#include "md/model/styles.h"

#include <string.h>

#include "base/integers.h"

static const pt_units UNITS[] = {
    {"lj", 1, 1, 1, 1, 1, 0.005, 0.3, true},
    {"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415, 332.06371, 1 / 0.602214129, 1, 2},
    {"metal", 8.617343e-5, 1.0364269e-4, 1602176.5, 14.399645, 1 / 0.602214129, 0.001, 2}};

static const pt_atom_style ATOM_STYLES[] = {{"atomic", false, 0},    {"charge", true, 0},
                                            {"bond", false, 1},      {"angle", false, 2},
                                            {"molecular", false, 4}, {"full", true, 4}};

const pt_units *pt_find_units(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(UNITS); k++)
    if (strcmp(name, UNITS[k].name) == 0) return &UNITS[k];
  return NULL;
}

const pt_atom_style *pt_find_atom_style(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(ATOM_STYLES); k++)
    if (strcmp(name, ATOM_STYLES[k].name) == 0) return &ATOM_STYLES[k];
  return NULL;
}
