#include "neuro/nmodl/lexer.h"

#include <string.h>

#include "base/integers.h"

static char ahead(const pt_lexer *lexer, int64_t distance) {
  if (distance >= pt_span_length(lexer->rest)) return '\0';
  return lexer->rest.begin[distance];
}

static bool at_end(const pt_lexer *lexer) { return lexer->rest.begin == lexer->rest.end; }

static bool at_line_end(const pt_lexer *lexer) {
  return at_end(lexer) || *lexer->rest.begin == '\n' || *lexer->rest.begin == '\r';
}

static void step(pt_lexer *lexer) {
  const char c = *lexer->rest.begin++;
  lexer->line += c == '\n' || (c == '\r' && ahead(lexer, 0) != '\n');
}

static bool take(pt_lexer *lexer, const char *text) {
  const size_t length = strlen(text);
  if (pt_span_length(lexer->rest) < (int64_t)length) return false;
  if (memcmp(lexer->rest.begin, text, length) != 0) return false;
  lexer->rest.begin += length;
  return true;
}

static bool take_through(pt_lexer *lexer, const char *closing, pt_span *inside) {
  *inside = (pt_span){lexer->rest.begin, lexer->rest.begin};
  for (; !at_end(lexer); step(lexer), inside->end++)
    if (take(lexer, closing)) return true;
  return false;
}

static void skip_line(pt_lexer *lexer) {
  while (!at_line_end(lexer)) step(lexer);
}

static void skip_space(pt_lexer *lexer) {
  enum { DOS_END_OF_FILE = 0x1a };
  while (!at_end(lexer)) {
    const char c = ahead(lexer, 0);
    if (c == ':' || c == '?') skip_line(lexer);
    else if (pt_is_blank(c) || c == '\n' || c == '\f' || c == DOS_END_OF_FILE) step(lexer);
    else return;
  }
}

static void skip_digits(pt_lexer *lexer) {
  while (pt_is_digit(ahead(lexer, 0))) step(lexer);
}

static void take_number(pt_lexer *lexer) {
  skip_digits(lexer);
  if (take(lexer, ".")) skip_digits(lexer);
  const int marks = ahead(lexer, 1) == '-' || ahead(lexer, 1) == '+' ? 2 : 1;
  if ((ahead(lexer, 0) == 'e' || ahead(lexer, 0) == 'E') && pt_is_digit(ahead(lexer, marks))) {
    lexer->rest.begin += marks;
    skip_digits(lexer);
  }
}

static void take_name(pt_lexer *lexer) {
  while (pt_is_letter(ahead(lexer, 0)) || pt_is_digit(ahead(lexer, 0)) || ahead(lexer, 0) == '_')
    step(lexer);
  while (ahead(lexer, 0) == '\'') step(lexer);
}

static void take_sign(pt_lexer *lexer) {
  static const char *const LONG[] = {"<->", "->", "<<", "<=", ">=", "==", "!=", "&&", "||"};
  for (size_t k = 0; k < PT_COUNT_OF(LONG); k++)
    if (take(lexer, LONG[k])) return;
  step(lexer);
}

static pt_token next_word(pt_lexer *lexer) {
  skip_space(lexer);
  pt_token token = {PT_TOKEN_END, {lexer->rest.begin, lexer->rest.begin}, lexer->line};
  const char c = ahead(lexer, 0);
  if (at_end(lexer)) return token;
  if (pt_is_letter(c)) {
    token.kind = PT_TOKEN_NAME;
    take_name(lexer);
  } else if (pt_is_digit(c) || (c == '.' && pt_is_digit(ahead(lexer, 1)))) {
    token.kind = PT_TOKEN_NUMBER;
    take_number(lexer);
  } else {
    token.kind = PT_TOKEN_SIGN;
    take_sign(lexer);
  }
  token.text.end = lexer->rest.begin;
  return token;
}

static pt_token enclosed(pt_lexer *lexer, pt_token opening, const char *closing,
                         pt_token_kind kind) {
  pt_span inside;
  if (take_through(lexer, closing, &inside)) return (pt_token){kind, inside, opening.line};
  return (pt_token){PT_TOKEN_UNCLOSED, opening.text, opening.line};
}

pt_token pt_next_token(pt_lexer *lexer) {
  for (;;) {
    const pt_token token = next_word(lexer);
    if (pt_token_is(token, "\"")) return enclosed(lexer, token, "\"", PT_TOKEN_STRING);
    if (pt_token_is(token, "VERBATIM"))
      return enclosed(lexer, token, "ENDVERBATIM", PT_TOKEN_VERBATIM);
    if (pt_token_is(token, "COMMENT")) {
      const pt_token comment = enclosed(lexer, token, "ENDCOMMENT", PT_TOKEN_STRING);
      if (comment.kind == PT_TOKEN_UNCLOSED) return comment;
      skip_line(lexer);
    } else if (pt_token_is(token, "TITLE")) {
      skip_line(lexer);
    } else if (!pt_token_is(token, "UNITSON") && !pt_token_is(token, "UNITSOFF")) {
      return token;
    }
  }
}

bool pt_token_is(pt_token token, const char *text) {
  const size_t length = strlen(text);
  return (token.kind == PT_TOKEN_NAME || token.kind == PT_TOKEN_SIGN) &&
         pt_span_length(token.text) == (int64_t)length &&
         memcmp(token.text.begin, text, length) == 0;
}

bool pt_take_units(pt_lexer *lexer, pt_span *units) {
  *units = (pt_span){lexer->rest.begin, lexer->rest.begin};
  for (; !at_line_end(lexer); step(lexer), units->end++)
    if (take(lexer, ")")) return true;
  return false;
}
