/* fix wall/lj126, wall/lj93 and wall/harmonic. The vector has the force on each wall. */
#include "md/fixes/wall.h"

enum { FACES = 6, ENERGY = FACES, BEHIND, SUMS };

typedef struct {
  int axis;
  double side; /* 1 for a high face, else -1 */
  double at;
  pt_wall wall;
} plane;

typedef struct {
  uint32_t group;
  int count;
  plane planes[FACES];
} planes;

typedef struct {
  pt_module module;
  planes all;
  pt_xyz units;
  pt_setting settings[FACES][3]; /* the place, epsilon and sigma */
} walls;

static void take_wall(const pt_md *md, walls *self, pt_args *args) {
  const char *face = pt_take_text(args, "a face");
  plane one = {
      *face - 'x', face[1] == 'h' ? 1 : -1, 0, {pt_wall_kind_in(self->module.style->name)}};
  for (int k = 0; k < self->all.count; k++)
    if (self->all.planes[k].axis == one.axis && self->all.planes[k].side == one.side)
      PT_REJECT(args, "there are two walls %s; keep one", face);
  if (one.axis >= md->box.dimension ||
      (pt_is_periodic(&md->box, one.axis) && !pt_switch_or(args, "pbc", false)))
    PT_REJECT(args, "the box is periodic at the wall %s; change boundary", face);
  if (args->status != PT_OK) return;
  pt_setting *settings = self->settings[self->all.count];
  if (pt_take_if(args, "EDGE"))
    settings[0].number = (one.side > 0 ? md->box.hi : md->box.lo).at[one.axis];
  else settings[0] = pt_take_setting(args, self->units.at[one.axis]);
  for (int k = 1; k < 3; k++) settings[k] = pt_take_setting(args, 1);
  one.wall.cutoff = pt_take_positive(args, "a cutoff");
  self->all.planes[self->all.count++] = one;
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  walls *self = (walls *)module;
  self->all.group = module->group;
  self->units = pt_length_units(md, args);
  while (pt_more(args)) {
    if (pt_take_if(args, "units") || pt_take_if(args, "pbc")) args->next++;
    else take_wall(md, self, args);
  }
  module->has_scalar = module->scalar.extensive = true;
  return pt_shape_values(md, module, self->all.count, 0, true);
}

static void push(pt_view atoms, const void *argument) {
  const planes all = *(const planes *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    for (int k = 0; k < all.count && pt_in_group(&atoms, i, all.group); k++) {
      const plane *one = &all.planes[k];
      const double distance = one->side * (one->at - atoms.position[i].at[one->axis]);
      if (distance <= 0) PT_ADD(BEHIND, 1);
      if (distance <= 0 || distance >= one->wall.cutoff) continue;
      const pt_wall_term term = pt_wall_term_at(&one->wall, distance);
      atoms.force[i].at[one->axis] -= one->side * term.push;
      PT_ADD(k, one->side * term.push);
      PT_ADD(ENERGY, term.energy);
    }
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  walls *self = (walls *)module;
  double sums[SUMS];
  for (int k = 0; k < self->all.count; k++) {
    plane *one = &self->all.planes[k];
    PT_PASS(pt_setting_value(md, &self->settings[k][0], &one->at));
    PT_PASS(pt_setting_value(md, &self->settings[k][1], &one->wall.epsilon));
    PT_PASS(pt_setting_value(md, &self->settings[k][2], &one->wall.sigma));
    if (*self->settings[k][0].variable.text) one->at *= self->units.at[one->axis];
  }
  pt_sum_atoms(md, push, &self->all, SUMS, sums);
  md->changes++;
  pt_set_values(module, sums);
  module->scalar.value = sums[ENERGY];
  return pt_check_walls(md, module, sums[BEHIND]);
}

#define WALL "xlo|xhi|ylo|yhi|zlo|zhi ~AT|EDGE ~EPSILON ~SIGMA #CUTOFF"
#define WALL_STYLE(name)                                                                           \
  {(name),                                                                                         \
   WALL " { " WALL " | units lattice|box | pbc ?yes/no }",                                         \
   sizeof(walls),                                                                                  \
   create,                                                                                         \
   .at = {[PT_AFTER_FORCES] = after_forces},                                                       \
   .acts_in_minimize = true,                                                                       \
   .has_energy = true}

const pt_module_style PT_FIX_WALL_LJ126 = WALL_STYLE("wall/lj126");
const pt_module_style PT_FIX_WALL_LJ93 = WALL_STYLE("wall/lj93");
const pt_module_style PT_FIX_WALL_HARMONIC = WALL_STYLE("wall/harmonic");
