#include "md/bonded/bonded.h"

#include "md/md.h"

const char *const PT_TERM_NAMES[PT_TERM_KINDS] = {"bond", "angle", "dihedral", "improper"};

pt_status pt_set_bonded_coefficients(pt_md *md, int kind, pt_args *args) {
  pt_bonded_setup *setup = &md->bonded[kind];
  const char *name = PT_TERM_NAMES[kind];
  if (!setup->style)
    return PT_FAIL(PT_ERR_INPUT, "there is no %s style yet; put %s_style first", name, name);
  const pt_range types = pt_take_term_types(md, kind, args);
  pt_bonded_coefficients entry = {.given = true};
  for (int k = 0; k < setup->style->values; k++)
    entry.values[k] = pt_take_number(args, "a coefficient");
  PT_PASS(pt_finish(args));
  if (!setup->coefficients)
    PT_PASS(pt_agree(md->ctx, PT_NEW(setup->coefficients, md->term_types[kind] + 1)));
  for (int type = types.first; type <= types.last; type++) setup->coefficients[type] = entry;
  return PT_OK;
}

pt_status pt_bonded_check(const pt_md *md) {
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    const pt_bonded_setup *setup = &md->bonded[kind];
    for (int type = 1; type <= md->term_types[kind] && setup->style; type++)
      if (!setup->coefficients || !setup->coefficients[type].given)
        return PT_FAIL(PT_ERR_INPUT, "%s type %d has no coefficients; add '%s_coeff %d'",
                       PT_TERM_NAMES[kind], type, PT_TERM_NAMES[kind], type);
  }
  return PT_OK;
}
