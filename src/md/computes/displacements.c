/* compute msd and vacf, which compare each atom with how it was at their command. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  bool of_velocities, follows_centre;
  pt_box box;
  pt_xyz centre;
} history;

static void note_frame(pt_md *md, history *self) {
  self->box = md->box;
  if (self->follows_centre) self->centre = pt_centre_of_mass(md, self->module.group);
}

static inline pt_xyz position_of(const pt_view *atoms, int64_t atom, const pt_box *box,
                                 pt_xyz centre) {
  return pt_minus(pt_unwrapped(box, atoms->position[atom], atoms->image[atom]), centre);
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  history *self = (history *)module;
  self->of_velocities = pt_same(module->style->name, "vacf");
  self->follows_centre = pt_switch_or(args, "com", false);
  if (self->follows_centre) PT_PASS(pt_need_masses(md));
  PT_PASS(pt_give_column(md, module, 3));
  note_frame(md, self);
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz *then = pt_column_of(module, &atoms);
  for (int64_t i = 0; i < atoms.count; i++)
    if (pt_in_group(&atoms, i, module->group))
      then[i] =
          self->of_velocities ? atoms.velocity[i] : position_of(&atoms, i, &md->box, self->centre);
  return pt_shape_values(md, module, 4, 0, false);
}

/* As in lmp, an atom made later is measured from where it was made, whatever the centre does. */
static void adopt(pt_md *md, pt_module *module, int64_t first) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz *then = pt_column_of(module, &atoms);
  for (int64_t i = first; i < atoms.count; i++) then[i] = atoms.position[i];
}

static void add_products(pt_view atoms, const void *argument) {
  const history *self = argument;
  const pt_xyz *then = pt_column_of(&self->module, &atoms), centre = self->centre;
  const uint32_t group = self->module.group;
  const bool of_velocities = self->of_velocities;
  const pt_box box = self->box;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, group)) continue;
    const pt_xyz now =
        of_velocities ? atoms.velocity[i] : pt_minus(position_of(&atoms, i, &box, centre), then[i]);
    const pt_xyz products = pt_scaled(now, of_velocities ? then[i] : now);
    for (int k = 0; k < 3; k++) PT_ADD(k, products.at[k]);
    PT_ADD(3, 1);
  });
}

static pt_status measure(pt_md *md, pt_module *module) {
  double sums[4];
  note_frame(md, (history *)module);
  pt_sum_atoms(md, add_products, module, 4, sums);
  for (int k = 0; k < 3; k++) sums[k] /= fmax(sums[3], 1);
  sums[3] = sums[0] + sums[1] + sums[2];
  pt_set_values(module, sums);
  return PT_OK;
}

const pt_module_style PT_COMPUTE_MSD = {
    "msd",          "{ com ?yes/no }",  sizeof(history),     create,
    .adopt = adopt, .measure = measure, .is_inherited = true};
const pt_module_style PT_COMPUTE_VACF = {
    "vacf", "", sizeof(history), create, .measure = measure, .is_inherited = true};
