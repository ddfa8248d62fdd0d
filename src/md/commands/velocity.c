#include "md/commands/command.h"
#include "md/model/spread.h"
#include "md/model/stream.h"
#include "md/modules/thermometer.h"
#include "md/output/reference.h"
#include "md/script/formula.h"

static pt_status scale_to(pt_md *md, pt_args *args, uint32_t group, double temperature) {
  pt_thermometer own = pt_thermometer_for(group), *meter = &own;
  if (pt_seek(args, "temp")) PT_PASS(pt_find_thermometer(md, pt_take_name(args).text, &meter));
  md->changes++;
  PT_PASS(pt_read_thermometer(md, meter));
  if (meter->temperature == 0 && temperature == 0) return PT_OK;
  if (meter->temperature == 0)
    return PT_FAIL(
        PT_ERR_INPUT,
        "the temperature is 0, so it cannot be scaled; the group needs two moving atoms");
  const double factor = sqrt(temperature / meter->temperature);
  pt_scale_velocities(md, group, (pt_xyz){{factor, factor, factor}});
  return PT_OK;
}

/* Under `loop all` every rank walks the one stream, and keeps its own atoms' numbers. */
static void draw(pt_md *md, pt_args *args, uint32_t group, int32_t seed) {
  const pt_view atoms = pt_view_of(&md->store);
  const bool gaussian = pt_option_is(args, "dist", "gaussian"),
             by_place = pt_option_is(args, "loop", "geom");
  pt_stream_of_numbers stream = {seed};
  for (int64_t i = 0, id = 1; i < atoms.count; i++, id++) {
    if (by_place) stream = pt_stream_at(seed, atoms.position[i]);
    for (; !by_place && id < atoms.identity[i].id; id++) pt_draw_xyz(&stream, gaussian);
    pt_xyz velocity = pt_times(1 / sqrt(pt_mass_of(&atoms, i)), pt_draw_xyz(&stream, gaussian));
    if (md->box.dimension == 2) velocity.at[2] = 0;
    if (pt_in_group(&atoms, i, group)) atoms.velocity[i] = velocity;
  }
}

static pt_status create_anew(pt_md *md, pt_args *args, uint32_t group, double temperature,
                             int32_t seed) {
  draw(md, args, group, seed);
  if (pt_switch_or(args, "mom", true)) pt_stop_drift(md, group, (pt_xyz){{1, 1, 1}});
  if (pt_switch_or(args, "rot", false)) pt_stop_rotation(md, group);
  return scale_to(md, args, group, temperature);
}

static pt_status create(pt_md *md, pt_args *args, uint32_t group) {
  const double temperature = pt_take_at_least(args, "a temperature", 0);
  const int32_t seed = (int32_t)pt_take_whole(args, "a seed", 1, INT32_MAX - 1);
  PT_PASS(args->status);
  PT_PASS(pt_need_masses(md));
  if (!pt_option_is(args, "loop", "geom")) {
    int64_t spans[PT_SPANS];
    pt_find_spans(md, spans);
    if (spans[PT_ID_SPAN] != md->atoms)
      return PT_FAIL(PT_ERR_INPUT, "the atoms' ids have gaps; add 'loop geom'");
    PT_PASS(pt_atoms_go_home(md->ctx, &md->store.atoms));
  }
  if (!pt_switch_or(args, "sum", false)) return create_anew(md, args, group, temperature, seed);
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz *old = NULL;
  pt_status status = pt_agree(md->ctx, PT_NEW(old, atoms.count));
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++) old[i] = atoms.velocity[i];
  if (status == PT_OK) status = create_anew(md, args, group, temperature, seed);
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++)
    if (pt_in_group(&atoms, i, group)) atoms.velocity[i] = pt_plus(atoms.velocity[i], old[i]);
  pt_free(old);
  return status;
}

/* Formulas see the old velocities, so all three are found before any is set. As in lmp, only
 * numbers are in lattice units, and variables are not. */
static pt_status set(pt_md *md, pt_args *args, uint32_t group) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz units = pt_length_units(md, args);
  const bool adds = pt_switch_or(args, "sum", false);
  pt_list lists[3] = {{0}};
  pt_status status = PT_OK;
  for (int k = 0; k < 3 && status == PT_OK; k++) {
    if (pt_is_reference(pt_peek(args))) units.at[k] = 1;
    if (!pt_take_if(args, "NULL"))
      status = pt_list_formula(md, pt_take_text(args, "a velocity"), group, &lists[k]);
  }
  for (int k = 2; k >= 0; k--) {
    const double *values = lists[k].items;
    for (int64_t i = 0; i < lists[k].count && status == PT_OK; i++) {
      if (isnan(values[i])) continue;
      double *velocity = &atoms.velocity[i].at[k];
      if (k >= md->box.dimension && values[i] != 0)
        status = PT_FAIL(PT_ERR_INPUT, "there is no velocity along z in two dimensions; give 0");
      else *velocity = adds ? *velocity + units.at[k] * values[i] : units.at[k] * values[i];
    }
    pt_list_free(&lists[k]);
  }
  return status;
}

static pt_status zero(pt_md *md, pt_args *args, uint32_t group) {
  PT_PASS(pt_need_masses(md));
  if (pt_take_if(args, "linear")) pt_stop_drift(md, group, (pt_xyz){{1, 1, 1}});
  else pt_stop_rotation(md, group);
  return PT_OK;
}

pt_ramp_in_space pt_take_ramp(pt_args *args, pt_xyz units) {
  pt_ramp_in_space ramp = {*strpbrk(pt_take_text(args, "a component"), "xyz") - 'x'};
  ramp.first = units.at[ramp.component] * pt_take_number(args, "a number");
  ramp.last = units.at[ramp.component] * pt_take_number(args, "a number");
  ramp.axis = *pt_take_text(args, "an axis") - 'x';
  ramp.lo = units.at[ramp.axis] * pt_take_number(args, "a coordinate");
  ramp.hi = units.at[ramp.axis] * pt_take_number(args, "a coordinate");
  if (ramp.lo == ramp.hi)
    PT_REJECT(args, "a ramp cannot begin where it ends; give two coordinates");
  return ramp;
}

static pt_status ramp(pt_md *md, pt_args *args, uint32_t group) {
  const pt_view atoms = pt_view_of(&md->store);
  const bool adds = pt_switch_or(args, "sum", false);
  const pt_ramp_in_space slope = pt_take_ramp(args, pt_length_units(md, args));
  if (slope.component >= md->box.dimension)
    PT_REJECT(args, "there is no vz in two dimensions; give vx or vy");
  for (int64_t i = 0; i < atoms.count && args->status == PT_OK; i++) {
    double *velocity = &atoms.velocity[i].at[slope.component];
    if (pt_in_group(&atoms, i, group))
      *velocity = (adds ? *velocity : 0) + pt_ramp_at(&slope, atoms.position[i]);
  }
  return args->status;
}

static pt_status run_velocity(pt_md *md, pt_args *args) {
  const uint32_t group = pt_take_group(md, args);
  PT_PASS(args->status);
  if (pt_take_if(args, "create")) return create(md, args, group);
  if (pt_take_if(args, "set")) return set(md, args, group);
  if (pt_take_if(args, "zero")) return zero(md, args, group);
  if (pt_take_if(args, "ramp")) return ramp(md, args, group);
  args->next++;
  const double temperature = pt_take_at_least(args, "a temperature", 0);
  return args->status == PT_OK ? scale_to(md, args, group, temperature) : args->status;
}

const pt_command PT_VELOCITY_COMMANDS[] = {
    {"velocity",
     "$GROUP ( create #T %SEED | set ~VX|NULL ~VY|NULL ~VZ|NULL | scale #T | zero linear|angular | "
     "ramp vx|vy|vz #VLO "
     "#VHI x|y|z #LO #HI )"
     " { dist uniform|gaussian | mom|rot|sum ?yes/no | temp $ID | loop all|geom | units "
     "lattice|box }",
     PT_AFTER_BOX, run_velocity, .only_moves_atoms = true},
    {0}};
