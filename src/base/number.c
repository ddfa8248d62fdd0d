#include "base/number.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

__extension__ typedef unsigned __int128 uint128;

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

/* Like pt_take_digits, eight at a time: as pairs, then fours, then all, within one word. */
static int64_t take_many_digits(pt_span *text, uint64_t *number) {
  const uint64_t each_byte = 0x0101010101010101U;
  const char *const first = text->begin;
  for (; pt_span_length(*text) >= 8; text->begin += 8) {
    uint64_t eight;
    memcpy(&eight, text->begin, sizeof eight);
    eight = le64toh(eight) ^ '0' * each_byte;
    if ((eight | (eight + 6 * each_byte)) & 0xf0 * each_byte) break;
    eight = (10 * eight + (eight >> 8)) & 0x00ff00ff00ff00ffU;
    eight = (100 * eight + (eight >> 16)) & 0x0000ffff0000ffffU;
    *number = 100000000 * *number + (uint32_t)(10000 * eight + (eight >> 32));
  }
  pt_take_digits(text, number);
  return text->begin - first;
}

static bool take_exponent(pt_span *text, int64_t *exponent) {
  const char letter = *text->begin++;
  return (letter == 'e' || letter == 'E' || letter == 'd' || letter == 'D') &&
         !pt_ends_word(*text) && pt_take_integer(text, exponent);
}

static bool take_finite(pt_span *text, double *size) {
  pt_span rest = *text;
  uint64_t digits = 0;
  int64_t decimals = 0, exponent = 0;

  pt_skip_zeros(&rest);
  int64_t significant = pt_take_digits(&rest, &digits);
  const bool has_whole_part = rest.begin > text->begin;
  if (rest.begin < rest.end && *rest.begin == '.') {
    const char *const fraction = ++rest.begin;
    if (significant == 0) pt_skip_zeros(&rest);
    significant += take_many_digits(&rest, &digits);
    decimals = rest.begin - fraction;
  }
  if (!has_whole_part && decimals == 0) return false;
  if (!pt_ends_word(rest) && !take_exponent(&rest, &exponent)) return false;

  const int64_t reach = (int64_t)PT_COUNT_OF(POWERS_OF_FIVE);
  if (significant <= PT_SAFE_DIGITS && exponent > decimals - reach && exponent < decimals + reach)
    *size = scale_exactly(digits, exponent - decimals);
  else if (!convert_with_strtod((pt_span){text->begin, rest.begin}, size)) return false;
  *text = rest;
  return true;
}

bool pt_take_real(pt_span *text, double *value) {
  pt_skip_blanks(text);
  pt_span rest = *text;
  const bool negative = pt_take_minus(&rest);
  double size = 0;
  if (pt_ends_word(rest)) return false;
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

bool pt_parse_finite(const char *text, double *value) {
  pt_span rest = pt_span_of(text);
  return pt_take_real(&rest, value) && isfinite(*value) && !pt_span_length(pt_take_word(&rest));
}
