#include "md/script/args.h"

#include "base/number.h"
#include "md/md.h"

bool pt_is_number(const char *word, double *value) {
  pt_span text = pt_span_of(word);
  return pt_take_real(&text, value) && text.begin == text.end && isfinite(*value);
}

bool pt_is_integer(const char *word, int64_t *value) {
  pt_span text = pt_span_of(word);
  return pt_take_integer(&text, value) && text.begin == text.end;
}

bool pt_is_switch(const char *word, bool *value) {
  static const char *const WORDS[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
  for (size_t k = 0; k < PT_COUNT_OF(WORDS); k++) {
    *value = k % 2;
    if (pt_same(word, WORDS[k])) return true;
  }
  return false;
}

const char *pt_take_text(pt_args *args, const char *what) {
  if (pt_more(args)) return args->words[args->next++];
  PT_REJECT(args, "%s lacks %s; add it", args->words[0], what);
  return "";
}

pt_name pt_take_name(pt_args *args) {
  pt_name name = {{0}};
  const char *word = pt_take_text(args, "an id");
  if (!*word || strlen(word) >= sizeof name.text)
    PT_REJECT(args, "'%.40s' cannot be an id; give 1 to %zu characters", word,
              sizeof name.text - 1);
  snprintf(name.text, sizeof name.text, "%s", word);
  return name;
}

double pt_take_number(pt_args *args, const char *what) {
  const char *word = pt_take_text(args, what);
  double value = 0;
  if (pt_is_number(word, &value)) return value;
  PT_REJECT(args, "'%s' is not a number; %s needs %s there", word, args->words[0], what);
  return 1;
}

double pt_take_at_least(pt_args *args, const char *what, double least) {
  const char *word = pt_peek(args);
  const double value = pt_take_number(args, what);
  if (value < least) PT_REJECT(args, "%s cannot be %s; give %g or more", what, word, least);
  return fmax(value, least);
}

double pt_take_positive(pt_args *args, const char *what) {
  const char *word = pt_peek(args);
  const double value = pt_take_number(args, what);
  if (value > 0) return value;
  PT_REJECT(args, "%s cannot be %s; give more than 0", what, word);
  return 1;
}

int64_t pt_take_whole(pt_args *args, const char *what, int64_t least, int64_t most) {
  const char *word = pt_take_text(args, what);
  int64_t value = 0;
  if (pt_is_integer(word, &value) && value >= least && value <= most) return value;
  PT_REJECT(args, "%s cannot be '%s'; give a whole number from %" PRId64 " to %" PRId64, what, word,
            least, most);
  return least;
}

pt_xyz pt_take_xyz(pt_args *args) {
  pt_xyz xyz;
  for (int k = 0; k < 3; k++) xyz.at[k] = pt_take_number(args, "a coordinate");
  return xyz;
}

bool pt_take_switch(pt_args *args) {
  const char *word = pt_take_text(args, "yes or no");
  bool value = false;
  if (!pt_is_switch(word, &value)) PT_REJECT(args, "'%s' is neither yes nor no; give one", word);
  return value;
}

bool pt_take_if(pt_args *args, const char *word) {
  const bool found = pt_more(args) && pt_same(pt_peek(args), word);
  args->next += found;
  return found;
}

int pt_take_choice(pt_args *args, const char *const *choices) {
  const char *word = pt_take_text(args, "a keyword");
  for (int k = 0; choices[k]; k++)
    if (pt_same(word, choices[k])) return k;
  PT_REJECT(args, "%s does not support '%s'; see its entry in the manual", args->words[0], word);
  return 0;
}

static bool is_bound(pt_span text, int64_t *value) {
  return text.begin == text.end || (pt_take_integer(&text, value) && text.begin == text.end);
}

void pt_take_span(pt_args *args, const char *what, int64_t count, int64_t *first, int64_t *last) {
  const char *word = pt_take_text(args, what), *star = strchr(word, '*');
  *first = 1, *last = count;
  const bool readable =
      star ? is_bound((pt_span){word, star}, first) && is_bound(pt_span_of(star + 1), last)
           : pt_is_integer(word, first) && pt_is_integer(word, last);
  if (readable && *first >= 1 && *first <= *last && *last <= count) return;
  PT_REJECT(args, "'%s' is not %s; give one from 1 to %" PRId64, word, what, count);
  *first = 1, *last = 0;
}

pt_range pt_take_types(pt_args *args, int count) {
  int64_t first, last;
  pt_take_span(args, "a type", count, &first, &last);
  return (pt_range){(int)first, (int)last};
}

int pt_find_label(const pt_md *md, int kind, pt_span label) {
  const pt_name *labels = pt_labels_of(md, kind);
  const size_t length = (size_t)pt_span_length(label);
  if (!labels || length == 0 || pt_is_digit(*label.begin)) return 0;
  for (int type = 1; type <= pt_types_of(md, kind); type++)
    if (strlen(labels[type].text) == length && memcmp(labels[type].text, label.begin, length) == 0)
      return type;
  return 0;
}

static int take_label(const pt_md *md, int kind, pt_args *args) {
  const int type = pt_find_label(md, kind, pt_span_of(pt_peek(args)));
  args->next += type > 0;
  return type;
}

pt_range pt_take_term_types(const pt_md *md, int kind, pt_args *args) {
  const int type = take_label(md, kind, args);
  return type ? (pt_range){type, type} : pt_take_types(args, pt_types_of(md, kind));
}

pt_range pt_take_atom_types(const pt_md *md, pt_args *args) {
  return pt_take_term_types(md, PT_ATOM_KIND, args);
}

int pt_take_atom_type(const pt_md *md, pt_args *args) {
  const int type = take_label(md, PT_ATOM_KIND, args);
  return type ? type : (int)pt_take_whole(args, "an atom type", 1, md->types);
}

uint32_t pt_find_group(const pt_md *md, const char *name) {
  for (int k = 0; k < PT_MOST_GROUPS && *name; k++)
    if (pt_same(name, md->groups[k].text)) return 1U << k;
  return 0;
}

uint32_t pt_take_group(const pt_md *md, pt_args *args) {
  const pt_name name = pt_take_name(args);
  const uint32_t group = pt_find_group(md, name.text);
  if (!group) PT_REJECT(args, "there is no group '%s'; define it first", name.text);
  return group ? group : 1;
}

bool pt_seek(pt_args *args, const char *option) {
  for (int k = args->count - 1; k > 0; k--)
    if (args->options[k] && pt_same(args->words[k], option)) {
      args->next = k + 1;
      return true;
    }
  return false;
}

bool pt_has_option(const pt_args *args, const char *option) {
  pt_args aside = *args;
  return pt_seek(&aside, option);
}

int64_t pt_whole_or(pt_args *args, const char *option, int64_t least, int64_t most,
                    int64_t otherwise) {
  pt_args aside = *args;
  const int64_t value =
      pt_seek(&aside, option) ? pt_take_whole(&aside, option, least, most) : otherwise;
  args->status = aside.status;
  return value;
}

double pt_at_least_or(pt_args *args, const char *option, double least, double otherwise) {
  pt_args aside = *args;
  const double value =
      pt_seek(&aside, option) ? pt_take_at_least(&aside, option, least) : otherwise;
  args->status = aside.status;
  return value;
}

const char *pt_text_or(const pt_args *args, const char *option, const char *otherwise) {
  pt_args aside = *args;
  return pt_seek(&aside, option) && pt_more(&aside) ? pt_peek(&aside) : otherwise;
}

bool pt_option_is(pt_args *args, const char *option, const char *value) {
  pt_args aside = *args;
  return pt_seek(&aside, option) && pt_take_if(&aside, value);
}

bool pt_switch_or(pt_args *args, const char *option, bool otherwise) {
  pt_args aside = *args;
  return pt_seek(&aside, option) ? pt_take_switch(&aside) : otherwise;
}

pt_status pt_finish(pt_args *args) {
  if (pt_more(args))
    PT_REJECT(args, "%s does not support '%s' there; leave it out", args->words[0], pt_peek(args));
  return args->status;
}
