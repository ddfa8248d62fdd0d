/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and DEEPEST bounds it. */
#include "md/script/formula.h"

#include "base/number.h"
#include "md/script/args.h"

enum { DEEPEST = 200, LOOSEST_ARITHMETIC = 5 };

typedef struct {
  pt_span word; /* empty for a number */
  double number;
} operand;

static pt_status unreadable(const char *at) {
  return PT_FAIL(PT_ERR_INPUT,
                 "a condition cannot be read at '%.60s'; it compares numbers or "
                 "words, and arithmetic goes in $(...)",
                 at);
}

static const char *past_blanks(const char *at) { return at + strspn(at, " \t\r\n"); }

static pt_status combine(const pt_operation *operation, operand *a, operand b) {
  double numbers[] = {a->number, b.number};
  if (a->word.begin || b.word.begin) {
    const int64_t length = pt_span_length(a->word);
    if (!a->word.begin || !b.word.begin ||
        !(pt_same(operation->name, "==") || pt_same(operation->name, "!=")))
      return PT_FAIL(PT_ERR_INPUT,
                     "a condition uses '%.*s' as a number; compare words with words, by == or !=",
                     (int)pt_span_length(a->word.begin ? a->word : b.word),
                     a->word.begin ? a->word.begin : b.word.begin);
    numbers[0] = length == pt_span_length(b.word) &&
                 memcmp(a->word.begin, b.word.begin, (size_t)length) == 0;
    numbers[1] = 1;
  }
  PT_PASS(pt_apply_operation(operation, numbers));
  *a = (operand){.number = numbers[0]};
  return PT_OK;
}

static pt_status parse(const char **at, int binding, int depth, operand *out);

static pt_status parse_operand(const char **at, int depth, operand *out) {
  const char *first = past_blanks(*at);
  *at = first + 1;
  if (*first == '!') {
    PT_PASS(parse(at, PT_TIGHTEST_BINDING, depth, out));
    return combine(pt_find_operator(first, 1), out, (operand){0});
  }
  if (*first == '(') {
    PT_PASS(parse(at, 1, depth, out));
    if (**at != ')') return unreadable(*at);
    ++*at;
    return PT_OK;
  }
  *at = first + strcspn(first, " \t\r\n()=!<>&|");
  pt_span word = {first, *at};
  *out = (operand){word};
  if (first == *at) return unreadable(first);
  if (!strchr("0123456789.-+", *first)) return PT_OK;
  *out = (operand){0};
  return pt_take_real(&word, &out->number) && word.begin == word.end ? PT_OK : unreadable(first);
}

static pt_status parse(const char **at, int binding, int depth, operand *out) {
  if (depth > DEEPEST) return unreadable(*at);
  PT_PASS(parse_operand(at, depth + 1, out));
  for (;;) {
    *at = past_blanks(*at);
    const pt_operation *infix = pt_find_operator(*at, 2);
    if (!infix || infix->binding < binding || infix->binding >= LOOSEST_ARITHMETIC) return PT_OK;
    operand right;
    *at += strlen(infix->name);
    PT_PASS(parse(at, infix->binding + 1, depth + 1, &right));
    PT_PASS(combine(infix, out, right));
  }
}

pt_status pt_test_condition(const char *text, bool *holds) {
  const char *at = text;
  operand result;
  PT_PASS(parse(&at, 1, 0, &result));
  if (*at || result.word.begin) return unreadable(*at ? at : text);
  *holds = result.number != 0;
  return PT_OK;
}
/* NOLINTEND(misc-no-recursion) */
