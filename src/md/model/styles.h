/* Systems of units, and what atoms carry. */
#pragma once

#include <stdbool.h>

/* The id of a group, region, fix and so on. A struct, so that it can be assigned. */
typedef struct {
  char text[96];
} pt_name;

typedef struct {
  const char *name;
  double boltzmann;
  double kinetic;  /* turns mass times squared velocity into energy */
  double pressure; /* turns energy per volume into pressure */
  double coulomb;
  double density; /* turns mass per volume into density */
  double timestep, skin;
  bool reduced; /* lattices are given by density, and energies are shown per atom */
} pt_units;

typedef struct {
  const char *name;
  bool charged;
  int term_kinds; /* it has the first so many of pt_term_kind, and with any a molecule id */
} pt_atom_style;

/* Each gives NULL for an unknown name. */
const pt_units *pt_find_units(const char *name);
const pt_atom_style *pt_find_atom_style(const char *name);
