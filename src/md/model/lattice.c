#include "md/model/lattice.h"

#include "md/commands/command.h"

typedef struct {
  const char *name;
  int dimension;
  int basis_count;
  pt_xyz squared_edges; /* of the cell */
  pt_xyz basis[8];
} lattice_style;

static const lattice_style STYLES[] = {
    {"sc", 3, 1, {{1, 1, 1}}},
    {"bcc", 3, 2, {{1, 1, 1}}, {{{0}}, {{0.5, 0.5, 0.5}}}},
    {"fcc", 3, 4, {{1, 1, 1}}, {{{0}}, {{0.5, 0.5, 0}}, {{0.5, 0, 0.5}}, {{0, 0.5, 0.5}}}},
    {"hcp",
     3,
     4,
     {{1, 3, 8.0 / 3}},
     {{{0}}, {{0.5, 0.5, 0}}, {{0.5, 5.0 / 6, 0.5}}, {{0, 1.0 / 3, 0.5}}}},
    {"diamond",
     3,
     8,
     {{1, 1, 1}},
     {{{0}},
      {{0, 0.5, 0.5}},
      {{0.5, 0, 0.5}},
      {{0.5, 0.5, 0}},
      {{0.25, 0.25, 0.25}},
      {{0.25, 0.75, 0.75}},
      {{0.75, 0.25, 0.75}},
      {{0.75, 0.75, 0.25}}}},
    {"sq", 2, 1, {{1, 1, 1}}},
    {"sq2", 2, 2, {{1, 1, 1}}, {{{0}}, {{0.5, 0.5, 0}}}},
    {"hex", 2, 2, {{1, 3, 1}}, {{{0}}, {{0.5, 0.5, 0}}}}};

static pt_xyz combine(const pt_xyz vectors[3], pt_xyz factors) {
  return pt_plus(pt_plus(pt_times(factors.at[0], vectors[0]), pt_times(factors.at[1], vectors[1])),
                 pt_times(factors.at[2], vectors[2]));
}

pt_xyz pt_lattice_position(const pt_lattice *lattice, pt_xyz cells) {
  const pt_xyz x = pt_times(lattice->constant, combine(lattice->cell, cells));
  const pt_xyz *axes = lattice->axes;
  return pt_plus((pt_xyz){{pt_dot(axes[0], x), pt_dot(axes[1], x), pt_dot(axes[2], x)}},
                 lattice->offset);
}

pt_xyz pt_lattice_cells(const pt_lattice *lattice, pt_xyz position) {
  const pt_xyz x = combine(lattice->axes, pt_minus(position, lattice->offset)),
               *cell = lattice->cell;
  pt_xyz cells;
  for (int k = 0; k < 3; k++)
    cells.at[k] = pt_dot(x, pt_cross(cell[(k + 1) % 3], cell[(k + 2) % 3])) /
                  (lattice->constant * pt_cell_volume(lattice));
  return cells;
}

pt_xyz pt_length_units(const pt_md *md, pt_args *args) {
  return pt_option_is(args, "units", "box") ? (pt_xyz){{1, 1, 1}} : md->lattice.spacing;
}

static pt_status orient(pt_xyz *axes, int dimension) {
  if (pt_dot(axes[0], axes[1]) != 0 || pt_dot(axes[0], axes[2]) != 0 ||
      pt_dot(axes[1], axes[2]) != 0 || pt_dot(pt_cross(axes[0], axes[1]), axes[2]) <= 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "the orient vectors are not orthogonal and right-handed; correct them");
  if (dimension == 2 && (axes[0].at[2] != 0 || axes[1].at[2] != 0))
    return PT_FAIL(PT_ERR_INPUT, "the orient vectors leave the plane; keep z along z");
  for (int k = 0; k < 3; k++) {
    const double length = sqrt(pt_dot(axes[k], axes[k]));
    for (int part = 0; part < 3; part++) axes[k].at[part] /= length;
  }
  return PT_OK;
}

/* The extents of the turned cell. */
static pt_xyz spacing_of(const pt_lattice *lattice) {
  pt_xyz lo = {{0, 0, 0}}, hi = lo;
  for (int k = 1; k < 8; k++)
    pt_enclose(&lo, &hi, pt_lattice_position(lattice, (pt_xyz){{k & 1, k >> 1 & 1, k >> 2}}));
  return pt_minus(hi, lo);
}

static pt_xyz take_fractions(pt_args *args, int dimension, const char *what) {
  const pt_xyz fractions = pt_take_xyz(args);
  for (int k = 0; k < 3; k++)
    if (fractions.at[k] < 0 || fractions.at[k] >= 1 || (k >= dimension && fractions.at[k] != 0))
      PT_REJECT(args, "%s cannot be %g; give from 0 to below 1, and 0 for z in a plane", what,
                fractions.at[k]);
  return fractions;
}

static void take_option(pt_args *args, int dimension, pt_lattice *lattice, pt_xyz *origin) {
  const char *option = pt_take_text(args, "a keyword");
  if (pt_same(option, "origin")) {
    *origin = take_fractions(args, dimension, "an origin");
  } else if (pt_same(option, "spacing")) {
    for (int k = 0; k < 3; k++) lattice->spacing.at[k] = pt_take_positive(args, "a spacing");
  } else if (pt_same(option, "orient")) {
    const int axis = *pt_take_text(args, "an axis") - 'x';
    lattice->axes[axis] = pt_take_xyz(args);
  } else if (*option == 'a') {
    lattice->cell[option[1] - '1'] = pt_take_xyz(args);
  } else if (lattice->basis_count < PT_MOST_BASIS_ATOMS) {
    lattice->basis[lattice->basis_count++] = take_fractions(args, dimension, "a basis atom");
  } else {
    PT_REJECT(args, "there are over %d basis atoms; use read_data", PT_MOST_BASIS_ATOMS);
  }
}

static pt_status define(const pt_md *md, pt_args *args, const char *name, pt_lattice *lattice) {
  const int dimension = md->box.dimension;
  pt_xyz origin = {{0, 0, 0}}, *cell = lattice->cell;
  for (const lattice_style *style = STYLES; style < STYLES + PT_COUNT_OF(STYLES); style++) {
    if (!pt_same(name, style->name)) continue;
    if (style->dimension != dimension)
      return PT_FAIL(PT_ERR_INPUT, "lattice %s does not fit %d dimensions; choose another", name,
                     dimension);
    lattice->basis_count = style->basis_count;
    memcpy(lattice->basis, style->basis, sizeof style->basis);
    for (int k = 0; k < 3; k++) cell[k].at[k] = sqrt(style->squared_edges.at[k]);
  }
  while (pt_more(args)) take_option(args, dimension, lattice, &origin);
  if (lattice->basis_count == 0) PT_REJECT(args, "the lattice has no atom; add 'basis X Y Z'");
  const bool is_flat =
      cell[0].at[2] == 0 && cell[1].at[2] == 0 && cell[2].at[0] == 0 && cell[2].at[1] == 0;
  if (!(fabs(pt_cell_volume(lattice)) > 1e-100) || (dimension == 2 && !is_flat))
    PT_REJECT(args, "a1, a2 and a3 span no cell, or leave the plane; correct them");
  PT_PASS(args->status);
  PT_PASS(orient(lattice->axes, dimension));
  if (md->units->reduced)
    lattice->constant = pow(
        lattice->basis_count / fabs(pt_cell_volume(lattice)) / lattice->constant, 1.0 / dimension);
  lattice->spacing = pt_has_option(args, "spacing") ? pt_times(lattice->constant, lattice->spacing)
                                                    : spacing_of(lattice);
  lattice->offset = pt_scaled(lattice->spacing, origin);
  return PT_OK;
}

static pt_status run_lattice(pt_md *md, pt_args *args) {
  pt_lattice lattice = {0};
  const char *name = pt_take_text(args, "a style");
  for (int k = 0; k < 3; k++) lattice.axes[k].at[k] = lattice.cell[k].at[k] = 1;
  lattice.constant = pt_take_positive(args, "a lattice's scale");
  lattice.spacing = pt_times(lattice.constant, (pt_xyz){{1, 1, 1}});
  PT_PASS(pt_same(name, "none") ? args->status : define(md, args, name, &lattice));
  md->lattice = lattice;
  pt_console_print(md, "Lattice spacing in x,y,z = %.8g %.8g %.8g\n", lattice.spacing.at[0],
                   lattice.spacing.at[1], lattice.spacing.at[2]);
  return PT_OK;
}

#define OPTIONS "origin|spacing #X #Y #Z | orient x|y|z %I %J %K"
const pt_command PT_LATTICE_COMMANDS[] = {
    {"lattice",
     "( none #SCALE | sc|bcc|fcc|hcp|diamond|sq|sq2|hex #SCALE { " OPTIONS
     " } | custom #SCALE { a1|a2|a3|basis #X #Y #Z | " OPTIONS " } )",
     PT_ANY_TIME, run_lattice},
    {0}};
