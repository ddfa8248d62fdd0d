/* The lattice on which atoms are made, and whose spacings are the default unit of length. */
#pragma once

#include "md/script/args.h"

typedef struct {
  const char *name;
  int dimension;
  int basis_count;
  pt_xyz squared_edges; /* of the cell */
  pt_xyz basis[8];
} pt_lattice_style;

typedef struct {
  const pt_lattice_style *style; /* or NULL */
  double constant;
  pt_xyz edges;
  pt_xyz axes[3]; /* the box's, as unit vectors in the crystal */
  pt_xyz spacing, offset;
} pt_lattice;

#define PT_NO_LATTICE                                                                              \
  {                                                                                                \
    .spacing = { {1, 1, 1} }                                                                       \
  }

/* Local. From a place counted in cells to a position, and back. */
pt_xyz pt_lattice_position(const pt_lattice *lattice, pt_xyz cells);
pt_xyz pt_lattice_cells(const pt_lattice *lattice, pt_xyz position);

/* Local. The unit of length along each axis, as a command's option `units` chooses it. */
pt_xyz pt_length_units(const pt_md *md, pt_args *args);
