/* SONATA's node sets: names, lists of ids or of names, and filters on attributes. */
#include <string.h>

#include "neuro/formats/sonata.h"

enum { MOST_NESTING = 16 };

/* The part of a population that is in this rank's run. */
typedef struct {
  pt_sonata *s;
  const pt_population *population;
  int64_t first, count;
  bool *selected;
} slice;

static bool equals(const pt_tree *wanted, pt_value value) {
  return wanted->kind == PT_TEXT ? value.text && strcmp(wanted->text, value.text) == 0
                                 : wanted->number == value.number;
}

static bool matches(const pt_tree *rule, pt_value value) {
  PT_EACH_ITEM(wanted, rule)
    if (equals(wanted, value)) return true;
  return false;
}

/* Marks the node that has this id, if it is in the slice. */
static pt_status mark_id(const slice *own, const pt_tree *value, bool *marks) {
  PT_PASS(pt_tree_check(value, PT_NUMBER));
  if (value->number < 0 || value->number > 0x1p53 || value->number != floor(value->number))
    return PT_REFUSE_AT(value, "%g is no id of a node; give a whole number from 0 on",
                        value->number);
  const int64_t k = pt_index_of(own->population, (int64_t)value->number) - own->first;
  if (k >= 0 && k < own->count) marks[k] = true;
  return PT_OK;
}

static pt_status check_rule(pt_sonata *s, const pt_tree *rule) {
  const bool is_population = strcmp(rule->name, "population") == 0;
  PT_EACH_ITEM(value, rule) {
    if (value->kind == PT_NULL || value->kind > PT_TEXT)
      return PT_REFUSE_AT(
          value, "this rule for '%s' is not supported; give a value or a list of them", rule->name);
    if (is_population) PT_PASS(pt_tree_check(value, PT_TEXT));
    if (is_population && !pt_population_named(s->model, value->text))
      return PT_REFUSE_AT(value, "there is no population '%s'; check the name", value->text);
  }
  bool is_known = pt_is_one_of(rule->name, "population node_id node_ids");
  for (int64_t k = 0; k < s->node_stores.count && !is_known; k++)
    PT_PASS(
        pt_store_has((const pt_store *)s->node_stores.items + k, &s->arena, rule->name, &is_known));
  return is_known
             ? PT_OK
             : PT_REFUSE_AT(rule, "no node has the attribute '%s'; check the name", rule->name);
}

static pt_status apply_rule(const slice *own, pt_rows *rows, const pt_tree *rule, bool *passes) {
  PT_PASS(check_rule(own->s, rule));
  if (pt_is_one_of(rule->name, "node_id node_ids")) {
    PT_EACH_ITEM(value, rule) PT_PASS(mark_id(own, value, passes));
    return PT_OK;
  }
  const bool is_named = matches(rule, (pt_value){own->population->name, NAN});
  pt_value *values = NULL;
  if (strcmp(rule->name, "population") != 0) {
    if (!rows->store)
      PT_PASS(pt_open_nodes(own->s, pt_number_of(own->s, own->population), NULL, own->first,
                            own->count, rows));
    PT_PASS(pt_rows_values(rows, rule->name, &values));
  }
  for (int64_t k = 0; k < own->count; k++) passes[k] = values ? matches(rule, values[k]) : is_named;
  return PT_OK;
}

static pt_status add_filtered(const slice *own, const pt_tree *filter) {
  pt_status status = PT_OK;
  pt_rows rows = {0}; /* opened only for a rule that needs them */
  pt_arena scratch = {0};
  bool *fails, *passes;

  PT_TRY(PT_TAKE(&scratch, fails, own->count));
  PT_EACH_CHILD(rule, filter) {
    PT_TRY(PT_TAKE(&scratch, passes, own->count));
    PT_TRY(apply_rule(own, &rows, rule, passes));
    for (int64_t k = 0; k < own->count; k++) fails[k] |= !passes[k];
  }
  for (int64_t k = 0; k < own->count; k++) own->selected[k] |= !fails[k];
done:
  pt_arena_free(&rows.arena);
  pt_arena_free(&scratch);
  return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep. */
static pt_status add_set(const slice *own, const pt_tree *set, int depth) {
  if (depth > MOST_NESTING)
    return PT_REFUSE_AT(set, "node sets are defined by each other; break the circle");
  if (set->kind == PT_OBJECT) return add_filtered(own, set);
  if (set->kind == PT_ARRAY) {
    PT_EACH_CHILD(item, set) PT_PASS(add_set(own, item, depth + 1));
    return PT_OK;
  }
  if (set->kind != PT_TEXT) return mark_id(own, set, own->selected);

  const pt_tree *named = pt_tree_find(own->s->node_sets, set->text);
  if (!named) named = pt_tree_find(pt_tree_find(own->s->config, "node_sets"), set->text);
  if (named) return add_set(own, named, depth + 1);
  const pt_population *population = pt_population_named(own->s->model, set->text);
  if (!population && strcmp(set->text, "all") != 0)
    return PT_REFUSE_AT(set, "there is no node set or population '%s'; check the name", set->text);
  for (int64_t k = 0; k < own->count; k++)
    own->selected[k] |= !population || population == own->population;
  return PT_OK;
}

pt_status pt_select_nodes(pt_sonata *s, const pt_tree *node_set, bool **selected) {
  const pt_layout *layout = &s->model->layout;
  if (!s->selected) PT_PASS(PT_TAKE(&s->arena, s->selected, pt_layout_count(layout)));
  *selected = memset(s->selected, !node_set, (size_t)pt_layout_count(layout));
  if (!node_set) return PT_OK;
  for (int k = 0; k < s->model->populations.count; k++) {
    const pt_population *population = pt_population_at(s, k);
    const int64_t first = pt_max(layout->begin, population->first),
                  end = pt_min(layout->end, population->first + population->size);
    if (first < end)
      PT_PASS(
          add_set(&(slice){s, population, first, end - first, *selected + (first - layout->begin)},
                  node_set, 0));
  }
  return PT_OK;
}
