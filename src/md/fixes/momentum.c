/* fix momentum: takes out the group's drift, or its rotation, at every so many steps. */
#include "md/modules/thermometer.h"

typedef struct {
  pt_module module;
  int64_t interval;
  pt_xyz axes;
  bool is_angular, rescales;
} brake;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  brake *self = (brake *)module;
  (void)md;
  self->interval = pt_take_whole(args, "an interval", 1, INT64_MAX);
  self->is_angular = pt_has_option(args, "angular"),
  self->rescales = pt_has_option(args, "rescale");
  const bool is_linear = pt_seek(args, "linear");
  for (int k = 0; k < 3 && is_linear; k++)
    self->axes.at[k] = (double)pt_take_whole(args, "an axis's flag", 0, 1);
  if (!is_linear && !self->is_angular)
    PT_REJECT(args, "fix momentum would do nothing; add linear or angular");
  return PT_OK;
}

static pt_status twice_kinetic(pt_md *md, uint32_t group, double *energy) {
  pt_thermometer meter = pt_thermometer_for(group);
  PT_PASS(pt_read_thermometer(md, &meter));
  *energy = meter.twice_kinetic[0] + meter.twice_kinetic[1] + meter.twice_kinetic[2];
  return PT_OK;
}

static pt_status end_of_step(pt_md *md, pt_module *module) {
  const brake *self = (const brake *)module;
  double before = 0, after = 0;
  if (md->step % self->interval) return PT_OK;
  if (self->rescales) PT_PASS(twice_kinetic(md, module->group, &before));
  if (pt_dot(self->axes, self->axes) > 0) pt_stop_drift(md, module->group, self->axes);
  if (self->is_angular) pt_stop_rotation(md, module->group);
  if (self->rescales) PT_PASS(twice_kinetic(md, module->group, &after));
  if (after > 0)
    pt_scale_velocities(md, module->group, pt_times(sqrt(before / after), (pt_xyz){{1, 1, 1}}));
  return PT_OK;
}

const pt_module_style PT_FIX_MOMENTUM = {"momentum", "%N { linear %X %Y %Z | angular | rescale }",
                                         sizeof(brake), create,
                                         .at = {[PT_END_OF_STEP] = end_of_step}};
