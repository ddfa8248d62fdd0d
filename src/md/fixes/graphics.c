/* The fixes that only draw into images, which partita does not make. */
#include "md/modules/module.h"

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  (void)module, (void)args;
  return pt_console_skip(md, "fix graphics");
}

const pt_module_style PT_FIX_GRAPHICS = {"graphics/*", "...", 0, create};
