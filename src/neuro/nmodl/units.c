#include "neuro/nmodl/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/integers.h"
#include "base/number.h"
#include "neuro/nmodl/lexer.h"

#define AVOGADRO 6.02214076e23
#define CHARGE 1.602176634e-19
#define BOLTZMANN 1.380649e-23
#define PLANCK 6.62607015e-34

typedef struct {
  const char *names;
  double size, legacy_size; /* the second is 0 if they are the same */
} known_size;

static const known_size KNOWN[] = {
    {"m meter kg sec s second coul coulomb C K kelvin degC joule newton N amp ampere watt volt "
     "ohm mho siemens farad henry hertz hz pascal",
     1},
    {"pi", M_PI},
    {"mole avogadro", AVOGADRO, 6.022169e23},
    {"e", CHARGE, 1.6021917e-19},
    {"faraday", (CHARGE * AVOGADRO), 96485.309},
    {"k boltzmann", BOLTZMANN, 1.38064852e-23},
    {"R gasconstant", (BOLTZMANN * AVOGADRO), 8.3144598},
    {"planck", PLANCK, 6.626e-34},
    {"hbar", PLANCK / (2 * M_PI), 1.055e-34},
    {"c", 2.99792458e8},
    {"cal", 4.1868},
    {"minute min", 60},
    {"hour hr", 3600},
    {"cm", 1e-2},
    {"ms mm liter gram gm", 1e-3},
    {"us micron cc ml mg", 1e-6},
    {"nm", 1e-9},
    {"angstrom", 1e-10}};

static const known_size PREFIXES[] = {
    {"atto", 1e-18}, {"femto", 1e-15}, {"pico", 1e-12}, {"nano", 1e-9}, {"micro", 1e-6},
    {"milli", 1e-3}, {"centi", 1e-2},  {"deci", 1e-1},  {"deka", 1e1},  {"hecto", 1e2},
    {"kilo", 1e3},   {"mega", 1e6},    {"meg", 1e6},    {"giga", 1e9},  {"tera", 1e12}};

enum { LONGEST_NAME = 63, MOST_DEFINITIONS = 1000 };

/* NOLINTBEGIN(misc-no-recursion): a definition sees only those before it. */

/* 0 if the name is unknown. */
static double size_of_name(pt_job *job, const pt_units *units, const char *name, bool legacy) {
  const size_t length = strlen(name);
  pt_job_spend(job, 50 + units->count);
  for (size_t k = 0; k < PT_COUNT_OF(KNOWN); k++)
    if (pt_is_one_of(name, KNOWN[k].names))
      return legacy && KNOWN[k].legacy_size != 0 ? KNOWN[k].legacy_size : KNOWN[k].size;
  for (int k = 0; k < units->count && k < MOST_DEFINITIONS; k++) {
    const pt_unit_definition *definition = &units->definitions[k];
    if (pt_span_length(definition->name) == (int64_t)length &&
        memcmp(definition->name.begin, name, length) == 0)
      return pt_units_size(job, &(pt_units){units->definitions, k}, definition->meaning, legacy);
  }
  for (size_t k = 0; k < PT_COUNT_OF(PREFIXES); k++) {
    const size_t skipped = strlen(PREFIXES[k].names);
    if (strncmp(name, PREFIXES[k].names, skipped) == 0)
      return PREFIXES[k].size *
             (name[skipped] ? size_of_name(job, units, name + skipped, legacy) : 1);
  }
  return 0;
}

/* A name, perhaps in the plural, and a digit for its power. */
static double take_named(pt_job *job, const pt_units *units, pt_span *text, bool legacy) {
  char name[LONGEST_NAME + 1] = "";
  size_t length = 0;
  while (text->begin < text->end && pt_is_letter(*text->begin) && length < LONGEST_NAME)
    name[length++] = *text->begin++;
  double size = size_of_name(job, units, name, legacy);
  if (size == 0 && length > 1 && name[length - 1] == 's') {
    name[length - 1] = '\0';
    size = size_of_name(job, units, name, legacy);
    name[length - 1] = 's';
  }
  if (size == 0) PT_REJECT(job, "the unit '%s' is unknown; give the constant as a number", name);
  if (text->begin == text->end || !pt_is_digit(*text->begin)) return size;
  double power = 1;
  for (int k = *text->begin++ - '0'; k > 0; k--) power *= size;
  return power;
}

/* A thousandth is written 1-3. */
static double take_factor(pt_job *job, pt_span *text) {
  char digits[LONGEST_NAME + 2] = "";
  size_t length = 0;
  for (; text->begin < text->end && length < LONGEST_NAME; text->begin++) {
    const char c = *text->begin;
    const bool digit_follows = text->begin + 1 < text->end && pt_is_digit(text->begin[1]);
    const bool is_sign = (c == '-' || c == '+') && digit_follows;
    if (c == 'e')
      PT_REJECT(job, "NEURON takes an e in units for the elementary charge; write 1e-3 as 1-3");
    if (!pt_is_digit(c) && c != '.' && !is_sign) break;
    if (is_sign) digits[length++] = 'e';
    digits[length++] = c;
  }
  double factor;
  pt_span number = pt_span_of(digits);
  if (!pt_take_real(&number, &factor))
    PT_REJECT(job, "these units cannot be read; give the constant as a number");
  return factor;
}

double pt_units_size(pt_job *job, const pt_units *units, pt_span text, bool legacy) {
  double size = 1;
  bool below_the_line = false;
  while (text.begin < text.end) {
    const char c = *text.begin;
    if (pt_is_blank(c) || c == '-' || c == '*' || c == '/') {
      below_the_line |= c == '/';
      text.begin++;
      continue;
    }
    const double factor =
        pt_is_letter(c) ? take_named(job, units, &text, legacy) : take_factor(job, &text);
    size = below_the_line ? size / factor : size * factor;
  }
  return size;
}

/* NOLINTEND(misc-no-recursion) */

double pt_six_digits(double value) {
  char digits[32];
  const locale_t before = uselocale(pt_c_locale());
  snprintf(digits, sizeof digits, "%g", value);
  uselocale(before);
  pt_span text = pt_span_of(digits);
  pt_take_real(&text, &value);
  return value;
}
