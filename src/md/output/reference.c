#include "md/output/reference.h"

#include "md/modules/module.h"
#include "md/script/formula.h"

static pt_status find_source(const pt_md *md, const pt_reference *reference, pt_module **module) {
  return pt_need_module(md, reference->kind == 'f', reference->id.text, module);
}

/* Takes "[...]" off the front of `*text`, as a range up to `count`. */
static void take_index(pt_args *args, const char **text, int64_t count, int64_t *first,
                       int64_t *last) {
  const char *end = strchr(*text, ']');
  if (**text != '[' || !end) return;
  pt_name inner;
  snprintf(inner.text, sizeof inner.text, "%.*s", (int)(end - *text - 1), *text + 1);
  pt_args index = {(char *[]){args->words[0], inner.text}, .count = 2, .next = 1,
                   .status = args->status};
  pt_take_span(&index, "an index", count, first, last);
  args->status = index.status;
  *text = end + 1;
}

pt_status pt_take_references(const pt_md *md, pt_args *args, pt_wildcard over,
                             pt_list *references) {
  const char *word = pt_take_text(args, "a value"), *rest = word + strcspn(word, "[");
  if (!pt_is_reference(word))
    return PT_FAIL(PT_ERR_INPUT, "'%s' names no value; write c_ID, f_ID or v_NAME", word);
  pt_reference reference = {*word};
  pt_module *module = NULL;
  int64_t last = 0, last_column = 0, count = INT32_MAX;
  snprintf(reference.id.text, sizeof reference.id.text, "%.*s", (int)(rest - word - 2), word + 2);
  if (*word != 'v' && strchr(rest, '*')) {
    PT_PASS(find_source(md, &reference, &module));
    count = (int64_t[]){module->rows, module->columns, module->atom_columns}[over];
  }
  if (*word != 'v') take_index(args, &rest, count, &reference.indices[0], &last);
  if (*word != 'v' && !module) take_index(args, &rest, count, &reference.indices[1], &last_column);
  if (*rest) PT_REJECT(args, "the index in '%s' is not supported; see the manual's formulas", word);
  PT_PASS(args->status);
  for (; reference.indices[0] <= last; reference.indices[0]++)
    PT_PASS(PT_APPEND(references, reference));
  return PT_OK;
}

void pt_reference_text(const pt_reference *reference, char *text, size_t size) {
  size_t length = (size_t)snprintf(text, size, "%c_%s", reference->kind, reference->id.text);
  for (int k = 0; k < 2 && reference->indices[k] && length < size; k++)
    length +=
        (size_t)snprintf(text + length, size - length, "[%" PRId64 "]", reference->indices[k]);
}

pt_status pt_measure_source(pt_md *md, const pt_reference *reference, pt_module **module) {
  PT_PASS(find_source(md, reference, module));
  const bool is_timed = md->engine || (*module)->has_atom_values; /* which hold sums meanwhile */
  if (is_timed && (*module)->every && md->step % (*module)->every)
    return PT_FAIL(PT_ERR_INPUT,
                   "fix %s has values every %" PRId64 " steps, and none at step %" PRId64
                   "; ask at multiples of that",
                   reference->id.text, (*module)->every, md->step);
  return pt_measure(md, *module);
}

pt_status pt_reference_lacks(const pt_reference *reference, const char *wanted) {
  char text[160];
  pt_reference_text(reference, text, sizeof text);
  return PT_FAIL(PT_ERR_INPUT, "%s is not %s that '%s' has; correct the index", text, wanted,
                 reference->id.text);
}

static pt_status evaluate_variable(pt_md *md, const pt_name *name, double *value) {
  char formula[sizeof name->text + 2];
  snprintf(formula, sizeof formula, "v_%s", name->text);
  return pt_evaluate_formula(md, formula, value);
}

pt_status pt_reference_value(pt_md *md, const pt_reference *reference, pt_quantity *quantity) {
  const int64_t row = reference->indices[0], column = reference->indices[1];
  pt_module *module = NULL;
  *quantity = (pt_quantity){0};
  if (reference->kind == 'v') return evaluate_variable(md, &reference->id, &quantity->value);
  PT_PASS(pt_measure_source(md, reference, &module));
  if (module->style->has_varying_rows && row > module->rows && column && column <= module->columns)
    return PT_OK;
  if (row == 0 ? !module->has_scalar
               : row > module->rows || column > module->columns || (module->columns && !column))
    return pt_reference_lacks(reference, "a single value");
  *quantity = row == 0 ? module->scalar : *pt_module_value(module, row - 1, pt_max(column - 1, 0));
  return PT_OK;
}

pt_status pt_reference_series(pt_md *md, const pt_reference *reference, pt_series *series) {
  const int64_t column = reference->indices[0];
  pt_module *module = NULL;
  if (reference->kind == 'v') return pt_reference_lacks(reference, "a vector");
  PT_PASS(pt_measure_source(md, reference, &module));
  if (module->rows == 0 || reference->indices[1] || column > module->columns ||
      (module->columns && !column))
    return pt_reference_lacks(reference, "a vector");
  *series = (pt_series){pt_module_value(module, 0, pt_max(column - 1, 0)), module->rows,
                        pt_max(module->columns, 1)};
  return PT_OK;
}

pt_setting pt_take_setting(pt_args *args, double unit) {
  pt_setting setting = {0};
  if (strncmp(pt_peek(args), "v_", 2) != 0)
    setting.number = unit * pt_take_number(args, "a number");
  else
    snprintf(setting.variable.text, sizeof setting.variable.text, "%s",
             pt_take_text(args, "a variable") + 2);
  return setting;
}

pt_status pt_setting_value(pt_md *md, const pt_setting *setting, double *value) {
  *value = setting->number;
  return *setting->variable.text ? evaluate_variable(md, &setting->variable, value) : PT_OK;
}
