/* fix npt; nvt, which has no barostat; and nph, whose thermostat has no links. */
#include "md/fixes/barostat.h"
#include "md/fixes/verlet.h"
#include "md/model/reshape.h"

typedef struct {
  pt_module module;
  double start, stop, damping;
  pt_thermometer *meter; /* during a run */
  double heat, freedoms; /* the target's kT, and the thermometer's */
  double temperature;    /* as last read, and scaled since */
  pt_chain chain;
  pt_barostat barostat;
} thermostat;

static pt_status take_temperature(thermostat *self, pt_args *args) {
  if (!pt_seek(args, "temp"))
    return PT_FAIL(PT_ERR_INPUT, "fix %s lacks its temperature; add 'temp START STOP DAMP'",
                   self->module.style->name);
  self->start = pt_take_positive(args, "a temperature");
  self->stop = pt_take_positive(args, "a temperature");
  self->damping = pt_take_positive(args, "a damping time");
  self->chain.links = (int)pt_whole_or(args, "tchain", 1, PT_MOST_LINKS, 3);
  self->chain.drag = pt_at_least_or(args, "drag", 0, 0) / self->damping;
  return args->status;
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  thermostat *self = (thermostat *)module;
  const bool holds_pressure = module->style->changes_box;
  if (holds_pressure) PT_PASS(pt_barostat_create(md, module, args, &self->barostat));
  if (!pt_same(module->style->name, "nph")) PT_PASS(take_temperature(self, args));
  module->has_scalar = module->scalar.extensive = true;
  PT_PASS(pt_add_helper(md, module, "temp", holds_pressure ? 1 : module->group, "temp", NULL,
                        &module->thermometer));
  return holds_pressure ? pt_add_helper(md, module, "press", 1, "pressure",
                                        module->thermometer.text, &(pt_name){""})
                        : PT_OK;
}

static void aim(const pt_md *md, thermostat *self) {
  if (self->chain.links) self->heat = md->units->boltzmann * pt_ramp(md, self->start, self->stop);
  pt_chain_weigh(&self->chain, self->heat, self->freedoms, self->damping);
  pt_load_aim(md, &self->barostat.load);
}

static pt_status read_temperature(pt_md *md, thermostat *self) {
  PT_PASS(pt_read_thermometer(md, self->meter));
  self->temperature = self->meter->temperature;
  self->freedoms = self->meter->freedoms;
  return PT_OK;
}

static pt_status begin(pt_md *md, pt_module *module) {
  thermostat *self = (thermostat *)module;
  PT_PASS(pt_find_thermometer(md, module->thermometer.text, &self->meter));
  PT_PASS(read_temperature(md, self));
  if (!self->chain.links && self->heat == 0) {
    if (self->temperature < 1e-6)
      return PT_FAIL(
          PT_ERR_INPUT,
          "fix nph takes its inertia from the temperature, which is 0; give the atoms velocities");
    self->heat = md->units->boltzmann * self->temperature;
  }
  aim(md, self);
  pt_chain_start(&self->chain, self->heat);
  if (module->box_parts) pt_barostat_start(md, &self->barostat, self->heat);
  return PT_OK;
}

static void advance_chain(pt_md *md, thermostat *self) {
  if (!self->chain.links) return;
  const double factor =
      pt_chain_advance(&self->chain, self->freedoms * md->units->boltzmann * self->temperature,
                       self->freedoms * self->heat, self->heat, md->timestep);
  self->temperature *= factor * factor;
  pt_scale_velocities(md, self->module.group,
                      pt_thermal_factors(self->meter, (pt_xyz){{factor, factor, factor}}));
}

static pt_status first_half(pt_md *md, pt_module *module) {
  thermostat *self = (thermostat *)module;
  pt_barostat *barostat = &self->barostat;
  if (module->box_parts) pt_barostat_advance_chain(md, barostat, self->heat);
  aim(md, self);
  advance_chain(md, self);
  if (!module->box_parts) {
    pt_kick_and_drift(md, module->group);
    return PT_OK;
  }
  PT_PASS(pt_barostat_push(md, barostat, self->meter, self->temperature));
  pt_barostat_drag(md, barostat, self->meter, module->group);
  pt_kick(md, module->group);
  PT_PASS(pt_barostat_stretch(md, barostat));
  pt_drift(md, module->group);
  return pt_barostat_stretch(md, barostat);
}

static pt_status second_half(pt_md *md, pt_module *module) {
  thermostat *self = (thermostat *)module;
  pt_barostat *barostat = &self->barostat;
  pt_kick(md, module->group);
  if (module->box_parts) pt_barostat_drag(md, barostat, self->meter, module->group);
  PT_PASS(read_temperature(md, self));
  if (module->box_parts) PT_PASS(pt_barostat_push(md, barostat, self->meter, self->temperature));
  advance_chain(md, self);
  if (module->box_parts) pt_barostat_advance_chain(md, barostat, self->heat);
  return PT_OK;
}

/* With the atoms' own, this energy is conserved. */
static pt_status measure(pt_md *md, pt_module *module) {
  const thermostat *self = (const thermostat *)module;
  module->scalar.value = pt_chain_energy(&self->chain, self->freedoms * self->heat, self->heat) +
                         pt_barostat_energy(md, &self->barostat, self->heat);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  thermostat *self = (thermostat *)module;
  if (tape->is_read) pt_find_thermometer(md, module->thermometer.text, &self->meter);
  PT_CARRY(tape, self->heat);
  PT_CARRY(tape, self->freedoms);
  PT_CARRY(tape, self->temperature);
  pt_chain_carry(&self->chain, tape);
  pt_barostat_carry(md, &self->barostat, tape);
}

/* Later than at half an edge, so that the box does not flip back and forth. */
static pt_status before_rebuild(pt_md *md, pt_module *module) {
  if (module->box_parts) pt_flip_box(md, 0.6, true);
  return PT_OK;
}

#define THERMOSTAT "temp #START #STOP #DAMP | "
#define BAROSTAT PT_LOAD_USAGE("#START #STOP #DAMP") " | "
#define STYLE(name, keywords, has_barostat)                                                        \
  {(name),                                                                                         \
   "{ " keywords "drag #D | tchain|pchain %N | mtk ?yes/no }",                                     \
   sizeof(thermostat),                                                                             \
   create,                                                                                         \
   .at = {[PT_RUN_BEGINS] = begin,                                                                 \
          [PT_FIRST_HALF] = first_half,                                                            \
          [PT_BEFORE_REBUILD] = before_rebuild,                                                    \
          [PT_SECOND_HALF] = second_half},                                                         \
   .measure = measure,                                                                             \
   .carry = carry,                                                                                 \
   .changes_box = (has_barostat),                                                                  \
   .needs_virial = (has_barostat),                                                                 \
   .is_thermostat = true,                                                                          \
   .couples = true,                                                                                \
   .is_inherited = true}

const pt_module_style PT_FIX_NVT = STYLE("nvt", THERMOSTAT, false);
const pt_module_style PT_FIX_NPT = STYLE("npt", THERMOSTAT BAROSTAT, true);
const pt_module_style PT_FIX_NPH = STYLE("nph", BAROSTAT, true);
