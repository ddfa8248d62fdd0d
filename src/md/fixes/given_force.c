/* fix setforce, addforce and aveforce. Each one's vector is the group's force before it acts. */
#include "md/modules/module.h"
#include "md/script/formula.h"

/* The values: the force's components, and each atom's energy in it. */
enum { ENERGY = 3, VALUES };
enum { COUNT = 3, WORK, SUMS };

typedef struct {
  const pt_module *module;
  bool replaces[3]; /* else the force is added */
  pt_xyz force;
  bool by_atom[VALUES]; /* and so in the fix's column */
  bool does_work;
  pt_box box;
} change;

typedef struct {
  pt_module module;
  change given;
  pt_setting settings[VALUES];
} given_force;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  given_force *self = (given_force *)module;
  bool varies = false;
  self->given.module = module;
  self->given.does_work = module->has_scalar = module->scalar.extensive = module->style->has_energy;
  for (int k = 0; k < VALUES; k++) {
    if (k == ENERGY ? !pt_seek(args, "energy") : pt_take_if(args, "NULL")) continue;
    self->settings[k] = pt_take_setting(args, 1);
    if (k != ENERGY) self->given.replaces[k] = !self->given.does_work;
    varies |= *self->settings[k].variable.text != '\0';
  }
  if (varies) PT_PASS(pt_give_column(md, module, VALUES));
  return pt_shape_values(md, module, 3, 0, true);
}

static inline pt_xyz force_on(const change *by, const double *values, int64_t atom) {
  pt_xyz force = by->force;
  for (int k = 0; k < 3; k++)
    if (by->by_atom[k]) force.at[k] = values[atom * VALUES + k];
  return force;
}

static void add_up(pt_view atoms, const void *argument) {
  const change by = *(const change *)argument;
  const uint32_t group = by.module->group;
  const double *values = pt_column_of(by.module, &atoms);
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, group)) continue;
    for (int k = 0; k < 3; k++) PT_ADD(k, atoms.force[i].at[k]);
    PT_ADD(COUNT, 1);
    if (by.by_atom[ENERGY]) PT_ADD(WORK, -values[i * VALUES + ENERGY]);
    else if (by.does_work)
      PT_ADD(WORK, pt_dot(force_on(&by, values, i),
                          pt_unwrapped(&by.box, atoms.position[i], atoms.image[i])));
  });
}

static void apply(pt_view atoms, const void *argument) {
  const change by = *(const change *)argument;
  const uint32_t group = by.module->group;
  const double *values = pt_column_of(by.module, &atoms);
  PT_FOR(&atoms.exec, i, atoms.count, {
    const pt_xyz force = force_on(&by, values, i);
    for (int k = 0; k < 3 && pt_in_group(&atoms, i, group); k++)
      atoms.force[i].at[k] = force.at[k] + (by.replaces[k] ? 0 : atoms.force[i].at[k]);
  });
}

static pt_status evaluate(pt_md *md, const pt_setting *setting, int k, bool averages, change *by) {
  const pt_module *module = by->module;
  char text[sizeof(pt_name) + 2];
  pt_formula formula;
  if (k != ENERGY) by->force.at[k] = setting->number;
  if (!*setting->variable.text) return PT_OK;
  snprintf(text, sizeof text, "v_%s", setting->variable.text);
  if (averages) return pt_evaluate_formula(md, text, &by->force.at[k]);
  PT_PASS(pt_compile(md, text, &formula));
  by->by_atom[k] = k == ENERGY || !pt_is_constant(&formula);
  if (by->by_atom[k])
    return pt_store_formula(md, &formula, module->group, module->column, k, false);
  by->force.at[k] = formula.steps[0].number;
  return PT_OK;
}

static pt_status act(pt_md *md, pt_module *module, bool averages) {
  const given_force *self = (const given_force *)module;
  change by = self->given;
  double sums[SUMS];
  by.box = md->box;
  for (int k = 0; k < VALUES; k++) PT_PASS(evaluate(md, &self->settings[k], k, averages, &by));
  pt_sum_atoms(md, add_up, &by, SUMS, sums);
  pt_set_values(module, sums);
  module->scalar.value = 0 - sums[WORK];
  for (int k = 0; k < 3; k++)
    if (averages && by.replaces[k] && sums[COUNT] > 0) by.force.at[k] += sums[k] / sums[COUNT];
  pt_update_atoms(md, apply, &by);
  return PT_OK;
}

static pt_status impose(pt_md *md, pt_module *module) { return act(md, module, false); }
static pt_status average(pt_md *md, pt_module *module) { return act(md, module, true); }

#define FORCE "~FX|NULL ~FY|NULL ~FZ|NULL"
const pt_module_style PT_FIX_SETFORCE = {"setforce",
                                         FORCE,
                                         sizeof(given_force),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = impose},
                                         .acts_in_minimize = true};
const pt_module_style PT_FIX_ADDFORCE = {"addforce",
                                         FORCE " [ energy ~ENERGY ]",
                                         sizeof(given_force),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = impose},
                                         .acts_in_minimize = true,
                                         .has_energy = true};
const pt_module_style PT_FIX_AVEFORCE = {"aveforce",
                                         FORCE,
                                         sizeof(given_force),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = average},
                                         .acts_in_minimize = true};
