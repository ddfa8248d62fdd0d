/* NMODL's words. Comments, TITLE, UNITSON and UNITSOFF never come out. Any bytes are accepted, so
 * that a file can be searched for its name without being judged. */
#pragma once

#include "base/text.h"

typedef enum {
  PT_TOKEN_END,
  PT_TOKEN_NAME, /* with its primes */
  PT_TOKEN_NUMBER,
  PT_TOKEN_STRING,
  PT_TOKEN_SIGN,     /* an operator, or any other byte */
  PT_TOKEN_VERBATIM, /* its text is the C */
  PT_TOKEN_UNCLOSED  /* its text opened a comment, a string or VERBATIM */
} pt_token_kind;

typedef struct {
  pt_token_kind kind;
  pt_span text;
  int line;
} pt_token;

typedef struct {
  pt_span rest;
  int line; /* starts as 1 */
} pt_lexer;

pt_token pt_next_token(pt_lexer *lexer);

/* Case counts. */
bool pt_token_is(pt_token token, const char *text);

/* After a "(": takes units, which are no tokens, and their ")". False if the line has none. */
bool pt_take_units(pt_lexer *lexer, pt_span *units);

static inline bool pt_is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
