#include "md/modules/legacy.h"

void pt_carry_legacy(pt_md *md, pt_module *module, pt_tape *tape) {
  PT_CARRY(tape, module->scalar.value);
  if (module->style->carry) module->style->carry(md, module, tape);
}

void pt_forget_legacies(pt_md *md) {
  pt_legacy *all = md->legacies.items;
  for (int64_t k = 0; k < md->legacies.count; k++) {
    pt_return_column(md, all[k].column);
    pt_list_free(&all[k].state.words);
  }
  pt_list_free(&md->legacies);
}

void pt_inherit(pt_md *md, pt_module *module) {
  const pt_atoms *atoms = &md->store.atoms;
  for (int64_t k = 0; k < md->legacies.count; k++) {
    pt_legacy *legacy = (pt_legacy *)md->legacies.items + k;
    if (!pt_same(legacy->id.text, module->id.text) ||
        !pt_same(legacy->style.text, module->style->name))
      continue;
    pt_carry_legacy(md, module, &legacy->state);
    const int width = module->column ? atoms->widths[module->column] : 0;
    if (legacy->column && atoms->widths[legacy->column] == width)
      pt_copy_words(&atoms->place, atoms->columns[module->column].data,
                    atoms->columns[legacy->column].data, atoms->count * width);
    legacy->id = (pt_name){""};
  }
}
