/* After Berendsen et al., J. Chem. Phys. 81, 3684 (1984). */
#include "md/modules/thermometer.h"

typedef struct {
  pt_module module;
  pt_setting start;
  double stop, damping;
} berendsen;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  berendsen *self = (berendsen *)module;
  self->start = pt_take_setting(args, 1);
  self->stop = pt_take_at_least(args, "a temperature", 0);
  self->damping = pt_take_positive(args, "a damping time");
  module->has_scalar = module->scalar.extensive = true;
  return pt_add_helper(md, module, "temp", module->group, "temp", NULL, &module->thermometer);
}

static pt_status end_of_step(pt_md *md, pt_module *module) {
  const berendsen *self = (const berendsen *)module;
  pt_thermometer *meter = NULL;
  double target = 0;
  PT_PASS(pt_consult_thermostat(md, module, &self->start, self->stop, &meter, &target));
  return pt_cool_by(md, module, meter,
                    md->timestep / self->damping * (meter->temperature - target));
}

const pt_module_style PT_FIX_TEMP_BERENDSEN = {"temp/berendsen",
                                               "~START #STOP #DAMP",
                                               sizeof(berendsen),
                                               create,
                                               .at = {[PT_END_OF_STEP] = end_of_step},
                                               .is_thermostat = true,
                                               .couples = true,
                                               .is_inherited = true};
