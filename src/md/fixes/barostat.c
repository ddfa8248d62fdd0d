#include "md/fixes/barostat.h"

#include "md/computes/totals.h"

pt_status pt_barostat_create(const pt_md *md, pt_barostat *barostat, pt_args *args) {
  for (int word = args->next; word < args->count; word += 4) {
    const char *keyword = args->words[word];
    if (pt_same(keyword, "temp")) continue;
    args->next = word + 1;
    const double start = pt_take_number(args, "a pressure"),
                 stop = pt_take_number(args, "a pressure");
    const double damping = pt_take_positive(args, "a damping time");
    barostat->by_axis |= !keyword[1];
    if (keyword[1]) barostat->coupled = pt_same(keyword, "iso");
    else if (barostat->coupled)
      PT_REJECT(args, "'%s' cannot follow iso; give aniso, or each axis", keyword);
    for (int k = 0; k < 3; k++) {
      if (keyword[1] ? k >= md->box.dimension : *keyword != 'x' + k) continue;
      if (!pt_is_periodic(&md->box, k) || k >= md->box.dimension)
        PT_REJECT(args,
                  "the box is not periodic along %c, or has no such axis; leave that out of npt",
                  'x' + k);
      barostat->axes += !barostat->holds[k];
      barostat->holds[k] = true;
      barostat->starts.at[k] = start, barostat->stops.at[k] = stop,
      barostat->dampings.at[k] = damping;
    }
  }
  barostat->centre = pt_times(0.5, pt_plus(md->box.lo, md->box.hi));
  return args->status;
}

void pt_barostat_aim(const pt_md *md, pt_barostat *barostat) {
  double *targets = barostat->targets.at;
  for (int k = 0; k < 3; k++)
    targets[k] = pt_ramp(md, barostat->starts.at[k], barostat->stops.at[k]);
  barostat->mean_target = (targets[0] + targets[1] + targets[2]) / barostat->axes;
}

void pt_barostat_start(const pt_md *md, pt_barostat *barostat, double heat) {
  double quickest = INFINITY;
  if (barostat->reference.dimension == 0) barostat->reference = md->box;
  for (int k = 0; k < 3; k++) {
    const double damping = barostat->dampings.at[k];
    barostat->masses.at[k] = (double)(md->atoms + 1) * heat * damping * damping;
    if (barostat->holds[k]) quickest = fmin(quickest, damping);
  }
  pt_barostat_aim(md, barostat);
  pt_chain_weigh(&barostat->chain, heat, 1, quickest);
  pt_chain_start(&barostat->chain, heat);
}

static double twice_kinetic(const pt_barostat *barostat) {
  return pt_dot(pt_scaled(barostat->masses, barostat->rates), barostat->rates);
}

void pt_barostat_advance_chain(const pt_md *md, pt_barostat *barostat, double heat) {
  const double target = barostat->coupled ? heat : barostat->axes * heat;
  const double factor =
      pt_chain_advance(&barostat->chain, twice_kinetic(barostat), target, heat, md->timestep);
  barostat->rates = pt_times(factor, barostat->rates);
}

/* What targets that differ by axis add to pressure times volume, along each axis. As in lmp, an
 * axis that is not held counts with the target 0. */
static pt_xyz uneven_work(const pt_md *md, const pt_barostat *barostat) {
  const pt_edges edges = pt_edges_of(&md->box), then = pt_edges_of(&barostat->reference),
                 inverse = pt_inverse(&then);
  pt_xyz work = {{0, 0, 0}};
  for (int k = 0; k < 3; k++) {
    const pt_xyz stretched =
        pt_along(&edges, pt_along(&inverse, (pt_xyz){{k == 0, k == 1, k == 2}}));
    const double excess = barostat->by_axis ? barostat->targets.at[k] - barostat->mean_target : 0;
    work = pt_plus(
        work, pt_times(pt_volume(&barostat->reference) * excess, pt_scaled(stretched, stretched)));
  }
  return work;
}

pt_status pt_barostat_push(pt_md *md, pt_barostat *barostat, pt_thermometer *meter,
                           double temperature) {
  pt_xyz pressures;
  double mean = 0, motion = 0;
  PT_PASS(pt_axial_pressures(md, meter, &pressures, &mean));
  for (int k = 0; k < 3; k++)
    if (barostat->holds[k]) motion += meter->twice_kinetic[k];
  /* The thermostat's own temperature is not the measured one where it scales only some atoms. */
  if (barostat->coupled) motion = meter->freedoms * md->units->boltzmann * temperature;
  const pt_xyz uneven = uneven_work(md, barostat);
  for (int k = 0; k < 3; k++) {
    if (!barostat->holds[k]) continue;
    const double excess = (barostat->coupled ? mean : pressures.at[k]) - barostat->mean_target;
    const double push = (excess * pt_volume(&md->box) - uneven.at[k]) / md->units->pressure +
                        motion / (barostat->axes * (double)pt_max(md->atoms, 1));
    barostat->rates.at[k] += md->timestep / 2 * push / barostat->masses.at[k];
  }
  return PT_OK;
}

void pt_barostat_drag(pt_md *md, const pt_barostat *barostat, const pt_thermometer *meter,
                      uint32_t group) {
  const double *rates = barostat->rates.at;
  const double shared =
      (rates[0] + rates[1] + rates[2]) / (barostat->axes * (double)pt_max(md->atoms, 1));
  pt_xyz factors;
  for (int k = 0; k < 3; k++) factors.at[k] = exp(-md->timestep / 2 * (rates[k] + shared));
  pt_scale_velocities(md, group, pt_thermal_factors(meter, factors));
}

static void carry(pt_view atoms, const void *argument) {
  const pt_box_map map = *(const pt_box_map *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, atoms.position[i] = pt_mapped(&map, atoms.position[i]););
}

pt_status pt_barostat_stretch(pt_md *md, const pt_barostat *barostat) {
  pt_box box = md->box;
  for (int k = 0; k < 3; k++) {
    const double factor = exp(md->timestep / 2 * barostat->rates.at[k]),
                 centre = barostat->centre.at[k];
    if (!barostat->holds[k]) continue;
    if (!(factor > 0.5 && factor < 2))
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "the box has blown up or collapsed at step %" PRId64 "; relax the start, or "
                     "lengthen the barostat's damping time",
                     md->step);
    box.lo.at[k] = (box.lo.at[k] - centre) * factor + centre;
    box.hi.at[k] = (box.hi.at[k] - centre) * factor + centre;
    if (k == 1) box.xy *= factor;
    if (k == 2) box.xz *= factor, box.yz *= factor;
  }
  const pt_box_map map = pt_map_between(&md->box, &box);
  md->box = box;
  pt_update_atoms(md, carry, &map);
  return PT_OK;
}

double pt_barostat_energy(const pt_md *md, const pt_barostat *barostat, double heat) {
  if (barostat->reference.dimension == 0) return 0;
  const pt_xyz uneven = uneven_work(md, barostat);
  const double work =
      barostat->mean_target * (pt_volume(&md->box) - pt_volume(&barostat->reference)) +
      0.5 * (uneven.at[0] + uneven.at[1] + uneven.at[2]);
  return 0.5 * twice_kinetic(barostat) + work / md->units->pressure +
         pt_chain_energy(&barostat->chain, barostat->axes * heat, heat);
}

void pt_barostat_carry(const pt_md *md, pt_barostat *barostat, pt_tape *tape) {
  PT_CARRY(tape, barostat->targets);
  PT_CARRY(tape, barostat->masses);
  PT_CARRY(tape, barostat->rates);
  PT_CARRY(tape, barostat->mean_target);
  PT_CARRY(tape, barostat->chain);
  if (!pt_carried(tape, barostat->reference.dimension)) return;
  if (tape->is_read) barostat->reference = md->box;
  pt_carry_box(tape, &barostat->reference);
}
