/* Every style that a script can name. A new one is a file of its own, and a line here. */
#include "md/modules/module.h"

#define PAIR_STYLES(X)                                                                             \
  X(PT_PAIR_EAM)                                                                                   \
  X(PT_PAIR_EAM_ALLOY)                                                                             \
  X(PT_PAIR_EAM_FS)                                                                                \
  X(PT_PAIR_LJ_CUT)                                                                                \
  X(PT_PAIR_LJ_CUT_COUL_CUT)                                                                       \
  X(PT_PAIR_SOFT)

#define BOND_STYLES(X)                                                                             \
  X(PT_BOND_FENE)                                                                                  \
  X(PT_BOND_HARMONIC)

#define ANGLE_STYLES(X)                                                                            \
  X(PT_ANGLE_COSINE)                                                                               \
  X(PT_ANGLE_HARMONIC)

#define FIX_STYLES(X)                                                                              \
  X(PT_FIX_ADAPT)                                                                                  \
  X(PT_FIX_ADDFORCE)                                                                               \
  X(PT_FIX_AVE_TIME)                                                                               \
  X(PT_FIX_AVEFORCE)                                                                               \
  X(PT_FIX_BALANCE)                                                                                \
  X(PT_FIX_ENFORCE2D)                                                                              \
  X(PT_FIX_INDENT)                                                                                 \
  X(PT_FIX_LANGEVIN)                                                                               \
  X(PT_FIX_NPT)                                                                                    \
  X(PT_FIX_NVE)                                                                                    \
  X(PT_FIX_NVT)                                                                                    \
  X(PT_FIX_SETFORCE)                                                                               \
  X(PT_FIX_TEMP_RESCALE)                                                                           \
  X(PT_FIX_VECTOR)                                                                                 \
  X(PT_FIX_WALL_REFLECT)

#define COMPUTE_STYLES(X)                                                                          \
  X(PT_COMPUTE_MSD)                                                                                \
  X(PT_COMPUTE_PE)                                                                                 \
  X(PT_COMPUTE_PRESSURE)                                                                           \
  X(PT_COMPUTE_RDF)                                                                                \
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
  return NULL;
}

const pt_module_style *pt_find_compute_style(const char *name) {
  COMPUTE_STYLES(RETURN_IF_NAMED)
  return NULL;
}
