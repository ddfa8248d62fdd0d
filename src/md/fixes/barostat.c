#include "md/fixes/barostat.h"

#include "md/model/reshape.h"

enum { XX, YY, ZZ, XY, XZ, YZ };

static double quickest(const pt_load *load) {
  double damping = INFINITY;
  for (int k = 0; k < PT_TENSOR; k++)
    if (load->holds[k]) damping = fmin(damping, load->dampings[k]);
  return damping;
}

pt_status pt_barostat_create(const pt_md *md, pt_module *fix, pt_args *args,
                             pt_barostat *barostat) {
  PT_PASS(pt_take_load(md, args, true, fix, &barostat->load));
  barostat->is_exact = pt_switch_or(args, "mtk", true);
  barostat->chain.links = (int)pt_whole_or(args, "pchain", 0, PT_MOST_LINKS, 3);
  barostat->chain.drag = pt_at_least_or(args, "drag", 0, 0) / quickest(&barostat->load);
  return args->status;
}

void pt_barostat_start(const pt_md *md, pt_barostat *barostat, double heat) {
  pt_load *load = &barostat->load;
  if (load->reference.dimension == 0) load->reference = md->box;
  for (int k = 0; k < PT_TENSOR; k++) {
    barostat->masses[k] = (double)(md->atoms + 1) * heat * load->dampings[k] * load->dampings[k];
    if (!load->holds[k]) barostat->rates[k] = 0; /* which it may have inherited */
  }
  pt_load_aim(md, load);
  pt_chain_weigh(&barostat->chain, heat, 1, quickest(load));
  pt_chain_start(&barostat->chain, heat);
}

static double twice_kinetic(const pt_barostat *barostat) {
  double sum = 0;
  for (int k = 0; k < PT_TENSOR; k++)
    sum += barostat->masses[k] * barostat->rates[k] * barostat->rates[k];
  return sum;
}

static int freedoms_of(const pt_load *load) {
  return load->axes + load->holds[XY] + load->holds[XZ] + load->holds[YZ];
}

void pt_barostat_advance_chain(const pt_md *md, pt_barostat *barostat, double heat) {
  const pt_load *load = &barostat->load;
  const double target = pt_load_is_isotropic(md, load) ? heat : freedoms_of(load) * heat;
  const double factor =
      pt_chain_advance(&barostat->chain, twice_kinetic(barostat), target, heat, md->timestep);
  for (int k = 0; k < PT_TENSOR; k++) barostat->rates[k] *= factor;
}

/* The weight of the terms of order 1/N. */
static double correction(const pt_md *md, const pt_barostat *barostat) {
  return barostat->is_exact / fmax(barostat->load.axes * (double)md->atoms, 1);
}

pt_status pt_barostat_push(pt_md *md, pt_barostat *barostat, pt_thermometer *meter,
                           double temperature) {
  const pt_load *load = &barostat->load;
  double excess[PT_TENSOR], motion = 0;
  PT_PASS(pt_load_excess(md, load, meter, excess));
  for (int k = 0; k < 3; k++)
    if (load->holds[k]) motion += meter->twice_kinetic[k];
  /* The thermostat's own temperature is not the measured one where it scales only some atoms. */
  if (pt_load_is_isotropic(md, load)) motion = meter->freedoms * md->units->boltzmann * temperature;
  for (int k = 0; k < PT_TENSOR; k++) {
    if (!load->holds[k]) continue;
    const double push = excess[k] + (k < 3 ? motion * correction(md, barostat) : 0);
    barostat->rates[k] += md->timestep / 2 * push / barostat->masses[k];
    barostat->rates[k] *= 1 - md->timestep * barostat->chain.drag;
  }
  return PT_OK;
}

typedef struct {
  uint32_t group;
  pt_xyz axes;
  pt_edges shear;
} skew;

static void skew_velocities(pt_view atoms, const void *argument) {
  const skew by = *(const skew *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, by.group))
      atoms.velocity[i] =
          pt_plus(atoms.velocity[i], pt_along(&by.shear, pt_scaled(by.axes, atoms.velocity[i])));
  });
}

void pt_barostat_drag(pt_md *md, const pt_barostat *barostat, const pt_thermometer *meter,
                      uint32_t group) {
  const double *rates = barostat->rates, time = -md->timestep / 2;
  const double shared = (rates[XX] + rates[YY] + rates[ZZ]) * correction(md, barostat);
  const bool shears = pt_load_shears(&barostat->load);
  pt_xyz factors;
  for (int k = 0; k < 3; k++) factors.at[k] = exp((shears ? time / 2 : time) * (rates[k] + shared));
  pt_scale_velocities(md, group, pt_thermal_factors(meter, factors));
  if (!shears) return;
  pt_update_atoms(
      md, skew_velocities,
      &(skew){group,
              meter->axes,
              {.xy = time * rates[XY], .xz = time * rates[XZ], .yz = time * rates[YZ]}});
  pt_scale_velocities(md, group, pt_thermal_factors(meter, factors));
}

/* A tilt grows with its own axis, and by `gain` in unit time. */
static void advance_tilt(const pt_barostat *barostat, int k, double gain, double time,
                         pt_box *box) {
  const double factor = exp(time / 2 * barostat->rates[pt_first_axis(k)]);
  double *tilt = pt_tilt_of(box, k);
  if (barostat->load.holds[k]) *tilt = (*tilt * factor + time * gain) * factor;
}

static void advance_tilts(const pt_barostat *barostat, pt_xyz lengths, double time, pt_box *box) {
  const double *rates = barostat->rates, *length = lengths.at;
  advance_tilt(barostat, XZ, rates[XY] * box->yz + rates[XZ] * length[2], time / 2, box);
  advance_tilt(barostat, YZ, rates[YZ] * length[2], time, box);
  advance_tilt(barostat, XY, rates[XY] * length[1], time, box);
  advance_tilt(barostat, XZ, rates[XY] * box->yz + rates[XZ] * length[2], time / 2, box);
}

pt_status pt_barostat_stretch(pt_md *md, const pt_barostat *barostat) {
  pt_box box = md->box;
  const pt_xyz lengths = pt_minus(box.hi, box.lo);
  for (int k = 0; k < PT_TENSOR; k++)
    if (!(fabs(md->timestep / 2 * barostat->rates[k]) < M_LN2))
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "the box has blown up or collapsed at step %" PRId64 "; relax the start, or "
                     "lengthen the barostat's damping time",
                     md->step);
  advance_tilts(barostat, lengths, md->timestep / 4, &box);
  for (int k = 0; k < 3; k++)
    pt_load_stretch(&barostat->load, k, exp(md->timestep / 2 * barostat->rates[k]), &box);
  advance_tilts(barostat, lengths, md->timestep / 4, &box);
  pt_carry_into(md, &box, 1);
  return PT_OK;
}

double pt_barostat_energy(const pt_md *md, const pt_barostat *barostat, double heat) {
  return 0.5 * twice_kinetic(barostat) + pt_load_energy(md, &barostat->load) +
         pt_chain_energy(&barostat->chain, freedoms_of(&barostat->load) * heat, heat);
}

void pt_barostat_carry(const pt_md *md, pt_barostat *barostat, pt_tape *tape) {
  PT_CARRY(tape, barostat->masses);
  PT_CARRY(tape, barostat->rates);
  pt_chain_carry(&barostat->chain, tape);
  pt_load_carry(md, &barostat->load, tape);
}
