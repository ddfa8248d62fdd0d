/* Sets pair coefficients from variables, as a run goes. They keep their last values. */
#include "md/engine/engine.h"
#include "md/modules/module.h"

typedef struct {
  const pt_pair_style *style;
  pt_range first, second;
  pt_setting value;
} adaptation;

typedef struct {
  pt_module module;
  int64_t interval;
  pt_list adaptations;
} adapter;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  adapter *self = (adapter *)module;
  self->interval = pt_take_whole(args, "an interval", 0, INT64_MAX);
  while (pt_take_if(args, "pair")) {
    const char *style = pt_take_text(args, "a style"), *name = pt_take_text(args, "a coefficient");
    adaptation one = {pt_find_pair_style(style)};
    if (!one.style || !one.style->adaptable || !pt_same(one.style->adaptable, name))
      return PT_FAIL(PT_ERR_INPUT,
                     "fix adapt does not support '%s %s'; the manual lists what it can change",
                     style, name);
    one.first = pt_take_atom_types(md, args);
    one.second = pt_take_atom_types(md, args);
    one.value = pt_take_setting(args, 1);
    PT_PASS(PT_APPEND(&self->adaptations, one));
  }
  return PT_OK;
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((adapter *)module)->adaptations);
}

static pt_status before_forces(pt_md *md, pt_module *module) {
  const adapter *self = (const adapter *)module;
  if (md->step != md->first_step && (self->interval == 0 || md->step % self->interval))
    return PT_OK;
  for (int64_t k = 0; k < self->adaptations.count; k++) {
    const adaptation *one = (const adaptation *)self->adaptations.items + k;
    double value = 0;
    if (one->style != md->pair.style)
      return PT_FAIL(PT_ERR_INPUT, "fix %s adapts pair style %s, which is not in use; unfix it",
                     module->id.text, one->style->name);
    PT_PASS(pt_setting_value(md, &one->value, &value));
    for (int i = one->first.first; i <= one->first.last; i++)
      for (int j = (int)pt_max(i, one->second.first); j <= one->second.last; j++)
        md->pair.entries[pt_kind_of(md->types, i, j)].values[0] = value;
  }
  return pt_engine_update_pairs(md);
}

const pt_module_style PT_FIX_ADAPT = {
    "adapt",         "%N { pair $STYLE $COEFFICIENT $TYPES $TYPES ~VALUE }",
    sizeof(adapter), create,
    destroy,         .at = {[PT_BEFORE_FORCES] = before_forces}};
