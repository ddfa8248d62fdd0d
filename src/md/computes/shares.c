/* compute pe/atom, ke/atom and stress/atom: each atom's share of an energy, or of the pressure
 * times the volume, negated. */
#include <float.h>

#include "md/computes/totals.h"
#include "md/engine/engine.h"

typedef struct {
  pt_module module;
  unsigned parts;
} shares;

/* The column holds the forces' share already. */
typedef struct {
  const pt_module *module;
  pt_xyz axes;
  double kinetic, unit;
  bool keeps;
} completion;

static void complete(pt_view atoms, const void *argument) {
  const completion by = *(const completion *)argument;
  const uint32_t group = by.module->group;
  const int width = atoms.table->widths[by.module->column];
  double *values = pt_column_of(by.module, &atoms);
  PT_FOR(&atoms.exec, i, atoms.count, {
    const pt_xyz v = pt_scaled(by.axes, atoms.velocity[i]);
    const double inertia = by.kinetic * pt_mass_of(&atoms, i);
    for (int k = 0; k < width; k++) {
      const double motion = inertia * (width == 1 ? 0.5 * pt_dot(v, v) : pt_outer(v, v, k));
      double *value = &values[i * width + k];
      *value = pt_in_group(&atoms, i, group) ? by.unit * ((by.keeps ? *value : 0) + motion) + 0 : 0;
    }
  });
}

static pt_status measure(pt_md *md, pt_module *module) {
  const unsigned parts = ((const shares *)module)->parts;
  pt_thermometer plain = pt_thermometer_for(1), *meter = &plain;
  if (*module->thermometer.text) PT_PASS(pt_find_thermometer(md, module->thermometer.text, &meter));
  PT_PASS(pt_need_masses(md));
  if (module->style->needs_lists) PT_PASS(pt_tally_atoms(md, parts, module->column));
  pt_visit_atoms(
      md, complete,
      &(completion){module, meter->axes, parts & PT_KINETIC_PART ? md->units->kinetic : 0,
                    module->atom_columns ? -md->units->pressure : 1, module->style->needs_lists});
  return PT_OK;
}

static pt_status create_energy(pt_md *md, pt_module *module, pt_args *args) {
  const bool is_potential = module->style->needs_lists;
  ((shares *)module)->parts =
      is_potential ? pt_take_parts(args) & ~(unsigned)PT_KINETIC_PART : PT_KINETIC_PART;
  module->sight = is_potential ? DBL_MIN : 0;
  return pt_give_atom_values(md, module, 1);
}

static pt_status create_stress(pt_md *md, pt_module *module, pt_args *args) {
  if (!pt_take_if(args, "NULL")) {
    module->thermometer = pt_take_name(args);
    PT_PASS(pt_find_thermometer(md, module->thermometer.text, &(pt_thermometer *){NULL}));
  }
  ((shares *)module)->parts = pt_take_parts(args);
  module->sight = DBL_MIN;
  return pt_give_atom_values(md, module, PT_TENSOR);
}

const pt_module_style PT_COMPUTE_KE_ATOM = {"ke/atom", "", sizeof(shares), create_energy,
                                            .measure = measure};
const pt_module_style PT_COMPUTE_PE_ATOM = {"pe/atom",          "{ " PT_PARTS_USAGE " }",
                                            sizeof(shares),     create_energy,
                                            .measure = measure, .needs_lists = true};
const pt_module_style PT_COMPUTE_STRESS_ATOM = {
    "stress/atom",      "$TEMP { ke|virial|" PT_PARTS_USAGE " }",
    sizeof(shares),     create_stress,
    .measure = measure, .needs_lists = true};
