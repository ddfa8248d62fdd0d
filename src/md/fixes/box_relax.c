#include "md/fixes/box_relax.h"

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  pt_relaxer *self = (pt_relaxer *)module;
  PT_PASS(pt_take_load(md, args, false, module, &self->load));
  self->most_strain = pt_seek(args, "vmax") ? pt_take_positive(args, "vmax") : 1e-4;
  module->has_scalar = true;
  PT_PASS(pt_add_helper(md, module, "temp", 1, "temp", NULL, &module->thermometer));
  return pt_add_helper(md, module, "press", 1, "pressure", module->thermometer.text,
                       &(pt_name){""});
}

static pt_status before_run(pt_md *md, pt_module *module) {
  pt_load *load = &((pt_relaxer *)module)->load;
  load->reference = md->box;
  pt_load_aim(md, load);
  return PT_OK;
}

static pt_status measure(pt_md *md, pt_module *module) {
  module->scalar.value =
      pt_thermo_shown(md, (pt_quantity){pt_load_energy(md, &((pt_relaxer *)module)->load), true});
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  pt_load_carry(md, &((pt_relaxer *)module)->load, tape);
}

const pt_module_style PT_FIX_BOX_RELAX = {"box/relax",
                                          "{ " PT_LOAD_USAGE("#PRESSURE") " | vmax #STRAIN }",
                                          sizeof(pt_relaxer),
                                          create,
                                          .at = {[PT_BEFORE_RUN] = before_run},
                                          .measure = measure,
                                          .carry = carry,
                                          .changes_box = true,
                                          .acts_in_minimize = true,
                                          .is_thermostat = true};

pt_relaxer *pt_find_relaxer(const pt_md *md) {
  for (int64_t k = 0; k < md->fixes.count; k++)
    if (pt_module_at(&md->fixes, k)->style == &PT_FIX_BOX_RELAX)
      return (pt_relaxer *)pt_module_at(&md->fixes, k);
  return NULL;
}

/* As in lmp, the velocities count in the pressure. The energy gets the term that has that slope. */
pt_status pt_relaxer_pull(pt_md *md, const pt_relaxer *relaxer, double *energy,
                          double pulls[PT_TENSOR]) {
  const pt_load *load = &relaxer->load;
  pt_box now = md->box, then = load->reference;
  const pt_xyz lengths = pt_minus(now.hi, now.lo), before = pt_minus(then.hi, then.lo);
  pt_thermometer *meter = NULL;
  PT_PASS(pt_find_thermometer(md, relaxer->module.thermometer.text, &meter));
  PT_PASS(pt_load_excess(md, load, meter, pulls));
  *energy = pt_load_energy(md, load);
  for (int k = 0; k < PT_TENSOR; k++) {
    if (!load->holds[k]) continue;
    const int axis = pt_second_axis(k);
    *energy -= meter->twice_kinetic[k] *
               (k < 3 ? log(lengths.at[k] / before.at[k])
                      : (*pt_tilt_of(&now, k) - *pt_tilt_of(&then, k)) / before.at[axis]);
  }
  return PT_OK;
}

pt_box pt_strained(const pt_relaxer *relaxer, pt_box box, const double strains[PT_TENSOR]) {
  const pt_edges old = pt_edges_of(&box);
  const double *length = old.length.at;
  const double gains[] = {strains[0] * old.xy + strains[3] * length[1],
                          strains[0] * old.xz + strains[3] * old.yz + strains[4] * length[2],
                          strains[1] * old.yz + strains[5] * length[2]};
  for (int k = 0; k < 3; k++) {
    pt_load_stretch(&relaxer->load, k, 1 + strains[k], &box);
    if (relaxer->load.holds[3 + k]) *pt_tilt_of(&box, 3 + k) += gains[k];
  }
  return box;
}
