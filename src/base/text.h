/* Words in a line of text. Nothing here depends on the locale. */
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>

/* Characters that belong to someone else, with no terminator. */
typedef struct {
  const char *begin, *end;
} pt_span;

/* Quotes the start of a span in a message: printf("found " PT_QUOTE, PT_QUOTED(word)). */
#define PT_QUOTE "'%.*s'"
#define PT_QUOTED(span) (pt_span_length(span) < 40 ? (int)pt_span_length(span) : 40), (span).begin

static inline int64_t pt_span_length(pt_span span) { return span.end - span.begin; }
static inline bool pt_is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
static inline bool pt_is_digit(char c) { return c >= '0' && c <= '9'; }

static inline void pt_skip_blanks(pt_span *text) {
  while (text->begin < text->end && pt_is_blank(*text->begin)) text->begin++;
}

pt_span pt_span_of(const char *text);

/* Up to `length` characters from position `from`, without the blanks around them. */
pt_span pt_span_field(pt_span text, int64_t from, int64_t length);

/* Compares without regard to case. */
bool pt_span_is(pt_span span, const char *word);

/* Whether `word` is among the blank-separated `words`. Case counts. */
bool pt_is_one_of(const char *word, const char *words);

/* Without regard to case. */
bool pt_ends_with(const char *text, const char *ending);

/* Takes the next line off the front of `text`, and gives it without its LF. */
pt_span pt_take_line(pt_span *text);

/* Takes the next word off the front of `text`. It is empty if there is none. */
pt_span pt_take_word(pt_span *text);

/* Takes a # and all after it off the end of `line`, and gives what followed the #. */
pt_span pt_take_comment(pt_span *line);

/* For uselocale, around the printing of numbers into files. */
locale_t pt_c_locale(void);
