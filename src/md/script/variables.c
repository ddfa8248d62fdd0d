#include "md/script/variables.h"

#include "md/md.h"
#include "md/script/formula.h"
#include "md/script/words.h"

pt_variable *pt_find_variable(const pt_list *variables, const char *name) {
  pt_variable *all = variables->items;
  for (int64_t k = 0; k < variables->count; k++)
    if (pt_same(all[k].name.text, name)) return &all[k];
  return NULL;
}

static pt_status add(pt_list *variables, pt_variable variable) {
  const pt_status status = PT_APPEND(variables, variable);
  if (status != PT_OK) pt_free(variable.texts);
  return status;
}

pt_status pt_define_variable(pt_list *variables, pt_variable model, const char *const *texts,
                             int count) {
  const char *name = model.name.text;
  pt_variable *old = pt_find_variable(variables, name);
  if (!*name || name[pt_name_length(name)])
    return PT_FAIL(PT_ERR_INPUT, "'%s' cannot name a variable; use letters, digits and _", name);
  if (old && (model.style == PT_INDEX || model.style == PT_LOOP)) return PT_OK;
  if (old && old->style != model.style && !old->unknown)
    return PT_FAIL(PT_ERR_INPUT, "variable '%s' has another style; put 'variable %s delete' first",
                   name, name);
  for (int k = 0; k < count; k++) model.size += strlen(texts[k]) + 1;
  PT_PASS(PT_NEW(model.texts, (int64_t)model.size));
  char *end = model.texts;
  for (int k = 0; k < count; k++) end = stpcpy(end, texts[k]) + 1;
  if (old) pt_remove_variable(variables, old);
  return add(variables, model);
}

void pt_remove_variable(pt_list *variables, pt_variable *variable) {
  pt_free(variable->texts);
  *variable = ((pt_variable *)variables->items)[--variables->count];
}

pt_status pt_variables_copy(pt_list *copy, const pt_list *variables) {
  const pt_variable *all = variables->items;
  for (int64_t k = 0; k < variables->count; k++) {
    pt_variable one = all[k];
    PT_PASS(PT_NEW(one.texts, (int64_t)one.size));
    memcpy(one.texts, all[k].texts, one.size);
    PT_PASS(add(copy, one));
  }
  return PT_OK;
}

void pt_variables_destroy(pt_list *variables) {
  while (variables->count) pt_remove_variable(variables, variables->items);
  pt_list_free(variables);
}

pt_status pt_need_variable(pt_md *md, const char *name, const pt_variable **variable) {
  pt_script *script = &md->session.script;
  pt_rehearsal *rehearsal = script->rehearsal;
  *variable = pt_find_variable(&script->variables, name);
  if (*variable && !(*variable)->unknown) return PT_OK;
  if (!rehearsal || (!*variable && !rehearsal->has_gaps))
    return PT_FAIL(PT_ERR_INPUT, "there is no variable '%.96s'; define it, or give it with -var",
                   name);
  *variable = NULL;
  rehearsal->guessed = true;
  return PT_OK;
}

pt_status pt_variable_text(pt_md *md, const char *name, pt_name *room, const char **text) {
  const pt_variable *variable = NULL;
  PT_PASS(pt_need_variable(md, name, &variable));
  *text = variable ? room->text : PT_UNKNOWN_TEXT;
  if (!variable) return PT_OK;
  double value = 0;
  switch (variable->style) {
  case PT_INDEX:
  case PT_STRING: *text = variable->texts + variable->at; break;
  case PT_LOOP:
    snprintf(room->text, sizeof room->text, "%0*" PRId64, variable->width, variable->at);
    break;
  case PT_EQUAL:
    PT_PASS(pt_history_evaluate(md, variable->texts, &value));
    snprintf(room->text, sizeof room->text, "%.15g", value);
    break;
  case PT_PER_ATOM:
    return PT_FAIL(PT_ERR_INPUT, "variable '%s' has a value for each atom; write $(v_%s[ID])", name,
                   name);
  }
  return PT_OK;
}
