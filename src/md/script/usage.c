#include "md/script/usage.h"

#include <stdio.h>

#include "base/text.h"
#include "md/output/reference.h"

static const char SIGILS[] = "$#%~?&";

static bool is_mark(pt_span term, const char *marks) {
  return pt_span_length(term) == 1 && strchr(marks, *term.begin);
}

static bool fits_one(pt_span term, const char *word) {
  double number;
  int64_t whole;
  bool flag;
  switch (*term.begin) {
  case '$': return true;
  case '#': return pt_is_number(word, &number);
  case '%': return pt_is_integer(word, &whole);
  case '~': return pt_is_number(word, &number) || strncmp(word, "v_", 2) == 0;
  case '&': return pt_is_reference(word);
  case '?': return pt_is_switch(word, &flag);
  default:
    return strlen(word) == (size_t)pt_span_length(term) &&
           memcmp(word, term.begin, strlen(word)) == 0;
  }
}

static bool fits(pt_span term, const pt_args *args) {
  while (pt_more(args) && term.begin < term.end) {
    const char *bar = memchr(term.begin, '|', (size_t)pt_span_length(term));
    if (fits_one((pt_span){term.begin, bar ? bar : term.end}, pt_peek(args))) return true;
    term.begin = bar ? bar + 1 : term.end;
  }
  return false;
}

/* Passes the rest of a list, and says whether another follows within the same brackets. */
static bool skip_list(pt_span *usage) {
  for (int depth = 0;;) {
    const pt_span term = pt_take_word(usage);
    depth += is_mark(term, "([{") - is_mark(term, ")]}");
    if (depth < 0) return false;
    if (depth == 0 && is_mark(term, "|")) return true;
  }
}

/* Moves to the list that the next word opens, or else past the closing bracket. */
static bool choose_list(pt_span *usage, const pt_args *args) {
  do {
    pt_span list = *usage;
    if (fits(pt_take_word(&list), args)) return true;
  } while (skip_list(usage));
  return false;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as a usage's brackets. */
static bool match_list(pt_span usage, pt_args *args);

static bool match_brackets(char opening, pt_span inside, pt_args *args) {
  bool found = false;
  for (pt_span list = inside; (!found || opening == '{') && choose_list(&list, args);
       list = inside) {
    args->options[args->next] |= opening != '(' && !pt_is_reference(pt_peek(args));
    if (!match_list(list, args)) return false;
    found = true;
  }
  return found || opening != '(';
}

static bool match_list(pt_span usage, pt_args *args) {
  for (;;) {
    const pt_span term = pt_take_word(&usage);
    if (term.begin == term.end || is_mark(term, "|)]}")) return true;
    if (pt_span_is(term, "...")) {
      args->next = args->count;
    } else if (is_mark(term, "([{")) {
      if (!match_brackets(*term.begin, usage, args)) return false;
      while (skip_list(&usage)) {
      }
    } else {
      if (!fits(term, args)) return false;
      args->next++;
    }
  }
}
/* NOLINTEND(misc-no-recursion) */

static void describe(const pt_args *args, const char *usage, char *text, size_t size) {
  size_t length = 0;
  for (int k = 0; k < args->next && length < size / 2; k++)
    length += (size_t)snprintf(text + length, size - length, "%.96s ", args->words[k]);
  for (const char *c = usage; *c && length + 1 < size; c++) {
    const bool beside_bracket = *c == ' ' && (strchr("([{", c[-1]) || strchr(")]}", c[1]));
    if (!strchr(SIGILS, *c) && !beside_bracket) text[length++] = *c;
  }
  if (length > 0 && text[length - 1] == ' ') length--;
  text[length] = '\0';
}

pt_status pt_match_usage(pt_args *args, const char *usage) {
  pt_args trial = *args;
  const bool matched = match_list(pt_span_of(usage), &trial);
  if (!pt_more(&trial) && (matched || args->open_ended)) return PT_OK;
  char form[1024];
  describe(args, usage, form, sizeof form);
  if (!pt_more(&trial))
    return PT_FAIL(PT_ERR_INPUT, "%s lacks a word at its end; write: %s", args->words[0], form);
  return PT_FAIL(PT_ERR_INPUT, "%s does not support '%.200s' there; write: %s", args->words[0],
                 pt_peek(&trial), form);
}

void pt_print_usage(FILE *out, const char *command, const char *style, const char *usage) {
  char form[1024];
  describe(&(pt_args){0}, usage, form, sizeof form);
  fprintf(out, "%s%s%s%s%s\n", command, *style ? " " : "", style, *form ? " " : "", form);
}

pt_status pt_check_words(pt_args *args, bool (*is_known)(const char *word), const char *what) {
  char unknown[1024] = "";
  int count = 0;
  for (size_t length = 0; pt_more(args) && length < sizeof unknown - 128; args->next++)
    if (!is_known(pt_peek(args)))
      length += (size_t)snprintf(unknown + length, sizeof unknown - length, "%s'%.96s'",
                                 count++ ? ", " : "", pt_peek(args));
  if (count == 0) return args->status;
  return PT_FAIL(PT_ERR_INPUT, "the %s%s %s %s not supported; the manual lists those that are",
                 what, count > 1 ? "s" : "", unknown, count > 1 ? "are" : "is");
}
