#include "qmc/formats/markup.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/number.h"

void pt_markup_warn(const pt_markup *m, const pt_tree *node, const char *format, ...) {
  char text[PT_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (pt_markup_ok(m)) pt_warn(m->log, "%s:%" PRId64 ": %s", node->path, node->line, text);
}

int pt_word_index(const char *word, const char *names) {
  pt_span rest = pt_span_of(names ? names : "");
  for (int k = 0;; k++) {
    const pt_span name = pt_take_word(&rest);
    if (pt_span_length(name) == 0) return -1;
    if (pt_span_is(name, word)) return k;
  }
}

pt_tree *pt_attribute(const pt_tree *element, const char *names) {
  PT_EACH_CHILD(child, element)
    if (child->kind == PT_TEXT && pt_is_one_of(child->name, names)) return child;
  return NULL;
}

const char *pt_attribute_text(const pt_tree *element, const char *names, const char *fallback) {
  const pt_tree *attribute = pt_attribute(element, names);
  return attribute ? attribute->text : fallback;
}

pt_tree *pt_next_element(pt_tree *node, const char *names) {
  while (node && !(node->kind == PT_OBJECT && pt_is_one_of(node->name, names))) node = node->next;
  return node;
}

pt_tree *pt_markup_only(pt_markup *m, const pt_tree *parent, const char *names) {
  pt_tree *first = parent ? pt_next_element(parent->first, names) : NULL;
  const pt_tree *second = first ? pt_next_element(first->next, names) : NULL;
  if (second)
    PT_MARKUP_REFUSE(m, second, "a second <%s> in <%s> is not supported; keep one", second->name,
                     parent->name);
  return first;
}

pt_tree *pt_markup_need(pt_markup *m, const pt_tree *parent, const char *names) {
  pt_tree *found = pt_attribute(parent, names);
  if (!found) found = pt_markup_only(m, parent, names);
  if (!found && parent)
    PT_MARKUP_REFUSE(m, parent, "<%s> lacks '%.*s'; give it", parent->name,
                     (int)strcspn(names, " "), names);
  return found;
}

static const char *name_of(const pt_tree *node) {
  return pt_is_one_of(node->name, "parameter attrib var")
             ? pt_attribute_text(node, "name", node->name)
             : node->name;
}

pt_tree *pt_parameter(const pt_tree *parent, const char *names) {
  pt_tree *last = NULL;
  PT_EACH_CHILD(child, parent)
    if (child->kind == PT_OBJECT && pt_word_index(name_of(child), names) >= 0) last = child;
  return last;
}

void pt_markup_warn_unknown(const pt_markup *m, const pt_tree *element, const pt_tree *attribute) {
  pt_markup_warn(m, attribute, "the attribute '%s' of <%s> is unknown, and has no effect",
                 attribute->name, element->name);
}

static void check_parameter(const pt_markup *m, const pt_tree *parameter) {
  PT_EACH_CHILD(child, parameter)
    if (child->kind == PT_TEXT && !pt_is_one_of(child->name, "name units condition"))
      pt_markup_warn_unknown(m, parameter, child);
}

void pt_markup_check(pt_markup *m, const pt_tree *element, pt_vocabulary known) {
  PT_EACH_CHILD(child, element) {
    if (child->kind == PT_TEXT) {
      if (!pt_is_one_of(child->name, known.attributes ? known.attributes : ""))
        pt_markup_warn_unknown(m, element, child);
    } else if (pt_word_index(name_of(child), known.parameters) >= 0) {
      check_parameter(m, child);
    } else if (strcmp(child->name, "parameter") == 0) {
      PT_MARKUP_REFUSE(m, child, "the parameter '%s' of <%s> is not supported; mend or remove it",
                       name_of(child), element->name);
    } else if (!pt_is_one_of(child->name, known.elements ? known.elements : "")) {
      PT_MARKUP_REFUSE(m, child, "<%s> in <%s> is not supported; mend or remove it", child->name,
                       element->name);
    }
  }
}

static bool is_there(const pt_markup *m, const pt_tree *node) { return node && pt_markup_ok(m); }

static void refuse_value(pt_markup *m, const pt_tree *node, const char *wanted) {
  PT_MARKUP_REFUSE(m, node, "%s cannot be '%.60s'; give %s", name_of(node), node->text, wanted);
}

static double real_from(pt_markup *m, const pt_tree *node, double least, const char *wanted,
                        double fallback) {
  double value = fallback;
  if (is_there(m, node) && !(pt_parse_finite(node->text, &value) && value >= least))
    refuse_value(m, node, wanted);
  return pt_markup_ok(m) ? value : fallback;
}

double pt_markup_real(pt_markup *m, const pt_tree *node, double fallback) {
  return real_from(m, node, -INFINITY, "a number", fallback);
}

double pt_markup_positive(pt_markup *m, const pt_tree *node, double fallback) {
  return real_from(m, node, 0x1p-1022, "a positive number", fallback);
}

double pt_markup_not_negative(pt_markup *m, const pt_tree *node, double fallback) {
  return real_from(m, node, 0, "a number that is 0 or more", fallback);
}

int64_t pt_markup_count(pt_markup *m, const pt_tree *node, int64_t least, int64_t most,
                        int64_t fallback) {
  if (!is_there(m, node)) return fallback;
  pt_span text = pt_span_of(node->text);
  int64_t count = 0;
  double value = 0;
  bool is_whole = pt_parse_finite(node->text, &value);
  if (is_whole && !pt_take_integer(&text, &count)) {
    is_whole = fabs(value) < 0x1p62 && value == floor(value);
    count = is_whole ? (int64_t)value : 0;
  }
  if (is_whole && count >= least && count <= most) return count;
  char wanted[100];
  snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
  refuse_value(m, node, wanted);
  return fallback;
}

int pt_markup_choice(pt_markup *m, const pt_tree *node, const char *names, int fallback) {
  if (!is_there(m, node)) return fallback;
  char word[64];
  const pt_span bare = pt_span_field(pt_span_of(node->text), 0, (int64_t)strlen(node->text));
  snprintf(word, sizeof word, "%.*s", (int)pt_span_length(bare), bare.begin);
  const int index = pt_word_index(word, names);
  if (index >= 0) return index;
  PT_MARKUP_REFUSE(m, node, "%s '%s' is not supported; give one of: %s", name_of(node), word,
                   names);
  return fallback;
}

bool pt_markup_flag(pt_markup *m, const pt_tree *node, bool fallback) {
  return pt_markup_choice(m, node, "no yes false true 0 1", fallback) % 2;
}

static int64_t count_words(const char *text) {
  int64_t count = 0;
  for (pt_span rest = pt_span_of(text); pt_span_length(pt_take_word(&rest));) count++;
  return count;
}

void pt_markup_numbers(pt_markup *m, const pt_tree *node, int64_t count, double *numbers) {
  if (!is_there(m, node)) return;
  const int64_t found = count_words(node->text);
  if (found != count)
    PT_MARKUP_REFUSE(m, node, "%s has %" PRId64 " numbers; give %" PRId64, name_of(node), found,
                     count);
  pt_span rest = pt_span_of(node->text);
  for (int64_t k = 0; k < count && pt_markup_ok(m); k++) {
    pt_span before = rest;
    if (pt_take_real(&rest, &numbers[k]) && isfinite(numbers[k])) continue;
    const pt_span word = pt_take_word(&before);
    PT_MARKUP_REFUSE(m, node, "%s holds " PT_QUOTE "; give finite numbers", name_of(node),
                     PT_QUOTED(word));
  }
}

double *pt_markup_list(pt_markup *m, const pt_tree *node, int64_t *count) {
  double *numbers = NULL;
  *count = node ? count_words(node->text) : 0;
  if (PT_MARKUP_TAKE(m, numbers, *count)) pt_markup_numbers(m, node, *count, numbers);
  return numbers;
}

void pt_markup_refuse_flags(pt_markup *m, const pt_tree *element, const char *names) {
  PT_EACH_CHILD(child, element)
    if (child->kind == PT_TEXT && pt_is_one_of(child->name, names) &&
        pt_markup_flag(m, child, false))
      PT_MARKUP_REFUSE(m, child, "%s=\"%s\" on <%s> is not supported; turn it off", child->name,
                       child->text, element->name);
}

void pt_markup_need_bohr(pt_markup *m, const pt_tree *element) {
  pt_markup_choice(m, pt_attribute(element, "units"), "bohr B", 0);
}
