#include "md/modules/module.h"

#include "md/modules/legacy.h"

static pt_list *list_of(pt_md *md, bool fix) { return fix ? &md->fixes : &md->computes; }

static int64_t place_of(const pt_list *modules, const char *id) {
  for (int64_t k = 0; k < modules->count; k++)
    if (pt_same(pt_module_at(modules, k)->id.text, id)) return k;
  return -1;
}

pt_status pt_need_module(const pt_md *md, bool fix, const char *id, pt_module **module) {
  const pt_list *modules = fix ? &md->fixes : &md->computes;
  const int64_t place = place_of(modules, id);
  if (place < 0)
    return PT_FAIL(PT_ERR_INPUT, "there is no %s '%s'; define it first", fix ? "fix" : "compute",
                   id);
  *module = pt_module_at(modules, place);
  return PT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): a fix removes its computes, which have none. */
static void destroy(pt_md *md, pt_module *module) {
  if (module->style->destroy) module->style->destroy(md, module);
  for (int64_t k = md->computes.count - 1; k >= 0; k--)
    if (pt_module_at(&md->computes, k)->owner == module)
      pt_remove_module(md, false, pt_module_at(&md->computes, k)->id.text);
  pt_return_column(md, module->column);
  pt_list_free(&module->values);
  pt_free(module);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void remove_at(pt_md *md, pt_list *modules, int64_t place) {
  pt_module **all = (pt_module **)modules->items, *module = all[place];
  for (modules->count--; place < modules->count; place++) all[place] = all[place + 1];
  destroy(md, module);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void pt_remove_module(pt_md *md, bool fix, const char *id) {
  const int64_t place = place_of(list_of(md, fix), id);
  if (place >= 0) remove_at(md, list_of(md, fix), place);
}

void pt_modules_destroy(pt_md *md) {
  for (int fix = 1; fix >= 0; fix--) {
    pt_list *modules = list_of(md, fix);
    while (modules->count) remove_at(md, modules, modules->count - 1);
    pt_list_free(modules);
  }
}

static void carry_quantity(pt_quantity *quantity, pt_tape *tape) {
  PT_CARRY(tape, quantity->value);
  PT_CARRY_NARROW(tape, quantity->extensive);
}

static void carry_module(pt_md *md, pt_module *module, pt_tape *tape) {
  pt_list *values = &module->values;
  PT_CARRY(tape, module->measured_at);
  PT_CARRY(tape, module->rows);
  const int64_t more = module->rows * pt_max(module->columns, 1) - values->count;
  if (more < 0) values->count += more;
  if (more > 0 && !pt_list_extend(values, more, sizeof(pt_quantity))) tape->status = PT_ERR_MEMORY;
  if (more > 0 && tape->status == PT_OK)
    memset((pt_quantity *)values->items + values->count - more, 0,
           (size_t)more * sizeof(pt_quantity));
  carry_quantity(&module->scalar, tape);
  for (int64_t k = 0; k < values->count; k++)
    carry_quantity((pt_quantity *)values->items + k, tape);
  if (module->style->carry) module->style->carry(md, module, tape);
}

void pt_modules_carry(pt_md *md, pt_tape *tape) {
  for (int fix = 0; fix <= 1; fix++)
    for (int64_t k = 0; k < list_of(md, fix)->count; k++)
      carry_module(md, pt_module_at(list_of(md, fix), k), tape);
}

static pt_status allocate(pt_list *modules, const pt_module *model, pt_module **module) {
  PT_PASS(pt_list_reserve(modules, modules->count + 1, sizeof(pt_module *)));
  *module = pt_alloc(1, model->style->size ? model->style->size : sizeof *model);
  if (!*module) return PT_ERR_MEMORY;
  **module = *model;
  (*module)->measured_at = -1;
  return PT_OK;
}

pt_status pt_add_module(pt_md *md, bool fix, pt_module model, pt_args *args) {
  pt_list *modules = list_of(md, fix);
  int64_t place = place_of(modules, model.id.text);
  if (place >= 0 && (!fix || pt_module_at(modules, place)->style != model.style))
    return PT_FAIL(PT_ERR_INPUT, "there is a %s '%s' already; choose another id, or put un%s first",
                   fix ? "fix" : "compute", model.id.text, fix ? "fix" : "compute");
  if (place >= 0) remove_at(md, modules, place);
  else place = modules->count;

  pt_module *module = NULL;
  pt_status status = pt_agree(md->ctx, allocate(modules, &model, &module));
  if (status == PT_OK && model.style->create) status = model.style->create(md, module, args);
  if (status == PT_OK) status = args->status;
  status = pt_agree(md->ctx, status);
  if (status != PT_OK && module) destroy(md, module);
  PT_PASS(status);
  pt_module **all = (pt_module **)modules->items;
  for (int64_t k = modules->count++; k > place; k--) all[k] = all[k - 1];
  all[place] = module;
  pt_inherit(md, module);
  return PT_OK;
}

pt_status pt_add_compute(pt_md *md, pt_module model, const char *style, const char *word) {
  pt_name words[2] = {{"compute"}};
  snprintf(words[1].text, sizeof words[1].text, "%s", word ? word : "");
  pt_args args = {(char *[]){words[0].text, words[1].text}, (bool[2]){false}, word ? 2 : 1, 1};
  model.style = pt_find_compute_style(style);
  return pt_add_module(md, false, model, &args);
}

pt_status pt_add_helper(pt_md *md, const pt_module *fix, const char *suffix, uint32_t group,
                        const char *style, const char *word, pt_name *id) {
  if (snprintf(id->text, sizeof id->text, "%s_%s", fix->id.text, suffix) >= (int)sizeof id->text)
    return PT_FAIL(PT_ERR_INPUT, "the id '%s' is too long for this fix; shorten it", fix->id.text);
  return pt_add_compute(md, (pt_module){.id = *id, .group = group, .owner = fix}, style, word);
}

pt_status pt_shape_values(pt_md *md, pt_module *module, int64_t rows, int64_t columns,
                          bool extensive) {
  const int64_t old = module->values.count, count = rows * pt_max(columns, 1);
  module->columns = columns;
  if (count == old) return PT_OK;
  pt_quantity *fresh = pt_list_extend(&module->values, count - old, sizeof *fresh);
  for (int64_t k = 0; k < count - old && fresh; k++) fresh[k] = (pt_quantity){0, extensive};
  if (fresh) module->rows = rows;
  return pt_agree(md->ctx, fresh ? PT_OK : PT_ERR_MEMORY);
}

pt_status pt_give_column(pt_md *md, pt_module *module, int64_t width) {
  if (!md->has_box)
    return PT_FAIL(PT_ERR_INPUT, "there is no box yet; put %s after create_box or read_data",
                   module->style->name);
  return pt_borrow_column(md, (int)width, &module->column);
}

pt_status pt_give_atom_values(pt_md *md, pt_module *module, int64_t count) {
  module->has_atom_values = true;
  module->atom_columns = count > 1 ? (int)count : 0;
  return pt_give_column(md, module, count);
}

void pt_set_values(pt_module *module, const double *values) {
  for (int64_t k = 0; k < module->rows; k++) pt_module_value(module, k, 0)->value = values[k];
}

pt_status pt_measure(pt_md *md, pt_module *module) {
  if (!module->style->measure || module->measured_at == md->changes) return PT_OK;
  if (module->style->needs_lists && !md->engine)
    return module->measured_at >= 0
               ? PT_OK
               : PT_FAIL(PT_ERR_INPUT, "compute %s has no values yet; put 'run 0' before this",
                         module->id.text);
  if (module->is_being_measured)
    return PT_FAIL(PT_ERR_INPUT, "compute %s depends on itself; break the circle", module->id.text);
  module->is_being_measured = true;
  const pt_status status = module->style->measure(md, module);
  module->is_being_measured = false;
  PT_PASS(status);
  module->measured_at = md->changes;
  return PT_OK;
}
