#include "md/modules/module.h"
#include "md/script/formula.h"

typedef struct {
  pt_module module;
  pt_list columns; /* of pt_column */
} properties;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  pt_list *columns = &((properties *)module)->columns;
  PT_PASS(pt_agree(md->ctx, pt_take_all_atom_columns(md, args, columns)));
  return pt_give_atom_values(md, module, columns->count);
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((properties *)module)->columns);
}

static pt_status measure(pt_md *md, pt_module *module) {
  return pt_store_columns(md, &((properties *)module)->columns, module->group, module->column,
                          false);
}

const pt_module_style PT_COMPUTE_PROPERTY_ATOM = {"property/atom",
                                                  PT_PROPERTY_USAGE " { " PT_PROPERTY_USAGE " }",
                                                  sizeof(properties),
                                                  create,
                                                  destroy,
                                                  .measure = measure};
