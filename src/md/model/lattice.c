#include "md/model/lattice.h"

#include "md/commands/command.h"

static const pt_lattice_style STYLES[] = {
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

pt_xyz pt_lattice_position(const pt_lattice *lattice, pt_xyz cells) {
  const pt_xyz x = pt_times(lattice->constant, pt_scaled(lattice->edges, cells));
  const pt_xyz *axes = lattice->axes;
  return pt_plus((pt_xyz){{pt_dot(axes[0], x), pt_dot(axes[1], x), pt_dot(axes[2], x)}},
                 lattice->offset);
}

pt_xyz pt_lattice_cells(const pt_lattice *lattice, pt_xyz position) {
  const pt_xyz x = pt_minus(position, lattice->offset);
  pt_xyz cells = {{0, 0, 0}};
  for (int k = 0; k < 3; k++) cells = pt_plus(cells, pt_times(x.at[k], lattice->axes[k]));
  for (int k = 0; k < 3; k++) cells.at[k] /= lattice->constant * lattice->edges.at[k];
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

static pt_status define(const pt_md *md, pt_args *args, pt_lattice *lattice) {
  const int dimension = md->box.dimension;
  pt_xyz origin = {{0, 0, 0}};
  if (lattice->style->dimension != dimension)
    return PT_FAIL(PT_ERR_INPUT, "lattice %s does not fit %d dimensions; choose another",
                   lattice->style->name, dimension);
  while (pt_more(args)) {
    if (pt_take_if(args, "origin")) origin = pt_take_xyz(args);
    if (!pt_take_if(args, "orient")) continue;
    const int axis = *pt_take_text(args, "an axis") - 'x';
    lattice->axes[axis] = pt_take_xyz(args);
  }
  for (int k = 0; k < 3; k++) {
    if (origin.at[k] < 0 || origin.at[k] >= 1 || (k >= dimension && origin.at[k] != 0))
      PT_REJECT(args, "an origin cannot be %g; give from 0 to below 1, and 0 for z in a plane",
                origin.at[k]);
    lattice->edges.at[k] = sqrt(lattice->style->squared_edges.at[k]);
  }
  PT_PASS(args->status);
  PT_PASS(orient(lattice->axes, dimension));
  const double volume = lattice->edges.at[1] * lattice->edges.at[2];
  if (md->units->reduced)
    lattice->constant =
        pow(lattice->style->basis_count / volume / lattice->constant, 1.0 / dimension);
  lattice->spacing = spacing_of(lattice);
  lattice->offset = pt_scaled(lattice->spacing, origin);
  return PT_OK;
}

static pt_status run_lattice(pt_md *md, pt_args *args) {
  pt_lattice lattice = {.axes = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
  const char *name = pt_take_text(args, "a style");
  for (size_t k = 0; k < PT_COUNT_OF(STYLES); k++)
    if (pt_same(name, STYLES[k].name)) lattice.style = &STYLES[k];
  lattice.constant = pt_take_positive(args, "a lattice's scale");
  lattice.spacing = pt_times(lattice.constant, (pt_xyz){{1, 1, 1}});
  PT_PASS(lattice.style ? define(md, args, &lattice) : args->status);
  md->lattice = lattice;
  pt_console_print(md, "Lattice spacing in x,y,z = %.8g %.8g %.8g\n", lattice.spacing.at[0],
                   lattice.spacing.at[1], lattice.spacing.at[2]);
  return PT_OK;
}

const pt_command PT_LATTICE_COMMANDS[] = {{"lattice",
                                           "( none #SCALE | sc|bcc|fcc|hcp|diamond|sq|sq2|hex "
                                           "#SCALE { origin #X #Y #Z | orient x|y|z %I %J %K } )",
                                           PT_ANY_TIME, run_lattice},
                                          {0}};
