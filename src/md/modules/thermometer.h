/* Computes that give a temperature. */
#pragma once

#include "md/modules/module.h"

typedef struct {
  pt_module module;
  pt_xyz axes;     /* 1 where motion counts as heat, and 0 where thermostats leave it alone */
  double bound;    /* degrees of freedom that do not count, if it is 0 or more */
  bool recounts;   /* at each reading */
  double freedoms; /* as counted when the run began */
  double temperature, twice_kinetic[PT_TENSOR];
  int64_t read_at; /* md->changes then */
} pt_thermometer;

/* Local, as is the next. One that belongs to no compute. */
pt_thermometer pt_thermometer_for(uint32_t group);
pt_status pt_find_thermometer(const pt_md *md, const char *id, pt_thermometer **meter);

/* Brings its temperature and diagonal up to date. */
pt_status pt_read_thermometer(pt_md *md, pt_thermometer *meter);

/* A thermostat's target now: a variable's value, or else on the way from `start` to `stop`. */
pt_status pt_target_temperature(pt_md *md, const pt_setting *start, double stop, double *target);

/* Reads the thermostat's thermometer, and gives its target. */
pt_status pt_consult_thermostat(pt_md *md, const pt_module *fix, const pt_setting *start,
                                double stop, pt_thermometer **meter, double *target);

/* Local. Scales the velocities so that the temperature falls by `change`, and adds the energy that
 * is taken out to the fix's scalar. */
pt_status pt_cool_by(pt_md *md, pt_module *fix, const pt_thermometer *meter, double change);

/* Local. Factors for velocities that are `factors` along its axes, and 1 along the others. */
static inline pt_xyz pt_thermal_factors(const pt_thermometer *meter, pt_xyz factors) {
  for (int k = 0; k < 3; k++)
    if (meter->axes.at[k] == 0) factors.at[k] = 1;
  return factors;
}
