#include "md/output/properties.h"

#include "md/md.h"

#define EACH_AXIS(before, after, source)                                                           \
  {before "x" after, source, 0}, {before "y" after, source, 1}, {before "z" after, source, 2}

static const pt_property PROPERTIES[] = {{"id", PT_OF_ID},
                                         {"type", PT_OF_TYPE},
                                         {"mol", PT_OF_MOLECULE},
                                         {"mass", PT_OF_MASS},
                                         {"q", PT_OF_CHARGE},
                                         EACH_AXIS("", "", PT_OF_POSITION),
                                         EACH_AXIS("", "s", PT_OF_SCALED),
                                         EACH_AXIS("", "u", PT_OF_UNWRAPPED),
                                         EACH_AXIS("", "su", PT_OF_SCALED_UNWRAPPED),
                                         EACH_AXIS("i", "", PT_OF_IMAGE),
                                         EACH_AXIS("v", "", PT_OF_VELOCITY),
                                         EACH_AXIS("f", "", PT_OF_FORCE)};

const pt_property *pt_find_property(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(PROPERTIES); k++)
    if (pt_same(name, PROPERTIES[k].name)) return &PROPERTIES[k];
  return NULL;
}

pt_status pt_need_property(const pt_md *md, const pt_property *property) {
  const pt_atom_style *style = md->atom_style;
  if ((property->source == PT_OF_CHARGE && !style->charged) ||
      (property->source == PT_OF_MOLECULE && !style->term_kinds))
    return PT_FAIL(PT_ERR_INPUT, "atom style %s has no %s; choose one that has", style->name,
                   property->source == PT_OF_CHARGE ? "charge q" : "molecule id mol");
  return PT_OK;
}

static double scaled(const pt_box *box, pt_xyz position, int axis) {
  const pt_edges edges = pt_edges_of(box), inverse = pt_inverse(&edges);
  return pt_along(&inverse, pt_minus(position, box->lo)).at[axis];
}

double pt_property_of(const pt_md *md, const pt_property *property, const pt_view *atoms,
                      int64_t atom) {
  const int axis = property->axis;
  switch (property->source) {
  case PT_OF_ID: return (double)atoms->identity[atom].id;
  case PT_OF_TYPE: return atoms->identity[atom].type;
  case PT_OF_MOLECULE: return (double)atoms->molecule[atom];
  case PT_OF_IMAGE: return atoms->image[atom].at[axis];
  case PT_OF_MASS: return pt_mass_of(atoms, atom);
  case PT_OF_CHARGE: return atoms->charge[atom];
  case PT_OF_POSITION: return atoms->position[atom].at[axis];
  case PT_OF_SCALED: return scaled(&md->box, atoms->position[atom], axis);
  case PT_OF_UNWRAPPED:
    return pt_unwrapped(&md->box, atoms->position[atom], atoms->image[atom]).at[axis];
  case PT_OF_SCALED_UNWRAPPED:
    return scaled(&md->box, atoms->position[atom], axis) + atoms->image[atom].at[axis];
  case PT_OF_VELOCITY: return atoms->velocity[atom].at[axis];
  case PT_OF_FORCE: break;
  }
  return atoms->force[atom].at[axis];
}
