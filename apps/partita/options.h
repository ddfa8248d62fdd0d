/* Command-line options from tables, which also give the help. Names are never abbreviated, so that
 * a new option cannot break a script. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_WORD_LISTS = 256 };

/* The words that follow each use of an option, up to the next option. */
typedef struct {
  char *const *first;
  int count;
} word_list;

typedef struct {
  int count;
  word_list lists[MOST_WORD_LISTS];
} word_lists;

/* The one target that is set tells the option's kind. A table ends with {0}. */
typedef struct {
  const char *name;
  const char *value; /* in the help; for a choice, its words joined by '|' */
  const char *help;
  bool *flag;
  const char **text;
  int64_t *count; /* from `least` to `most` */
  int64_t least, most;
  double *real; /* finite, and not negative */
  int *choice;  /* the word's position in `value` */
  word_lists *lists;
} option;

typedef enum { PARSED, PARSE_FAILED, HELP_WANTED, VERSION_WANTED } parse_result;

/* `tables` ends with NULL. `operand` takes the one argument that is no option; NULL allows none.
 * A failure leaves its message with complain(). */
parse_result parse_options(const char *command_name, char **arguments, const option *const *tables,
                           const char **operand);

void print_options(const option *table);
