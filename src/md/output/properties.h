/* What an atom has, by the names that dumps and formulas use. All calls are local. */
#pragma once

#include "md/part.h"

typedef enum {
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
} pt_property_source;

typedef struct {
  const char *name;
  pt_property_source source;
  int axis;
} pt_property;

/* Their names, as one term of a usage. */
#define PT_PROPERTY_USAGE                                                                          \
  "id|type|mol|mass|q|x|y|z|xs|ys|zs|xu|yu|zu|xsu|ysu|zsu|ix|iy|iz|vx|vy|vz|fx|fy|fz"

/* NULL for an unknown name. */
const pt_property *pt_find_property(const char *name);

static inline bool pt_property_is_whole(const pt_property *property) {
  return property->source <= PT_OF_IMAGE;
}

/* Refuses one that the atom style lacks. */
pt_status pt_need_property(const pt_md *md, const pt_property *property);

static inline double pt_fraction_of(const pt_box *box, pt_xyz position, int axis) {
  const pt_edges edges = pt_edges_of(box), inverse = pt_inverse(&edges);
  return pt_along(&inverse, pt_minus(position, box->lo)).at[axis];
}

/* For host and device. */
static inline double pt_property_of(const pt_box *box, pt_property_source source, int axis,
                                    const pt_view *atoms, int64_t atom) {
  switch (source) {
  case PT_OF_ID: return (double)atoms->identity[atom].id;
  case PT_OF_TYPE: return atoms->identity[atom].type;
  case PT_OF_MOLECULE: return (double)atoms->molecule[atom];
  case PT_OF_IMAGE: return atoms->image[atom].at[axis];
  case PT_OF_MASS: return pt_mass_of(atoms, atom);
  case PT_OF_CHARGE: return atoms->charge[atom];
  case PT_OF_POSITION: return atoms->position[atom].at[axis];
  case PT_OF_SCALED: return pt_fraction_of(box, atoms->position[atom], axis);
  case PT_OF_UNWRAPPED:
    return pt_unwrapped(box, atoms->position[atom], atoms->image[atom]).at[axis];
  case PT_OF_SCALED_UNWRAPPED:
    return pt_fraction_of(box, atoms->position[atom], axis) + atoms->image[atom].at[axis];
  case PT_OF_VELOCITY: return atoms->velocity[atom].at[axis];
  case PT_OF_FORCE: break;
  }
  return atoms->force[atom].at[axis];
}
