/* Bond and angle styles, and what the script has set for the chosen ones. */
#pragma once

#include "device/vector_unit.h"
#include "md/lists/sites.h"
#include "md/script/args.h"
#include <partita/loops.h>

/* The first so many of pt_term_kind have styles. */
enum { PT_BONDED_KINDS = 2, PT_BONDED_VALUES = 4 };

/* The numbers of a bond_coeff or angle_coeff command. */
typedef struct {
  double values[PT_BONDED_VALUES];
  bool given;
} pt_bonded_coefficients;

/* One part's terms of one kind. The pointers are on its place. */
typedef struct {
  pt_exec exec;
  pt_vector_unit unit;
  int types;
  int64_t owned, width;
  const int32_t *members; /* `width` for each atom */
  const pt_site *sites;
  const pt_bonded_coefficients *coefficients; /* by type */
  pt_xyz *forces;                             /* to add to; or NULL */
  pt_exact *sums;                             /* the energy and the virial; or NULL */
  double *shares;                             /* to add each atom's own to; or NULL */
  int share_width;                            /* 1 for the energy, or PT_TENSOR for the virial */
} pt_bonded_job;

/* What a style's arithmetic gives. The energy is left out unless it is asked for. */
typedef struct {
  double force; /* for a bond, minus dE/dr over r; for an angle, dE/d(cosine) */
  double energy;
} pt_bonded_term;

typedef struct {
  const char *name;
  int values;
  void (*kernel)(pt_bonded_job job);
} pt_bonded_style;

/* Starts as {0}. */
typedef struct {
  const pt_bonded_style *style;         /* or NULL */
  pt_bonded_coefficients *coefficients; /* by type; or NULL */
} pt_bonded_setup;

/* "bond", "angle", "dihedral" or "improper". */
extern const char *const PT_TERM_NAMES[PT_TERM_KINDS];

/* Local. NULL for an unknown name. */
const pt_bonded_style *pt_find_bonded_style(int kind, const char *name);

/* Takes the words of a bond_coeff or angle_coeff command. */
pt_status pt_set_bonded_coefficients(pt_md *md, int kind, pt_args *args);

/* Local. Refuses a run for which coefficients are missing. */
pt_status pt_bonded_check(const pt_md *md);
