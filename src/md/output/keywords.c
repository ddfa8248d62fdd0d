#include "md/output/keywords.h"

#include "md/engine/engine.h"
#include "md/modules/thermometer.h"

enum { STEP, DT, TIME, ATOMS, VOLUME, LENGTH, TILT = LENGTH + 3, SPACING = TILT + 3 };

static pt_status of_state(pt_md *md, int which, double *value) {
  const pt_edges edges = pt_edges_of(&md->box);
  const double *length = edges.length.at, *spacing = md->lattice.spacing.at;
  *value = (double[]){
      (double)md->step, md->timestep, pt_time_of(md), (double)md->atoms, pt_volume(&md->box),
      length[0],        length[1],    length[2],      edges.xy,          edges.xz,
      edges.yz,         spacing[0],   spacing[1],     spacing[2]}[which];
  return PT_OK;
}

static void add_masses(pt_view atoms, const void *unused) {
  (void)unused;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, PT_ADD(0, pt_mass_of(&atoms, i)););
}

static pt_status of_density(pt_md *md, int unused, double *value) {
  (void)unused;
  PT_PASS(pt_need_masses(md));
  pt_sum_atoms(md, add_masses, NULL, 1, value);
  *value = md->units->density * *value / pt_volume(&md->box);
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
