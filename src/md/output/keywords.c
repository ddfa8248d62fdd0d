#include "md/output/keywords.h"

#include "md/engine/engine.h"
#include "md/modules/thermometer.h"

enum {
  STEP,
  DT,
  TIME,
  ATOMS,
  VOLUME,
  LENGTH,
  TILT = LENGTH + 3,
  SPACING = TILT + 3,
  LOW = SPACING + 3,
  HIGH = LOW + 3,
  ELAPSED = HIGH + 3
};

static pt_status of_state(pt_md *md, int which, double *value) {
  const pt_edges edges = pt_edges_of(&md->box);
  const double *length = edges.length.at, *spacing = md->lattice.spacing.at, *lo = md->box.lo.at,
               *hi = md->box.hi.at;
  *value = (double[]){(double)md->step,
                      md->timestep,
                      pt_time_of(md),
                      (double)md->atoms,
                      pt_volume(&md->box),
                      length[0],
                      length[1],
                      length[2],
                      edges.xy,
                      edges.xz,
                      edges.yz,
                      spacing[0],
                      spacing[1],
                      spacing[2],
                      lo[0],
                      lo[1],
                      lo[2],
                      hi[0],
                      hi[1],
                      hi[2],
                      (double)(md->step - md->first_step)}[which];
  return PT_OK;
}

static pt_status of_density(pt_md *md, int unused, double *value) {
  (void)unused;
  PT_PASS(pt_need_masses(md));
  *value = md->units->density * pt_group_mass(md, 1) / pt_volume(&md->box);
  return PT_OK;
}

static pt_status of_temperature(pt_md *md, int as_energy, double *value) {
  pt_thermometer *meter = NULL;
  PT_PASS(pt_find_thermometer(md, md->thermo.thermometer.text, &meter));
  PT_PASS(pt_read_thermometer(md, meter));
  *value = meter->temperature * (as_energy ? 0.5 * meter->freedoms * md->units->boltzmann : 1);
  return PT_OK;
}

static pt_status of_pressure(pt_md *md, int index, double *value) {
  pt_quantity found;
  PT_PASS(pt_reference_value(md, &(pt_reference){'c', {"thermo_press"}, {index}}, &found));
  *value = found.value;
  return PT_OK;
}

static pt_status of_energy(pt_md *md, int with_kinetic, double *value) {
  pt_quantity potential;
  *value = 0;
  if (with_kinetic) PT_PASS(of_temperature(md, true, value));
  PT_PASS(pt_reference_value(md, &(pt_reference){'c', {"thermo_pe"}}, &potential));
  *value += potential.value;
  return PT_OK;
}

static pt_status of_enthalpy(pt_md *md, int unused, double *value) {
  double pressure = 0;
  (void)unused;
  PT_PASS(of_energy(md, true, value));
  PT_PASS(of_pressure(md, 0, &pressure));
  *value += pressure * pt_volume(&md->box) / md->units->pressure;
  return PT_OK;
}

static pt_status of_coupling(pt_md *md, int with_atoms, double *value) {
  *value = 0;
  if (with_atoms) PT_PASS(of_energy(md, true, value));
  for (int64_t k = 0; k < md->fixes.count; k++) {
    pt_module *fix = pt_module_at(&md->fixes, k);
    if (!fix->style->couples) continue;
    PT_PASS(pt_measure(md, fix));
    *value += fix->scalar.value;
  }
  return PT_OK;
}

/* The same on all ranks, since a script may branch on it. */
static pt_status of_clock(pt_md *md, int remaining, double *value) {
  *value = pt_largest(md->ctx, md->run_started > 0 ? pt_now() - md->run_started : 0);
  if (remaining)
    *value *= (double)(md->last_step - md->step) / fmax((double)(md->step - md->first_step), 1);
  return PT_OK;
}

enum { VDWL = 1, COULOMB = 2, BOND = 4, ANGLE = 8, TAIL = 16 };

static pt_status of_tally(pt_md *md, int parts, double *value) {
  PT_PASS(pt_need_tally(md, PT_TALLY_ENERGY));
  const pt_tally *tally = &md->tally;
  const double energies[] = {tally->vdwl, tally->coulomb, tally->bonded[PT_BOND],
                             tally->bonded[PT_ANGLE], tally->tail};
  *value = 0;
  for (size_t k = 0; k < PT_COUNT_OF(energies); k++)
    if (parts >> k & 1) *value += energies[k];
  return PT_OK;
}

static pt_status of_forces(pt_md *md, int largest, double *value) {
  *value =
      largest ? pt_largest_component(md, PT_FORCE) : sqrt(pt_column_dot(md, PT_FORCE, PT_FORCE));
  return PT_OK;
}

static const pt_keyword KEYWORDS[] = {{"step", "Step", of_state, STEP, .whole = true},
                                      {"dt", "Dt", of_state, DT},
                                      {"time", "Time", of_state, TIME},
                                      {"atoms", "Atoms", of_state, ATOMS, .whole = true},
                                      {"temp", "Temp", of_temperature},
                                      {"press", "Press", of_pressure},
                                      {"pe", "PotEng", of_energy, false, true},
                                      {"ke", "KinEng", of_temperature, true, true},
                                      {"etotal", "TotEng", of_energy, true, true},
                                      {"epair", "E_pair", of_tally, VDWL | COULOMB, true},
                                      {"emol", "E_mol", of_tally, BOND | ANGLE, true},
                                      {"evdwl", "E_vdwl", of_tally, VDWL, true},
                                      {"ecoul", "E_coul", of_tally, COULOMB, true},
                                      {"ebond", "E_bond", of_tally, BOND, true},
                                      {"eangle", "E_angle", of_tally, ANGLE, true},
                                      {"etail", "E_tail", of_tally, TAIL, true},
                                      {"edihed", "E_dihed", of_tally, 0, true},
                                      {"eimp", "E_impro", of_tally, 0, true},
                                      {"elong", "E_long", of_tally, 0, true},
                                      {"enthalpy", "Enthalpy", of_enthalpy, 0, true},
                                      {"ecouple", "Ecouple", of_coupling, false, true},
                                      {"econserve", "Econserve", of_coupling, true, true},
                                      {"elapsed", "Elapsed", of_state, ELAPSED, .whole = true},
                                      {"cpu", "CPU", of_clock},
                                      {"cpuremain", "CPULeft", of_clock, true},
                                      {"xlo", "Xlo", of_state, LOW},
                                      {"xhi", "Xhi", of_state, HIGH},
                                      {"ylo", "Ylo", of_state, LOW + 1},
                                      {"yhi", "Yhi", of_state, HIGH + 1},
                                      {"zlo", "Zlo", of_state, LOW + 2},
                                      {"zhi", "Zhi", of_state, HIGH + 2},
                                      {"vol", "Volume", of_state, VOLUME},
                                      {"density", "Density", of_density},
                                      {"lx", "Lx", of_state, LENGTH},
                                      {"ly", "Ly", of_state, LENGTH + 1},
                                      {"lz", "Lz", of_state, LENGTH + 2},
                                      {"xy", "Xy", of_state, TILT},
                                      {"xz", "Xz", of_state, TILT + 1},
                                      {"yz", "Yz", of_state, TILT + 2},
                                      {"xlat", "Xlat", of_state, SPACING},
                                      {"ylat", "Ylat", of_state, SPACING + 1},
                                      {"zlat", "Zlat", of_state, SPACING + 2},
                                      {"pxx", "Pxx", of_pressure, 1},
                                      {"pyy", "Pyy", of_pressure, 2},
                                      {"pzz", "Pzz", of_pressure, 3},
                                      {"pxy", "Pxy", of_pressure, 4},
                                      {"pxz", "Pxz", of_pressure, 5},
                                      {"pyz", "Pyz", of_pressure, 6},
                                      {"fmax", "Fmax", of_forces, true},
                                      {"fnorm", "Fnorm", of_forces}};

const pt_keyword *pt_keyword_at(size_t k) {
  return k < PT_COUNT_OF(KEYWORDS) ? &KEYWORDS[k] : NULL;
}

const pt_keyword *pt_find_keyword(const char *name) {
  for (size_t k = 0; k < PT_COUNT_OF(KEYWORDS); k++)
    if (pt_same(name, KEYWORDS[k].name)) return &KEYWORDS[k];
  return NULL;
}

pt_status pt_keyword_value(pt_md *md, const pt_keyword *keyword, double *value) {
  if (!md->has_box)
    return PT_FAIL(PT_ERR_INPUT, "there is no box yet; use '%s' after create_box or read_data",
                   keyword->name);
  PT_PASS(keyword->value(md, keyword->which, value));
  *value = pt_thermo_shown(md, (pt_quantity){*value, keyword->extensive});
  return PT_OK;
}
