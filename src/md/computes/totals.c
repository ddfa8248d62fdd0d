/* compute pe and pressure, which add up chosen parts of the last forces' tally. */
#include "md/computes/totals.h"

#include "md/engine/engine.h"

typedef struct {
  pt_module module;
  unsigned parts;
} total;

unsigned pt_take_parts(pt_args *args) {
  static const char *const NAMES[] = {"pair",   "bond",     "angle",    "fix",    "ke",
                                      "virial", "dihedral", "improper", "kspace", NULL};
  static const unsigned PARTS[PT_COUNT_OF(NAMES)] = {
      PT_PAIR_PART, PT_BOND_PART,    PT_ANGLE_PART,
      PT_FIX_PART,  PT_KINETIC_PART, PT_ALL_PARTS & ~PT_KINETIC_PART};
  unsigned parts = pt_more(args) ? 0 : PT_ALL_PARTS;
  while (pt_more(args)) parts |= PARTS[pt_take_choice(args, NAMES)];
  return parts;
}

static pt_status take_parts(total *self, pt_args *args) {
  if (self->module.group != 1)
    return PT_FAIL(PT_ERR_INPUT, "compute %s is for the whole system; give the group all",
                   self->module.style->name);
  self->module.has_scalar = true;
  self->parts = pt_take_parts(args);
  return PT_OK;
}

static pt_status create_energy(pt_md *md, pt_module *module, pt_args *args) {
  (void)md;
  module->scalar.extensive = true;
  return take_parts((total *)module, args);
}

static double energy_of(const pt_md *md, unsigned parts) {
  double energy = parts & PT_PAIR_PART ? md->tally.vdwl + md->tally.coulomb : 0;
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
    if (parts & (unsigned)PT_BOND_PART << kind) energy += md->tally.bonded[kind];
  for (int64_t k = 0; k < md->fixes.count && parts & PT_FIX_PART; k++)
    if (pt_module_at(&md->fixes, k)->counts_energy)
      energy += pt_module_at(&md->fixes, k)->scalar.value;
  return energy;
}

double pt_potential_energy(const pt_md *md) { return energy_of(md, PT_ALL_PARTS); }

static pt_status measure_energy(pt_md *md, pt_module *module) {
  PT_PASS(pt_need_tally(md, PT_TALLY_ENERGY));
  module->scalar.value = energy_of(md, ((total *)module)->parts);
  return PT_OK;
}

static pt_status create_pressure(pt_md *md, pt_module *module, pt_args *args) {
  pt_thermometer *meter = NULL;
  if (!pt_take_if(args, "NULL")) PT_PASS(pt_find_thermometer(md, pt_take_name(args).text, &meter));
  PT_PASS(take_parts((total *)module, args));
  if (meter) module->thermometer = meter->module.id;
  if (!meter && ((total *)module)->parts & PT_KINETIC_PART)
    return PT_FAIL(PT_ERR_INPUT,
                   "the kinetic pressure needs a temperature; name a compute, or add 'virial'");
  return pt_shape_values(md, module, PT_TENSOR, 0, false);
}

static void find_pressure(const pt_md *md, const pt_thermometer *meter, unsigned parts,
                          double *tensor, double *scalar) {
  const int dimension = md->box.dimension;
  const double factor = md->units->pressure / pt_volume(&md->box);
  double trace = meter ? meter->freedoms * md->units->boltzmann * meter->temperature : 0;
  for (int k = 0; k < PT_TENSOR; k++) {
    double virial = parts & PT_PAIR_PART ? md->tally.pair_virial[k] : 0;
    for (int kind = 0; kind < PT_BONDED_KINDS; kind++)
      if (parts & (unsigned)PT_BOND_PART << kind) virial += md->tally.bonded_virial[kind][k];
    if (k < dimension) trace += virial;
    tensor[k] = dimension == 3 || k < 2 || k == 3
                    ? factor * (virial + (meter ? meter->twice_kinetic[k] : 0))
                    : 0;
  }
  *scalar = factor * trace / dimension;
}

pt_status pt_pressure_tensor(pt_md *md, pt_thermometer *meter, bool with_shear,
                             double tensor[PT_TENSOR], double *mean) {
  PT_PASS(with_shear ? pt_measure(md, &meter->module) : pt_read_thermometer(md, meter));
  PT_PASS(pt_need_tally(md, PT_TALLY_VIRIAL));
  find_pressure(md, meter, PT_ALL_PARTS, tensor, mean);
  return PT_OK;
}

static pt_status measure_pressure(pt_md *md, pt_module *module) {
  const unsigned parts = ((total *)module)->parts;
  pt_thermometer *meter = NULL;
  double tensor[PT_TENSOR];
  if (parts & PT_KINETIC_PART) PT_PASS(pt_find_thermometer(md, module->thermometer.text, &meter));
  if (meter) PT_PASS(pt_measure(md, &meter->module));
  PT_PASS(pt_need_tally(md, PT_TALLY_VIRIAL));
  find_pressure(md, meter, parts, tensor, &module->scalar.value);
  pt_set_values(module, tensor);
  return PT_OK;
}

const pt_module_style PT_COMPUTE_PE = {"pe", "{ " PT_PARTS_USAGE " }", sizeof(total), create_energy,
                                       .measure = measure_energy};
const pt_module_style PT_COMPUTE_PRESSURE = {"pressure", "$TEMP { ke|virial|" PT_PARTS_USAGE " }",
                                             sizeof(total), create_pressure,
                                             .measure = measure_pressure};
