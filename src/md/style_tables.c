/* Every style that a script can name. A new one is a file of its own, and a line here. */
#include "md/commands/command.h"
#include "md/modules/module.h"

#define PAIR_STYLES(X)                                                                             \
  X(PT_PAIR_EAM)                                                                                   \
  X(PT_PAIR_EAM_ALLOY)                                                                             \
  X(PT_PAIR_EAM_FS)                                                                                \
  X(PT_PAIR_LJ_CUT)                                                                                \
  X(PT_PAIR_LJ_CUT_COUL_CUT)                                                                       \
  X(PT_PAIR_SOFT)                                                                                  \
  X(PT_PAIR_SW)                                                                                    \
  X(PT_PAIR_TERSOFF)                                                                               \
  X(PT_PAIR_ZERO)

#define BOND_STYLES(X)                                                                             \
  X(PT_BOND_FENE)                                                                                  \
  X(PT_BOND_HARMONIC)

#define ANGLE_STYLES(X)                                                                            \
  X(PT_ANGLE_COSINE)                                                                               \
  X(PT_ANGLE_HARMONIC)

#define FIX_STYLES(X)                                                                              \
  X(PT_FIX_ADAPT)                                                                                  \
  X(PT_FIX_ADDFORCE)                                                                               \
  X(PT_FIX_AVE_ATOM)                                                                               \
  X(PT_FIX_AVE_CHUNK)                                                                              \
  X(PT_FIX_AVE_TIME)                                                                               \
  X(PT_FIX_AVEFORCE)                                                                               \
  X(PT_FIX_BALANCE)                                                                                \
  X(PT_FIX_BOX_RELAX)                                                                              \
  X(PT_FIX_DEFORM)                                                                                 \
  X(PT_FIX_ENFORCE2D)                                                                              \
  X(PT_FIX_GRAPHICS)                                                                               \
  X(PT_FIX_INDENT)                                                                                 \
  X(PT_FIX_LANGEVIN)                                                                               \
  X(PT_FIX_MOMENTUM)                                                                               \
  X(PT_FIX_NPH)                                                                                    \
  X(PT_FIX_NPT)                                                                                    \
  X(PT_FIX_NVE)                                                                                    \
  X(PT_FIX_NVE_LIMIT)                                                                              \
  X(PT_FIX_NVT)                                                                                    \
  X(PT_FIX_PRINT)                                                                                  \
  X(PT_FIX_RECENTER)                                                                               \
  X(PT_FIX_SETFORCE)                                                                               \
  X(PT_FIX_SPRING)                                                                                 \
  X(PT_FIX_SPRING_SELF)                                                                            \
  X(PT_FIX_TEMP_BERENDSEN)                                                                         \
  X(PT_FIX_TEMP_RESCALE)                                                                           \
  X(PT_FIX_VECTOR)                                                                                 \
  X(PT_FIX_WALL_HARMONIC)                                                                          \
  X(PT_FIX_WALL_LJ126)                                                                             \
  X(PT_FIX_WALL_LJ93)                                                                              \
  X(PT_FIX_WALL_REFLECT)                                                                           \
  X(PT_FIX_WALL_REGION)

#define COMPUTE_STYLES(X)                                                                          \
  X(PT_COMPUTE_CENTRO_ATOM)                                                                        \
  X(PT_COMPUTE_CHUNK_ATOM)                                                                         \
  X(PT_COMPUTE_CNA_ATOM)                                                                           \
  X(PT_COMPUTE_COORD_ATOM)                                                                         \
  X(PT_COMPUTE_GYRATION)                                                                           \
  X(PT_COMPUTE_KE_ATOM)                                                                            \
  X(PT_COMPUTE_MSD)                                                                                \
  X(PT_COMPUTE_PE)                                                                                 \
  X(PT_COMPUTE_PE_ATOM)                                                                            \
  X(PT_COMPUTE_PRESSURE)                                                                           \
  X(PT_COMPUTE_PROPERTY_ATOM)                                                                      \
  X(PT_COMPUTE_RDF)                                                                                \
  X(PT_COMPUTE_REDUCE)                                                                             \
  X(PT_COMPUTE_STRESS_ATOM)                                                                        \
  X(PT_COMPUTE_TEMP)                                                                               \
  X(PT_COMPUTE_TEMP_PARTIAL)                                                                       \
  X(PT_COMPUTE_VACF)

#define DECLARE_PAIR(style) extern const pt_pair_style style;
#define DECLARE_BONDED(style) extern const pt_bonded_style style;
#define DECLARE_MODULE(style) extern const pt_module_style style;
#define RETURN_IF_NAMED(style)                                                                     \
  if (pt_same(name, (style).name)) return &(style);

PAIR_STYLES(DECLARE_PAIR)
BOND_STYLES(DECLARE_BONDED)
ANGLE_STYLES(DECLARE_BONDED)
FIX_STYLES(DECLARE_MODULE)
COMPUTE_STYLES(DECLARE_MODULE)

const pt_pair_style *pt_find_pair_style(const char *name) {
  PAIR_STYLES(RETURN_IF_NAMED)
  return NULL;
}

const pt_bonded_style *pt_find_bonded_style(int kind, const char *name) {
  if (kind == PT_BOND) {
    BOND_STYLES(RETURN_IF_NAMED)
  } else {
    ANGLE_STYLES(RETURN_IF_NAMED)
  }
  return NULL;
}

const pt_module_style *pt_find_fix_style(const char *name) {
  FIX_STYLES(RETURN_IF_NAMED)
  return strncmp(name, "graphics/", strlen("graphics/")) == 0 ? &PT_FIX_GRAPHICS : NULL;
}

const pt_module_style *pt_find_compute_style(const char *name) {
  COMPUTE_STYLES(RETURN_IF_NAMED)
  return NULL;
}

#define ADDRESS(style) &(style),

void pt_print_styles(FILE *out) {
  const pt_pair_style *const pairs[] = {PAIR_STYLES(ADDRESS)};
  const pt_bonded_style *const bonds[] = {BOND_STYLES(ADDRESS)};
  const pt_bonded_style *const angles[] = {ANGLE_STYLES(ADDRESS)};
  const pt_module_style *const fixes[] = {FIX_STYLES(ADDRESS)};
  const pt_module_style *const computes[] = {COMPUTE_STYLES(ADDRESS)};
  for (size_t k = 0; k < PT_COUNT_OF(pairs); k++)
    pt_print_usage(out, "pair_style", pairs[k]->name, pt_pair_usage(pairs[k]).text);
  for (size_t k = 0; k < PT_COUNT_OF(bonds); k++)
    pt_print_usage(out, "bond_style", bonds[k]->name, "");
  for (size_t k = 0; k < PT_COUNT_OF(angles); k++)
    pt_print_usage(out, "angle_style", angles[k]->name, "");
  for (size_t k = 0; k < PT_COUNT_OF(fixes); k++)
    pt_print_usage(out, "fix ID GROUP", fixes[k]->name, fixes[k]->usage);
  for (size_t k = 0; k < PT_COUNT_OF(computes); k++)
    pt_print_usage(out, "compute ID GROUP", computes[k]->name, computes[k]->usage);
}
