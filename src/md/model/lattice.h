/* The lattice on which atoms are made, and whose spacings are the default unit of length. */
#pragma once

#include "md/script/args.h"

enum { PT_MOST_BASIS_ATOMS = 256 };

typedef struct {
  int basis_count; /* 0 if there is no lattice */
  pt_xyz basis[PT_MOST_BASIS_ATOMS];
  double constant;
  pt_xyz cell[3]; /* its edges, in units of the constant */
  pt_xyz axes[3]; /* the box's, as unit vectors in the crystal */
  pt_xyz spacing, offset;
} pt_lattice;

#define PT_NO_LATTICE                                                                              \
  {                                                                                                \
    .spacing = { {1, 1, 1} }                                                                       \
  }

/* Local. In units of the constant. */
static inline double pt_cell_volume(const pt_lattice *lattice) {
  return pt_dot(lattice->cell[0], pt_cross(lattice->cell[1], lattice->cell[2]));
}

/* Local. From a place counted in cells to a position, and back. */
pt_xyz pt_lattice_position(const pt_lattice *lattice, pt_xyz cells);
pt_xyz pt_lattice_cells(const pt_lattice *lattice, pt_xyz position);

/* Local. The unit of length along each axis, as a command's option `units` chooses it. */
pt_xyz pt_length_units(const pt_md *md, pt_args *args);
