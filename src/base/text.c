#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

__extension__ typedef unsigned __int128 uint128;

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

/* ---- Numbers ---- */

enum { SAFE_DIGITS = 19 }; /* that always fit 64 bits */

static bool take_minus(pt_span *text) {
  if (text->begin == text->end || (*text->begin != '-' && *text->begin != '+')) return false;
  return *text->begin++ == '-';
}

static void skip_zeros(pt_span *text) {
  while (text->begin < text->end && *text->begin == '0') text->begin++;
}

/* Appends digits to `number`, which wraps around past SAFE_DIGITS, and says how many. */
static int64_t take_digits(pt_span *text, uint64_t *number) {
  const char *const first = text->begin, *at = first;
  uint64_t sum = *number;
  for (; at < text->end && pt_is_digit(*at); at++) sum = 10 * sum + (uint64_t)(*at - '0');
  *number = sum;
  text->begin = at;
  return at - first;
}

static bool ends_word(pt_span rest) { return rest.begin == rest.end || pt_is_blank(*rest.begin); }

static bool take_signed(pt_span *text, int64_t *value) {
  pt_span rest = *text;
  const bool negative = take_minus(&rest);
  const char *const first = rest.begin;
  uint64_t size = 0;
  skip_zeros(&rest);
  if (take_digits(&rest, &size) > SAFE_DIGITS || size > INT64_MAX) return false;
  if (rest.begin == first || !ends_word(rest)) return false;
  *value = negative ? -(int64_t)size : (int64_t)size;
  *text = rest;
  return true;
}

bool pt_take_integer(pt_span *text, int64_t *value) {
  pt_skip_blanks(text);
  return take_signed(text, value);
}

static const uint64_t POWERS_OF_FIVE[] = {1,
                                          5,
                                          25,
                                          125,
                                          625,
                                          3125,
                                          15625,
                                          78125,
                                          390625,
                                          1953125,
                                          9765625,
                                          48828125,
                                          244140625,
                                          1220703125,
                                          6103515625,
                                          30517578125,
                                          152587890625,
                                          762939453125,
                                          3814697265625,
                                          19073486328125,
                                          95367431640625,
                                          476837158203125,
                                          2384185791015625,
                                          11920928955078125,
                                          59604644775390625,
                                          298023223876953125,
                                          1490116119384765625,
                                          7450580596923828125};

static double power_of_two(int64_t exponent) {
  const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* digits * 10^exponent in integer arithmetic, so that only the conversion at the end rounds.
 * strtod alone would take most of the time that reading a large matrix may. */
static double scale_exactly(uint64_t digits, int64_t exponent) {
  if (digits == 0) return 0;
  if (exponent >= 0)
    return (double)((uint128)digits * POWERS_OF_FIVE[exponent]) * power_of_two(exponent);

  const int up = __builtin_clzll(digits), down = __builtin_clzll(POWERS_OF_FIVE[-exponent]);
  const uint128 dividend = (uint128)(digits << up) << 62;
  const uint64_t divisor = POWERS_OF_FIVE[-exponent] << down;
  const uint64_t quotient = (uint64_t)(dividend / divisor);
  const bool inexact = (uint128)quotient * divisor != dividend;
  return (double)(int64_t)(quotient | inexact) * power_of_two(exponent + down - up - 62);
}

static bool is_exponent_letter(char c) { return c == 'e' || c == 'E' || c == 'd' || c == 'D'; }

static bool convert_with_strtod(pt_span number, double *value) {
  char copy[1200]; /* more than the longest double written out in full */
  const size_t length = (size_t)pt_span_length(number);
  if (length >= sizeof copy) return false;
  memcpy(copy, number.begin, length);
  copy[length] = '\0';
  char *letter = strpbrk(copy, "dD");
  if (letter) *letter = 'e';
  *value = strtod_l(copy, NULL, pt_c_locale());
  return true;
}

static bool take_finite(pt_span *text, double *size) {
  pt_span rest = *text;
  uint64_t digits = 0;
  int64_t decimals = 0, exponent = 0;

  skip_zeros(&rest);
  int64_t significant = take_digits(&rest, &digits);
  const bool has_whole_part = rest.begin > text->begin;
  if (rest.begin < rest.end && *rest.begin == '.') {
    const char *const fraction = ++rest.begin;
    if (significant == 0) skip_zeros(&rest);
    significant += take_digits(&rest, &digits);
    decimals = rest.begin - fraction;
  }
  if (!has_whole_part && decimals == 0) return false;
  if (!ends_word(rest) && !(is_exponent_letter(*rest.begin++) && take_signed(&rest, &exponent)))
    return false;

  const int64_t reach = (int64_t)PT_COUNT_OF(POWERS_OF_FIVE);
  if (significant <= SAFE_DIGITS && exponent > decimals - reach && exponent < decimals + reach)
    *size = scale_exactly(digits, exponent - decimals);
  else if (!convert_with_strtod((pt_span){text->begin, rest.begin}, size)) return false;
  *text = rest;
  return true;
}

bool pt_take_real(pt_span *text, double *value) {
  pt_skip_blanks(text);
  pt_span rest = *text;
  const bool negative = take_minus(&rest);
  double size = 0;
  if (ends_word(rest)) return false;
  if (!take_finite(&rest, &size)) {
    const pt_span word = pt_take_word(&rest);
    if (pt_span_is(word, "inf") || pt_span_is(word, "infinity")) size = INFINITY;
    else if (pt_span_is(word, "nan")) size = NAN;
    else return false;
  }
  *value = negative ? -size : size;
  *text = rest;
  return true;
}
