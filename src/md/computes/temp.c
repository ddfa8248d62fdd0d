/* compute temp and temp/partial. */
#include "md/modules/thermometer.h"

pt_thermometer pt_thermometer_for(uint32_t group) {
  return (pt_thermometer){{.group = group}, {{1, 1, 1}}, -1, .read_at = -1};
}

pt_status pt_find_thermometer(const pt_md *md, const char *id, pt_thermometer **meter) {
  pt_module *module = NULL;
  PT_PASS(pt_need_module(md, false, id, &module));
  if (!module->style->is_thermometer)
    return PT_FAIL(PT_ERR_INPUT, "compute '%s' gives no temperature; name one that does", id);
  *meter = (pt_thermometer *)module;
  return PT_OK;
}

/* Unless the script says otherwise, the motion of the centre of mass takes one degree of freedom
 * from each axis. */
static pt_status count_freedoms(pt_md *md, pt_module *module) {
  pt_thermometer *meter = (pt_thermometer *)module;
  const double *axes = meter->axes.at;
  meter->freedoms = (axes[0] + axes[1] + (md->box.dimension == 3) * axes[2]) *
                    (pt_group_size(md, module->group) -
                     (meter->bound < 0 ? 1 : meter->bound / md->box.dimension));
  return PT_OK;
}

typedef struct {
  uint32_t group;
  pt_xyz axes;
  int first; /* of three components */
} request;

static void add_motion(pt_view atoms, const void *argument) {
  const request of = *(const request *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, of.group)) continue;
    const pt_xyz velocity = pt_scaled(of.axes, atoms.velocity[i]),
                 momentum = pt_times(pt_mass_of(&atoms, i), velocity);
    if (of.first == 0)
      for (int k = 0; k < 3; k++) PT_ADD(k, pt_outer(momentum, velocity, k));
    else
      for (int k = 0; k < 3; k++) PT_ADD(k, pt_outer(momentum, velocity, 3 + k));
  });
}

static void sum_components(pt_md *md, pt_thermometer *meter, int first) {
  pt_sum_atoms(md, add_motion, &(request){meter->module.group, meter->axes, first}, 3,
               meter->twice_kinetic + first);
  for (int k = first; k < first + 3; k++) meter->twice_kinetic[k] *= md->units->kinetic;
}

pt_status pt_read_thermometer(pt_md *md, pt_thermometer *meter) {
  if (meter->read_at == md->changes) return PT_OK;
  if (!md->engine) PT_PASS(pt_need_masses(md));
  if (!md->engine || meter->recounts) count_freedoms(md, &meter->module);
  sum_components(md, meter, 0);
  const double twice = meter->twice_kinetic[0] + meter->twice_kinetic[1] + meter->twice_kinetic[2];
  meter->temperature = meter->freedoms > 0 ? twice / (meter->freedoms * md->units->boltzmann) : 0;
  meter->read_at = md->changes;
  return PT_OK;
}

static pt_status measure(pt_md *md, pt_module *module) {
  pt_thermometer *meter = (pt_thermometer *)module;
  PT_PASS(pt_read_thermometer(md, meter));
  sum_components(md, meter, 3);
  module->scalar.value = meter->temperature;
  pt_set_values(module, meter->twice_kinetic);
  return PT_OK;
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  pt_thermometer *meter = (pt_thermometer *)module;
  for (int k = 0; k < 3; k++)
    meter->axes.at[k] = pt_more(args) ? (double)pt_take_whole(args, "an axis's flag", 0, 1) : 1;
  meter->read_at = -1;
  meter->bound = -1;
  module->has_scalar = true;
  return pt_shape_values(md, module, PT_TENSOR, 0, true);
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  pt_thermometer *meter = (pt_thermometer *)module;
  (void)md;
  PT_CARRY(tape, meter->freedoms);
  PT_CARRY(tape, meter->temperature);
  PT_CARRY(tape, meter->twice_kinetic);
  PT_CARRY(tape, meter->read_at);
}

const pt_module_style PT_COMPUTE_TEMP = {"temp",
                                         "",
                                         sizeof(pt_thermometer),
                                         create,
                                         .at = {[PT_BEFORE_RUN] = count_freedoms},
                                         .measure = measure,
                                         .carry = carry,
                                         .is_thermometer = true};
const pt_module_style PT_COMPUTE_TEMP_PARTIAL = {"temp/partial",
                                                 "%X %Y %Z",
                                                 sizeof(pt_thermometer),
                                                 create,
                                                 .at = {[PT_BEFORE_RUN] = count_freedoms},
                                                 .measure = measure,
                                                 .carry = carry,
                                                 .is_thermometer = true};
