#include "md/modules/thermometer.h"

typedef struct {
  pt_module module;
  int64_t interval;
  pt_setting start;
  double stop, window, fraction;
} rescaler;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  rescaler *self = (rescaler *)module;
  self->interval = pt_take_whole(args, "an interval", 1, INT64_MAX);
  self->start = pt_take_setting(args, 1);
  self->stop = pt_take_at_least(args, "a temperature", 0);
  self->window = pt_take_at_least(args, "a window", 0);
  self->fraction = pt_take_at_least(args, "a fraction", 0);
  module->has_scalar = module->scalar.extensive = true; /* the energy taken out so far */
  return pt_add_helper(md, module, "temp", module->group, "temp", NULL, &module->thermometer);
}

static pt_status end_of_step(pt_md *md, pt_module *module) {
  const rescaler *self = (const rescaler *)module;
  pt_thermometer *meter = NULL;
  double target = 0;
  if (md->step % self->interval) return PT_OK;
  PT_PASS(pt_consult_thermostat(md, module, &self->start, self->stop, &meter, &target));
  const double excess = meter->temperature - target;
  return fabs(excess) > self->window ? pt_cool_by(md, module, meter, self->fraction * excess)
                                     : PT_OK;
}

const pt_module_style PT_FIX_TEMP_RESCALE = {"temp/rescale",
                                             "%N ~START #STOP #WINDOW #FRACTION",
                                             sizeof(rescaler),
                                             create,
                                             .at = {[PT_END_OF_STEP] = end_of_step},
                                             .is_thermostat = true,
                                             .couples = true,
                                             .is_inherited = true};
