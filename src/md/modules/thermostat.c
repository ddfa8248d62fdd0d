/* What thermostats share. */
#include "md/modules/thermometer.h"

pt_status pt_target_temperature(pt_md *md, const pt_setting *start, double stop, double *target) {
  PT_PASS(pt_setting_value(md, start, target));
  if (!*start->variable.text) *target = pt_ramp(md, *target, stop);
  if (*target >= 0) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a thermostat's temperature is %g at step %" PRId64 "; keep it at 0 or more",
                 *target, md->step);
}

pt_status pt_consult_thermostat(pt_md *md, const pt_module *fix, const pt_setting *start,
                                double stop, pt_thermometer **meter, double *target) {
  PT_PASS(pt_find_thermometer(md, fix->thermometer.text, meter));
  PT_PASS(pt_read_thermometer(md, *meter));
  return pt_target_temperature(md, start, stop, target);
}

pt_status pt_cool_by(pt_md *md, pt_module *fix, const pt_thermometer *meter, double change) {
  const double now = meter->temperature;
  if (meter->freedoms < 1) return PT_OK;
  if (now == 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "fix %s cannot scale a temperature of 0; give the atoms velocities",
                   fix->id.text);
  const double factor = sqrt((now - change) / now);
  fix->scalar.value += 0.5 * md->units->boltzmann * meter->freedoms * change;
  pt_scale_velocities(md, fix->group,
                      pt_thermal_factors(meter, (pt_xyz){{factor, factor, factor}}));
  return PT_OK;
}
