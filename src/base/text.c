#include "base/text.h"

#include <string.h>

#include "base/integers.h"

pt_span pt_span_of(const char *text) { return (pt_span){text, text + strlen(text)}; }

pt_span pt_span_field(pt_span text, int64_t from, int64_t length) {
  const int64_t all = pt_span_length(text);
  pt_span field = {text.begin + pt_min(from, all), text.begin + pt_min(from + length, all)};
  pt_skip_blanks(&field);
  while (field.begin < field.end && pt_is_blank(field.end[-1])) field.end--;
  return field;
}

bool pt_span_is(pt_span span, const char *word) {
  const size_t length = strlen(word);
  return (size_t)pt_span_length(span) == length &&
         strncasecmp_l(span.begin, word, length, pt_c_locale()) == 0;
}

pt_span pt_take_line(pt_span *text) {
  const char *newline = memchr(text->begin, '\n', (size_t)pt_span_length(*text));
  const pt_span line = {text->begin, newline ? newline : text->end};
  text->begin = newline ? newline + 1 : text->end;
  return line;
}

pt_span pt_take_word(pt_span *text) {
  pt_skip_blanks(text);
  const char *begin = text->begin;
  while (text->begin < text->end && !pt_is_blank(*text->begin)) text->begin++;
  return (pt_span){begin, text->begin};
}

locale_t pt_c_locale(void) {
  static _Thread_local locale_t locale;
  if (!locale) locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  return locale;
}

pt_span pt_take_comment(pt_span *line) {
  const char *end = line->end, *sign = line->begin;
  while (sign < end && *sign != '#') sign++;
  line->end = sign;
  return (pt_span){sign < end ? sign + 1 : end, end};
}

bool pt_is_one_of(const char *word, const char *words) {
  const size_t length = strlen(word);
  for (pt_span rest = pt_span_of(words); rest.begin < rest.end;) {
    const pt_span next = pt_take_word(&rest);
    if ((size_t)pt_span_length(next) == length && memcmp(next.begin, word, length) == 0)
      return true;
  }
  return false;
}

bool pt_ends_with(const char *text, const char *ending) {
  const size_t length = strlen(text), tail = strlen(ending);
  return length >= tail && pt_span_is(pt_span_of(text + length - tail), ending);
}
