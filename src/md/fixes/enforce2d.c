#include "md/modules/module.h"

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  (void)module, (void)args;
  return md->box.dimension == 2
             ? PT_OK
             : PT_FAIL(PT_ERR_INPUT, "fix enforce2d is for a plane; put 'dimension 2' first");
}

static void flatten(pt_view atoms, const void *argument) {
  const uint32_t group = *(const uint32_t *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, group)) atoms.velocity[i].at[2] = atoms.force[i].at[2] = 0;
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  pt_update_atoms(md, flatten, &module->group);
  return PT_OK;
}

const pt_module_style PT_FIX_ENFORCE2D = {
    "enforce2d", "", 0, create, .at = {[PT_AFTER_FORCES] = after_forces}, .acts_in_minimize = true};
