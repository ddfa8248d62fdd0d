/* The words of a command, taken one after another. The first failure sticks, and what is taken
 * after it is a harmless value, so a command needs one check, at the end. All calls are local. */
#pragma once

#include <partita/md.h>
#include <string.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"
#include "md/model/styles.h"
#include "md/model/xyz.h"

typedef struct {
  char **words;  /* the first is the command's name */
  bool *options; /* which words open an option, once the usage has been matched */
  int count, next;
  bool open_ended; /* more words may follow, which are not known yet */
  pt_status status;
} pt_args;

typedef struct {
  int first, last;
} pt_range;

static inline bool pt_same(const char *a, const char *b) { return strcmp(a, b) == 0; }

static inline bool pt_more(const pt_args *args) {
  return args->status == PT_OK && args->next < args->count;
}

/* The next word, which is left in place; or "". */
static inline const char *pt_peek(const pt_args *args) {
  return pt_more(args) ? args->words[args->next] : "";
}

/* Fails, unless something has already. */
#define PT_REJECT(args, ...)                                                                       \
  do {                                                                                             \
    if ((args)->status == PT_OK) (args)->status = PT_FAIL(PT_ERR_INPUT, __VA_ARGS__);              \
  } while (0)

/* Whether a whole word is of that kind. Numbers are finite. */
bool pt_is_number(const char *word, double *value);
bool pt_is_integer(const char *word, int64_t *value);
bool pt_is_switch(const char *word, bool *value);

/* `what` names the word in messages, as in "a cutoff". */
const char *pt_take_text(pt_args *args, const char *what);
pt_name pt_take_name(pt_args *args);
double pt_take_number(pt_args *args, const char *what);
double pt_take_at_least(pt_args *args, const char *what, double least);
double pt_take_positive(pt_args *args, const char *what);
int64_t pt_take_whole(pt_args *args, const char *what, int64_t least, int64_t most);
pt_xyz pt_take_xyz(pt_args *args);
bool pt_take_switch(pt_args *args);

/* Takes the next word only if it is this one. */
bool pt_take_if(pt_args *args, const char *word);

/* The word's position in a list that ends with NULL. */
int pt_take_choice(pt_args *args, const char *const *choices);

/* A number from 1 to `count`, or one of *, N*, *N and M*N. */
void pt_take_span(pt_args *args, const char *what, int64_t count, int64_t *first, int64_t *last);
pt_range pt_take_types(pt_args *args, int count);

/* These also know labels. */
pt_range pt_take_atom_types(const pt_md *md, pt_args *args);
int pt_take_atom_type(const pt_md *md, pt_args *args);

pt_range pt_take_term_types(const pt_md *md, int kind, pt_args *args);

/* 0 if no type of that kind has it. */
int pt_find_label(const pt_md *md, int kind, pt_span label);

/* Gives 0 if there is none. */
uint32_t pt_find_group(const pt_md *md, const char *name);

/* Gives the group's bit. */
uint32_t pt_take_group(const pt_md *md, pt_args *args);

/* Goes to the values of an option's last use, if there is one. */
bool pt_seek(pt_args *args, const char *option);

/* Whether an option is there. */
bool pt_has_option(const pt_args *args, const char *option);

/* For options with one value. */
int64_t pt_whole_or(pt_args *args, const char *option, int64_t least, int64_t most,
                    int64_t otherwise);
double pt_at_least_or(pt_args *args, const char *option, double least, double otherwise);
const char *pt_text_or(const pt_args *args, const char *option, const char *otherwise);
bool pt_option_is(pt_args *args, const char *option, const char *value);
bool pt_switch_or(pt_args *args, const char *option, bool otherwise);

/* Refuses words that are left over. */
pt_status pt_finish(pt_args *args);
