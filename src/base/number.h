/* Numbers in a line of text. The common paths are inline, because a matrix has millions of them. */
#pragma once

#include "base/text.h"

enum { PT_SAFE_DIGITS = 19 }; /* that always fit 64 bits */

static inline bool pt_ends_word(pt_span rest) {
  return rest.begin == rest.end || pt_is_blank(*rest.begin);
}

/* Takes a sign, if there is one, and says whether it was a minus. */
static inline bool pt_take_minus(pt_span *text) {
  if (text->begin == text->end || (*text->begin != '-' && *text->begin != '+')) return false;
  return *text->begin++ == '-';
}

static inline void pt_skip_zeros(pt_span *text) {
  while (text->begin < text->end && *text->begin == '0') text->begin++;
}

/* Appends digits to `number`, which wraps around past PT_SAFE_DIGITS, and says how many. */
static inline int64_t pt_take_digits(pt_span *text, uint64_t *number) {
  const char *const first = text->begin;
  for (; text->begin < text->end && pt_is_digit(*text->begin); text->begin++)
    *number = 10 * *number + (uint64_t)(*text->begin - '0');
  return text->begin - first;
}

/* Both take the next word off the front of `text` if all of it is a number, and else only the
 * blanks. A real is correctly rounded, may have Fortran's D for E, and may be "nan" or "inf". */

static inline bool pt_take_integer(pt_span *text, int64_t *value) {
  pt_skip_blanks(text);
  pt_span rest = *text;
  const bool negative = pt_take_minus(&rest);
  const char *const first = rest.begin;
  uint64_t size = 0;
  pt_skip_zeros(&rest);
  if (pt_take_digits(&rest, &size) > PT_SAFE_DIGITS || size > INT64_MAX) return false;
  if (rest.begin == first || !pt_ends_word(rest)) return false;
  *value = negative ? -(int64_t)size : (int64_t)size;
  *text = rest;
  return true;
}

bool pt_take_real(pt_span *text, double *value);

/* Whether all of `text`, but for blanks, is a finite number. */
bool pt_parse_finite(const char *text, double *value);
