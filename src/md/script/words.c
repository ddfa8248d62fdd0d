#include "md/script/words.h"

#include "md/md.h"
#include "md/script/formula.h"

enum { MOST_SUBSTITUTIONS = 10000 }; /* in one line; a variable's text may call for more */
enum { LONGEST_LINE = 1 << 24 };     /* after them */
static const char BLANKS[] = " \t\r\n\f\v";

static size_t quote_length(const char *text) {
  if (strncmp(text, "\"\"\"", 3) == 0) return 3;
  return *text == '"' || *text == '\'';
}

static char *closing_quote(const char *opening) {
  const size_t length = quote_length(opening);
  return length == 3 ? strstr(opening + 3, "\"\"\"") : strchr(opening + 1, *opening);
}

/* A quote that never closes is an ordinary character, as in "lmp's". */
static char *find_unquoted(char *text, char wanted) {
  for (; *text && *text != wanted; text++) {
    char *closing = quote_length(text) ? closing_quote(text) : NULL;
    if (closing) text = closing + quote_length(text) - 1;
  }
  return *text ? text : NULL;
}

void pt_cut_comment(char *line) {
  char *comment = find_unquoted(line, '#');
  if (comment) *comment = '\0';
}

/* The last character of what a $ begins; or NULL. */
static char *end_of_use(char *dollar) {
  if (dollar[1] == '{') return strchr(dollar, '}');
  if (dollar[1] != '(') return dollar[1] ? dollar + 1 : NULL;
  int depth = 0;
  for (char *c = dollar + 1; *c; c++) {
    depth += (*c == '(') - (*c == ')');
    if (depth == 0) return c;
  }
  return NULL;
}

static pt_status value_of_use(pt_md *md, char *dollar, char *last, pt_name *room,
                              const char **value) {
  if (last == dollar + 1) return pt_variable_text(md, (char[]){*last, '\0'}, room, value);
  *last = '\0';
  if (dollar[1] == '{') return pt_variable_text(md, dollar + 2, room, value);
  double number = 0;
  pt_format format = {"%.20g"};
  char *colon = strchr(dollar, ':');
  if (colon) {
    *colon = '\0';
    PT_PASS(pt_read_format(pt_span_of(colon + 1), false, "a formula", &format));
  }
  PT_PASS(pt_history_evaluate(md, dollar + 2, &number));
  snprintf(room->text, sizeof room->text, format.text, number);
  *value = room->text;
  return PT_OK;
}

/* A rehearsal's stand-in for a number will do for a whole word, but not for a part of a name. */
static pt_status value_in_line(pt_md *md, const char *line, char *dollar, char *last, pt_name *room,
                               const char **value) {
  pt_rehearsal *rehearsal = md->session.script.rehearsal;
  const bool is_word = (dollar == line || strchr(BLANKS, dollar[-1])) && strchr(BLANKS, last[1]);
  if (!rehearsal || is_word) return value_of_use(md, dollar, last, room, value);
  const bool guessed_before = rehearsal->guessed;
  rehearsal->guessed = false;
  PT_PASS(value_of_use(md, dollar, last, room, value));
  if (rehearsal->guessed) *value = PT_UNKNOWN_TEXT;
  rehearsal->guessed |= guessed_before;
  return PT_OK;
}

static pt_status splice(pt_list *string, int64_t at, int64_t removed, const char *text) {
  const int64_t added = (int64_t)strlen(text), tail = string->count - at - removed;
  if (removed && added > LONGEST_LINE - string->count)
    return PT_FAIL(PT_ERR_INPUT, "its variables make the line longer than %d MiB; shorten them",
                   LONGEST_LINE >> 20);
  if (!pt_list_extend(string, added, 1)) return PT_ERR_MEMORY;
  char *place = (char *)string->items + at;
  memmove(place + added, place + removed, (size_t)tail);
  memcpy(place, text, (size_t)added);
  string->count -= removed;
  return PT_OK;
}

static pt_status set_string(pt_list *string, const char *text) {
  const char end = '\0';
  string->count = 0;
  PT_PASS(PT_APPEND(string, end));
  return splice(string, 0, 0, text);
}

pt_status pt_check_uses(const char *text) {
  char *copy = NULL;
  pt_status status = pt_copy_text(&copy, text);
  for (char *at = copy, *last;
       status == PT_OK && (at = strstr(at, "$(")) && (last = end_of_use(at)); at = last + 1) {
    *last = '\0';
    at[strcspn(at, ":")] = '\0';
    status = pt_check_formula(at + 2);
  }
  pt_free(copy);
  return status;
}

pt_status pt_substitute(pt_md *md, const char *text, pt_list *out) {
  PT_PASS(pt_agree(md->ctx, set_string(out, text)));
  int64_t at = 0;
  for (int done = 0; done < MOST_SUBSTITUTIONS; done++) {
    char *dollar = find_unquoted((char *)out->items + at, '$');
    if (!dollar) return PT_OK;
    char *last = end_of_use(dollar);
    if (!last)
      return PT_FAIL(PT_ERR_INPUT, "'%.40s' is not complete; write $x, ${name} or $(formula)",
                     dollar);
    pt_name room;
    const char *value = NULL;
    PT_PASS(value_in_line(md, out->items, dollar, last, &room, &value));
    at = dollar - (char *)out->items;
    PT_PASS(pt_agree(md->ctx, splice(out, at, last + 1 - dollar, value)));
  }
  return PT_FAIL(PT_ERR_INPUT, "a variable's text refers to itself without end; break the circle");
}

/* Ends the word at `*rest`, and moves that past it. */
static pt_status take_word(char **rest, char **word) {
  const size_t quote = quote_length(*rest);
  char *end = quote ? closing_quote(*rest) : *rest + strcspn(*rest, BLANKS);
  if (!end) return PT_FAIL(PT_ERR_INPUT, "the quote at %.40s does not close; close it", *rest);
  if (end[quote] && !strchr(BLANKS, end[quote]))
    return PT_FAIL(PT_ERR_INPUT, "'%.40s' follows a quote directly; put a blank before it",
                   end + quote);
  *word = *rest + quote;
  *rest = end + quote + (end[quote] != '\0');
  *end = '\0';
  return PT_OK;
}

pt_status pt_split_words(char *line, pt_args *args) {
  const int64_t most = (int64_t)strlen(line) / 2 + 1;
  *args = (pt_args){.next = 1};
  PT_PASS(PT_NEW(args->words, most));
  PT_PASS(PT_NEW(args->options, most));
  for (line += strspn(line, BLANKS); *line && !args->open_ended; line += strspn(line, BLANKS)) {
    PT_PASS(take_word(&line, &args->words[args->count]));
    args->open_ended = strstr(args->words[args->count], PT_UNKNOWN_TEXT);
    args->count += !args->open_ended;
  }
  return PT_OK;
}

void pt_args_destroy(pt_args *args) {
  pt_free((void *)args->words);
  pt_free(args->options);
  *args = (pt_args){0};
}
