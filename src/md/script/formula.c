/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and DEEPEST bounds it. */
#include "md/script/formula.h"

#include <stdlib.h>

#include "md/modules/module.h"
#include "md/output/keywords.h"
#include "md/script/group_functions.h"

enum { DEEPEST = 200, MOST_EXPANSIONS = 1000000 };

typedef struct {
  pt_md *md; /* NULL where only the syntax counts */
  const char *at;
  int depth;
  pt_formula *out;
} parser;

size_t pt_name_length(const char *text) {
  return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static char peek(parser *p) {
  p->at += strspn(p->at, " \t\r\n");
  return *p->at;
}

static pt_status unexpected(const parser *p) {
  if (!*p->at) return PT_FAIL(PT_ERR_INPUT, "a formula ends too soon; complete it");
  return PT_FAIL(PT_ERR_INPUT, "a formula cannot be read from '%.60s' on; correct it", p->at);
}

static pt_status expect(parser *p, char wanted) {
  if (peek(p) != wanted) return unexpected(p);
  p->at += wanted != '\0';
  return PT_OK;
}

static pt_status push(parser *p, pt_formula_step step) {
  if (p->out->count == PT_FORMULA_STEPS)
    return PT_FAIL(PT_ERR_INPUT, "a formula has over %d steps for each atom; shorten it",
                   PT_FORMULA_STEPS);
  p->out->steps[p->out->count++] = step;
  return PT_OK;
}

static pt_status push_number(parser *p, double number) {
  return push(p, (pt_formula_step){.number = number});
}

/* Whether the simulation can be asked. Where it cannot, NaN stands for "not known". */
static bool is_live(const parser *p) { return p->md && !p->md->session.script.rehearsal; }

static bool is_number(const pt_formula_step *step) { return step->code == PT_PUSH_NUMBER; }

static pt_status apply(parser *p, const pt_operation *operation) {
  pt_formula_step *first = &p->out->steps[p->out->count - operation->operands];
  const pt_formula_step *last = &p->out->steps[p->out->count - 1];
  if (!is_number(first) || !is_number(last)) return push(p, (pt_formula_step){operation->code});
  double operands[] = {first->number, last->number};
  p->out->count -= operation->operands - 1;
  if (is_live(p)) PT_PASS(pt_apply_operation(operation, operands));
  else if (isnan(operands[0] + operands[1]) || pt_apply_operation(operation, operands) != PT_OK)
    operands[0] = NAN;
  first->number = operands[0];
  return PT_OK;
}

static pt_status parse_expression(parser *p, int binding);

static pt_status pop_number(parser *p, double *number) {
  const pt_formula_step *top = &p->out->steps[--p->out->count];
  *number = top->number;
  if (is_number(top)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a formula gives a value for each atom, where one is needed; pick an "
                 "atom, as in x[1]");
}

static pt_status parse_number_up_to(parser *p, char end, double *number) {
  PT_PASS(parse_expression(p, 1));
  PT_PASS(expect(p, end));
  return pop_number(p, number);
}

/* Gives 0 if there is none. */
static pt_status parse_index(parser *p, int64_t *index) {
  double number = 0;
  *index = 0;
  if (*p->at != '[') return PT_OK;
  p->at++;
  PT_PASS(parse_number_up_to(p, ']', &number));
  if (number < 1 || number > (double)PT_LARGEST_ID)
    return PT_FAIL(PT_ERR_INPUT, "an index cannot be %g; give 1 or more", number);
  *index = isnan(number) ? 1 : (int64_t)number;
  return PT_OK;
}

/* The steps from `first` on become their value for the atom of that id, unless it is 0. */
static pt_status pick(parser *p, int first, int64_t id) {
  const int count = p->out->count - first;
  double value = NAN;
  if (id == 0) return PT_OK;
  if (is_live(p)) PT_PASS(pt_pick_formula(p->md, &p->out->steps[first], count, id, &value));
  p->out->count = first;
  return push_number(p, value);
}

static pt_status pick_atom(parser *p, int first) {
  int64_t id = 0;
  PT_PASS(parse_index(p, &id));
  return pick(p, first, id);
}

static pt_status parse_variable(parser *p, const char *name) {
  const int first = p->out->count;
  const pt_variable *variable = NULL;
  if (p->md) PT_PASS(pt_need_variable(p->md, name, &variable));
  if (!variable) {
    PT_PASS(push_number(p, NAN));
  } else if (variable->style == PT_EQUAL || variable->style == PT_PER_ATOM) {
    if (++p->out->expansions > MOST_EXPANSIONS)
      return PT_FAIL(PT_ERR_INPUT,
                     "a formula uses over %d others; store some as numbers with $(...)",
                     MOST_EXPANSIONS);
    parser inner = {p->md, variable->texts, p->depth, p->out};
    PT_PASS(parse_expression(&inner, 1));
    PT_PASS(expect(&inner, '\0'));
  } else {
    double number = (double)variable->at;
    if (variable->style != PT_LOOP && !pt_is_number(variable->texts + variable->at, &number))
      return PT_FAIL(PT_ERR_INPUT, "variable '%s' is '%.60s'; a formula needs a number", name,
                     variable->texts + variable->at);
    PT_PASS(push_number(p, number));
  }
  return !variable || variable->style == PT_PER_ATOM ? pick_atom(p, first) : PT_OK;
}

static pt_status take_name(parser *p, pt_name *name) {
  peek(p);
  const size_t length = pt_name_length(p->at);
  if (length == 0 || length >= sizeof name->text) return unexpected(p);
  snprintf(name->text, sizeof name->text, "%.*s", (int)length, p->at);
  p->at += length;
  return PT_OK;
}

static pt_status parse_reference(parser *p, const char *name, pt_reference *reference) {
  if (!strchr("cfCF", *name) || name[1] != '_')
    return PT_FAIL(PT_ERR_INPUT, "formulas do not support '%s'; see their entry in the manual",
                   name);
  *reference = (pt_reference){.kind = *name == 'c' || *name == 'C' ? 'c' : 'f'};
  snprintf(reference->id.text, sizeof reference->id.text, "%s", name + 2);
  PT_PASS(parse_index(p, &reference->indices[0]));
  return parse_index(p, &reference->indices[1]);
}

/* The trapezoid sum of a vector, or its least-squares slope, with points 1 apart. */
static double summarise(bool slope, const pt_series *series) {
  const double n = (double)series->count;
  double sum = 0, moment = 0;
  for (int64_t k = 0; k < series->count; k++) {
    const double y = series->first[k * series->stride].value;
    sum += k == 0 || k == series->count - 1 ? 0.5 * y : y;
    moment += ((double)k - (n - 1) / 2) * y;
  }
  if (!slope) return n > 1 ? sum : 0;
  return n > 1 ? moment / (n * (n * n - 1) / 12) : 1e20; /* lmp's stand-in for no slope */
}

static pt_status parse_summary(parser *p, bool slope) {
  pt_name name;
  pt_reference reference;
  pt_series series;
  PT_PASS(take_name(p, &name));
  PT_PASS(parse_reference(p, name.text, &reference));
  PT_PASS(expect(p, ')'));
  if (!is_live(p)) return push_number(p, NAN);
  PT_PASS(pt_reference_series(p->md, &reference, &series));
  return push_number(p, summarise(slope, &series));
}

static pt_status parse_group_call(parser *p, const pt_group_function *function) {
  pt_name group, word, region = {""};
  int choice = 0;
  double value = NAN;
  PT_PASS(take_name(p, &group));
  if (function->choices) {
    PT_PASS(expect(p, ','));
    PT_PASS(take_name(p, &word));
    while (function->choices[choice] && !pt_same(word.text, function->choices[choice])) choice++;
    if (!function->choices[choice])
      return PT_FAIL(PT_ERR_INPUT, "%s() does not support '%s'; give one such as %s",
                     function->name, word.text, *function->choices);
  }
  if (peek(p) == ',') {
    p->at++;
    PT_PASS(take_name(p, &region));
  }
  PT_PASS(expect(p, ')'));
  if (is_live(p))
    PT_PASS(pt_group_function_value(p->md, function, group.text, choice, region.text, &value));
  return push_number(p, value);
}

static pt_status parse_membership(parser *p) {
  pt_name name;
  PT_PASS(take_name(p, &name));
  PT_PASS(expect(p, ')'));
  const uint32_t group = is_live(p) ? pt_find_group(p->md, name.text) : 1;
  if (!group) return PT_FAIL(PT_ERR_INPUT, "there is no group '%s'; define it first", name.text);
  return push(p, (pt_formula_step){PT_PUSH_MEMBERSHIP, group});
}

static pt_status parse_call(parser *p, const char *name) {
  const pt_group_function *of_group = pt_find_group_function(name);
  if (of_group) return parse_group_call(p, of_group);
  if (pt_same(name, "gmask")) return parse_membership(p);
  if (pt_same(name, "slope") || pt_same(name, "trap")) return parse_summary(p, *name == 's');
  if (pt_same(name, "ramp")) {
    double first, last;
    PT_PASS(parse_number_up_to(p, ',', &first));
    PT_PASS(parse_number_up_to(p, ')', &last));
    if (!is_live(p)) return push_number(p, NAN);
    return push_number(p, p->md->engine ? pt_ramp(p->md, first, last) : first);
  }
  const pt_operation *function = pt_find_function(name);
  if (!function)
    return PT_FAIL(PT_ERR_INPUT,
                   "formulas do not support the function '%s'; see their entry in the manual",
                   name);
  for (int k = 1; k <= function->operands; k++) {
    PT_PASS(parse_expression(p, 1));
    PT_PASS(expect(p, k < function->operands ? ',' : ')'));
  }
  return apply(p, function);
}

/* With one index more than its values for each atom need, the first is an atom's id. */
static pt_status push_reference(parser *p, const pt_reference *reference) {
  const int64_t *indices = reference->indices;
  pt_module *module = NULL;
  pt_quantity found;
  PT_PASS(pt_measure_source(p->md, reference, &module));
  if (!module->has_atom_values) {
    PT_PASS(pt_reference_value(p->md, reference, &found));
    return push_number(p, found.value);
  }
  const bool picks = indices[module->atom_columns > 0];
  const int64_t column = module->atom_columns ? indices[picks] : 1 + indices[1];
  if (column < 1 || column > pt_max(module->atom_columns, 1))
    return pt_reference_lacks(reference, "a value for each atom");
  PT_PASS(
      push(p, (pt_formula_step){PT_PUSH_COLUMN, (uint32_t)module->column, (int32_t)column - 1}));
  return pick(p, p->out->count - 1, picks ? indices[0] : 0);
}

static pt_status parse_name(parser *p) {
  pt_name word;
  const char *name = word.text;
  bool truth;
  PT_PASS(take_name(p, &word));
  if (strncmp(name, "v_", 2) == 0) return parse_variable(p, name + 2);
  if (*p->at == '(') {
    p->at++;
    return parse_call(p, name);
  }
  if (pt_same(name, "PI")) return push_number(p, M_PI);
  if (pt_is_switch(name, &truth)) return push_number(p, truth);

  const pt_property *property = pt_find_property(name);
  if (property) {
    if (is_live(p)) PT_PASS(pt_need_property(p->md, property));
    PT_PASS(push(p, (pt_formula_step){PT_PUSH_PROPERTY, property->source, property->axis}));
    return pick_atom(p, p->out->count - 1);
  }
  const pt_keyword *keyword = pt_find_keyword(name);
  pt_reference reference;
  double value = NAN;
  if (!keyword) PT_PASS(parse_reference(p, name, &reference));
  if (is_live(p) && !keyword) return push_reference(p, &reference);
  if (is_live(p)) PT_PASS(pt_keyword_value(p->md, keyword, &value));
  return push_number(p, value);
}

static pt_status parse_operand(parser *p) {
  const char first = peek(p);
  const pt_operation *prefix = pt_find_operator(p->at, 1);
  if (prefix) {
    p->at++;
    PT_PASS(parse_expression(p, PT_TIGHTEST_BINDING));
    return apply(p, prefix);
  }
  if (first == '(') {
    p->at++;
    PT_PASS(parse_expression(p, 1));
    return expect(p, ')');
  }
  if (!pt_is_digit(first) && first != '.') return parse_name(p);
  char *end = NULL;
  const double number = strtod(p->at, &end);
  if (end == p->at) return unexpected(p);
  p->at = end;
  return push_number(p, number);
}

/* Takes in the operators that bind at least so tightly. All of them group from the left. */
static pt_status parse_expression(parser *p, int binding) {
  if (++p->depth > DEEPEST)
    return PT_FAIL(PT_ERR_INPUT,
                   "a formula is nested %d deep; see that no variable refers to itself", DEEPEST);
  PT_PASS(parse_operand(p));
  while (peek(p)) {
    const pt_operation *infix = pt_find_operator(p->at, 2);
    if (!infix || infix->binding < binding) break;
    p->at += strlen(infix->name);
    PT_PASS(parse_expression(p, infix->binding + 1));
    PT_PASS(apply(p, infix));
  }
  p->depth--;
  return PT_OK;
}

pt_status pt_compile(pt_md *md, const char *text, pt_formula *formula) {
  parser p = {.md = md, .at = text, .out = formula};
  double number = 0;
  formula->count = formula->expansions = 0;
  if (pt_is_number(text, &number)) return push_number(&p, number);
  PT_PASS(parse_expression(&p, 1));
  return expect(&p, '\0');
}

pt_status pt_check_formula(const char *text) {
  pt_formula formula;
  return pt_compile(NULL, text, &formula);
}

pt_status pt_evaluate_formula(pt_md *md, const char *text, double *value) {
  pt_formula formula;
  pt_rehearsal *rehearsal = md->session.script.rehearsal;
  PT_PASS(pt_compile(md, text, &formula));
  PT_PASS(pop_number(&(parser){.out = &formula}, value));
  if (!rehearsal || !isnan(*value)) return PT_OK;
  rehearsal->guessed = true;
  *value = 1;
  return PT_OK;
}

/* NOLINTEND(misc-no-recursion) */
