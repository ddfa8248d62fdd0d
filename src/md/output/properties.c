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
