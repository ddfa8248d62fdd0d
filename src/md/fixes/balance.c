/* A hint: the engine balances the load by itself. Scripts show this fix's values, which in lmp
 * depend on the number of ranks. They are those of one rank here, so that no table does.
 * In lmp it counts as changing the box, which adds the volume to the default table. */
#include "md/modules/module.h"

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  (void)args;
  module->has_scalar = true;
  return pt_shape_values(md, module, 3, 0, false);
}

static pt_status measure(pt_md *md, pt_module *module) {
  module->scalar.value = 1;
  pt_set_values(module, (double[]){(double)md->atoms, 0, 1});
  return PT_OK;
}

const pt_module_style PT_FIX_BALANCE = {"balance", "%N #THRESHOLD $STYLE ...", 0,
                                        create,    .measure = measure,         .changes_box = true};
