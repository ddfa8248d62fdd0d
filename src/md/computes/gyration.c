/* compute gyration: the radius, and the tensor whose trace is its square. */
#include "md/modules/module.h"

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  (void)args;
  module->has_scalar = true;
  return pt_shape_values(md, module, PT_TENSOR, 0, false);
}

static pt_status measure(pt_md *md, pt_module *module) {
  double tensor[PT_TENSOR];
  PT_PASS(pt_need_masses(md));
  const double mass = pt_group_mass(md, module->group);
  pt_group_moments(md, module->group, tensor);
  for (int k = 0; k < PT_TENSOR && mass > 0; k++) tensor[k] /= mass;
  module->scalar.value = sqrt(tensor[0] + tensor[1] + tensor[2]);
  pt_set_values(module, tensor);
  return PT_OK;
}

const pt_module_style PT_COMPUTE_GYRATION = {"gyration", "", 0, create, .measure = measure};
