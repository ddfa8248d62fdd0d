/* What an atom has, by the names that dumps and formulas use. All calls are local. */
#pragma once

#include "md/part.h"

typedef struct {
  const char *name;
  enum {
    PT_OF_ID,
    PT_OF_TYPE,
    PT_OF_MOLECULE,
    PT_OF_IMAGE,
    PT_OF_MASS,
    PT_OF_CHARGE,
    PT_OF_POSITION,
    PT_OF_SCALED,
    PT_OF_UNWRAPPED,
    PT_OF_SCALED_UNWRAPPED,
    PT_OF_VELOCITY,
    PT_OF_FORCE
  } source;
  int axis;
} pt_property;

/* NULL for an unknown name. */
const pt_property *pt_find_property(const char *name);

static inline bool pt_property_is_whole(const pt_property *property) {
  return property->source <= PT_OF_IMAGE;
}

/* Refuses one that the atom style lacks. */
pt_status pt_need_property(const pt_md *md, const pt_property *property);

/* For an atom on the host. */
double pt_property_of(const pt_md *md, const pt_property *property, const pt_view *atoms,
                      int64_t atom);
