#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const option *find_option(const option *const *tables, const char *name, size_t length) {
  for (; *tables; tables++)
    for (const option *known = *tables; known->name; known++)
      if (strlen(known->name) == length && strncmp(known->name, name, length) == 0) return known;
  return NULL;
}

static bool set_choice(const option *known, const char *value) {
  const char *word = known->value;
  for (int position = 0; *word; position++) {
    const size_t length = strcspn(word, "|");
    if (strlen(value) == length && strncmp(word, value, length) == 0) {
      *known->choice = position;
      return true;
    }
    word += length + (word[length] == '|');
  }
  complain("%s cannot be '%s'; give %s", known->name, value, known->value);
  return false;
}

static bool set_count(const option *known, const char *value) {
  char *end = NULL;
  errno = 0;
  *known->count = strtoll(value, &end, 10);
  if (!*end && !errno && *known->count >= known->least && *known->count <= known->most) return true;
  if (known->most == INT64_MAX)
    complain("%s cannot be '%s'; give a whole number from %" PRId64, known->name, value,
             known->least);
  else
    complain("%s cannot be '%s'; give a whole number from %" PRId64 " to %" PRId64, known->name,
             value, known->least, known->most);
  return false;
}

static bool set_real(const option *known, const char *value) {
  char *end = NULL;
  *known->real = strtod(value, &end);
  if (!*end && isfinite(*known->real) && *known->real >= 0) return true;
  complain("%s cannot be '%s'; give a finite number that is not negative", known->name, value);
  return false;
}

static bool set_option(const option *known, const char *value) {
  if (known->flag) {
    if (value) complain("%s takes no value; leave out '=%s'", known->name, value);
    *known->flag = true;
    return !value;
  }
  if (!value || !*value) {
    complain("%s needs a value; write %s %s", known->name, known->name, known->value);
    return false;
  }
  if (known->choice) return set_choice(known, value);
  if (known->count) return set_count(known, value);
  if (known->real) return set_real(known, value);
  *known->text = value;
  return true;
}

/* A negative number is a value. Gives how many words it took, or 0 after a failure. */
static int take_list(const option *known, char *const *words) {
  int count = 0;
  while (words[count] && (words[count][0] != '-' || strspn(words[count] + 1, "0123456789.")))
    count++;
  if (count == 0) complain("%s needs a value; write %s %s", known->name, known->name, known->value);
  if (known->lists->count == MOST_WORD_LISTS) {
    complain("%s is given over %d times; put the rest in a file", known->name, MOST_WORD_LISTS);
    return 0;
  }
  known->lists->lists[known->lists->count++] = (word_list){words, count};
  return count;
}

/* Gives how many of the words after it the option took, or -1 after a failure. */
static int take_option(const option *known, const char *attached, char *const *words) {
  if (known->lists) {
    const int count = take_list(known, attached ? (char *[]){NULL} : words);
    return count ? count : -1;
  }
  const bool follows = !attached && !known->flag && *words && strncmp(*words, "--", 2) != 0;
  return set_option(known, follows ? *words : attached) ? follows : -1;
}

parse_result parse_options(const char *command_name, char **arguments, const option *const *tables,
                           const char **operand) {
  for (bool options_ended = false; *arguments; arguments++) {
    const char *word = *arguments;
    if (options_ended || word[0] != '-') {
      if (!operand || *operand) {
        complain("unexpected argument '%s'; see partita %s --help", word, command_name);
        return PARSE_FAILED;
      }
      *operand = word;
      continue;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) return HELP_WANTED;
    if (strcmp(word, "--version") == 0) return VERSION_WANTED;
    options_ended = strcmp(word, "--") == 0;
    if (options_ended) continue;

    const size_t length = strcspn(word, "=");
    const option *known = find_option(tables, word, length);
    if (!known) {
      complain("unknown option '%.*s'; see partita %s --help", (int)length, word, command_name);
      return PARSE_FAILED;
    }
    const int taken = take_option(known, word[length] ? word + length + 1 : NULL, arguments + 1);
    if (taken < 0) return PARSE_FAILED;
    arguments += taken;
  }
  return PARSED;
}

void print_options(const option *table) {
  for (; table->name; table++) {
    if (!table->help) continue;
    char both[64];
    snprintf(both, sizeof both, "%s %s", table->name, table->value ? table->value : "");
    if (strlen(both) < 30) printf("  %-30s%s\n", both, table->help);
    else printf("  %s\n%32s%s\n", both, "", table->help);
  }
}
