/* The command displace_atoms. */
#include "md/commands/command.h"
#include "md/model/stream.h"
#include "md/script/formula.h"

/* As in lmp, the formula for y sees the new x. */
static pt_status move(pt_md *md, pt_args *args, uint32_t group, pt_xyz units) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_list list = {0};
  pt_status status = PT_OK;
  for (int k = 0; k < 3 && status == PT_OK; k++) {
    status = pt_list_formula(md, pt_take_text(args, "a distance"), group, &list);
    for (int64_t i = 0; i < atoms.count && status == PT_OK; i++)
      if (pt_in_group(&atoms, i, group))
        atoms.position[i].at[k] += units.at[k] * ((const double *)list.items)[i];
    md->changes++;
  }
  pt_list_free(&list);
  return status;
}

static void ramp(const pt_view *atoms, pt_args *args, uint32_t group, pt_xyz units) {
  const pt_ramp_in_space slope = pt_take_ramp(args, units);
  for (int64_t i = 0; i < atoms->count && args->status == PT_OK; i++)
    if (pt_in_group(atoms, i, group))
      atoms->position[i].at[slope.component] += pt_ramp_at(&slope, atoms->position[i]);
}

static void shake(const pt_view *atoms, pt_args *args, uint32_t group, pt_xyz units) {
  const pt_xyz widths = pt_times(2, pt_scaled(units, pt_take_xyz(args)));
  const int32_t seed = (int32_t)pt_take_whole(args, "a seed", 1, INT32_MAX - 1);
  for (int64_t i = 0; i < atoms->count && args->status == PT_OK; i++) {
    if (!pt_in_group(atoms, i, group)) continue;
    pt_stream_of_numbers stream = pt_stream_at(seed, atoms->position[i]);
    atoms->position[i] =
        pt_plus(atoms->position[i], pt_scaled(widths, pt_draw_xyz(&stream, false)));
  }
}

static void rotate(const pt_md *md, const pt_view *atoms, pt_args *args, uint32_t group,
                   pt_xyz units) {
  const pt_xyz point = pt_scaled(units, pt_take_xyz(args)), given = pt_take_xyz(args);
  const double angle = M_PI * pt_take_number(args, "an angle") / 180,
               length = sqrt(pt_dot(given, given));
  if (length == 0 || (md->box.dimension == 2 && (given.at[0] != 0 || given.at[1] != 0)))
    PT_REJECT(args, "that is no axis to turn about; give a direction, which is z in a plane");
  const pt_xyz axis = pt_times(1 / length, given);
  for (int64_t i = 0; i < atoms->count && args->status == PT_OK; i++) {
    if (!pt_in_group(atoms, i, group)) continue;
    const pt_xyz arm = pt_minus(pt_unwrapped(&md->box, atoms->position[i], atoms->image[i]), point);
    const pt_xyz along = pt_times(pt_dot(arm, axis), axis), across = pt_minus(arm, along);
    const pt_xyz turned =
        pt_plus(pt_times(cos(angle), across), pt_times(sin(angle), pt_cross(axis, across)));
    atoms->position[i] = pt_plus(pt_plus(point, along), turned);
    atoms->image[i] = (pt_image){0};
  }
}

static pt_status run_displace_atoms(pt_md *md, pt_args *args) {
  const pt_view atoms = pt_view_of(&md->store);
  const pt_xyz units = pt_length_units(md, args);
  const uint32_t group = pt_take_group(md, args);
  if (pt_take_if(args, "move")) PT_PASS(move(md, args, group, units));
  else if (pt_take_if(args, "ramp")) ramp(&atoms, args, group, units);
  else if (pt_take_if(args, "random")) shake(&atoms, args, group, units);
  else if (pt_take_if(args, "rotate")) rotate(md, &atoms, args, group, units);
  PT_PASS(args->status);
  pt_fit_box(md);
  return PT_OK;
}

const pt_command PT_DISPLACEMENT_COMMANDS[] = {
    {"displace_atoms",
     "$GROUP ( move ~DX ~DY ~DZ | ramp x|y|z #DLO #DHI x|y|z #LO #HI | random #DX #DY #DZ %SEED | "
     "rotate #X #Y #Z #RX #RY #RZ #DEGREES ) [ units lattice|box ]",
     PT_AFTER_BOX, run_displace_atoms, .only_moves_atoms = true},
    {0}};
