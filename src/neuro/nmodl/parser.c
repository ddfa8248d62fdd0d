#include "neuro/nmodl/parser.h"

#include <string.h>

#include "base/integers.h"
#include "base/number.h"

enum { LONGEST_NAME = 200, DEEPEST = 400, LONGEST_ARRAY = 10000 };

#define UNSUPPORTED                                                                                \
  "AFTER ARTIFICIAL_CELL BBCOREPOINTER BEFORE CONDUCTANCE CONSTRUCTOR DESTRUCTOR DISCRETE "        \
  "EXTERNAL FORALL FOR_NETCONS FUNCTION_TABLE IFERROR INCLUDE LAG LONGITUDINAL_DIFFUSION MATCH "   \
  "PARTIAL PLOT POINTER RANDOM RESET SECTION SENS SOLVEFOR STEPPED TERMINAL WATCH"

void pt_parser_advance(pt_parser *p) {
  p->job->line = p->token.line;
  p->token = pt_next_token(&p->lexer);
  if (p->token.kind == PT_TOKEN_UNCLOSED)
    PT_REJECT_AT(p->job, p->token.line, PT_QUOTE " has no end; close it", PT_QUOTED(p->token.text));
}

bool pt_parser_accept(pt_parser *p, const char *text) {
  if (!pt_token_is(p->token, text)) return false;
  pt_parser_advance(p);
  return true;
}

void pt_parser_miss(pt_parser *p, const char *expected) {
  const pt_token token = p->token;
  if (token.kind == PT_TOKEN_END) PT_REJECT(p->job, "the file ends early; expected %s", expected);
  p->job->line = token.line;
  if (token.kind == PT_TOKEN_VERBATIM || token.kind == PT_TOKEN_STRING)
    PT_REJECT(p->job, "found %s; expected %s",
              token.kind == PT_TOKEN_STRING ? "a string" : "VERBATIM", expected);
  const unsigned char first = (unsigned char)*token.text.begin;
  if (first < ' ' || first > '~')
    PT_REJECT(p->job, "found the byte 0x%02x; expected %s, in ASCII", first, expected);
  pt_span found = token.text;
  if (first == ',' && p->lexer.rest.begin < p->lexer.rest.end && pt_is_digit(*found.end))
    found = (pt_span){found.begin - (token.line > 1), found.end + 1}; /* it may be a decimal one */
  PT_REJECT(p->job, "found " PT_QUOTE "; expected %s", PT_QUOTED(found), expected);
}

void pt_parser_expect(pt_parser *p, const char *text) {
  if (pt_parser_accept(p, text)) return;
  const char *quoted = pt_arena_print(&p->job->arena, "'%s'", text);
  pt_parser_miss(p, quoted ? quoted : text);
}

void pt_parser_screen(pt_parser *p) {
  char word[32] = "";
  const int64_t length = pt_span_length(p->token.text);
  if (p->token.kind != PT_TOKEN_NAME || length >= (int64_t)sizeof word) return;
  memcpy(word, p->token.text.begin, (size_t)length);
  if (pt_is_one_of(word, UNSUPPORTED))
    PT_REJECT_AT(p->job, p->token.line, "%s is not supported; write the mechanism without it",
                 word);
}

const char *pt_parse_name(pt_parser *p) {
  const pt_span text = p->token.text;
  if (p->token.kind != PT_TOKEN_NAME) pt_parser_miss(p, "a name");
  if (pt_span_length(text) > LONGEST_NAME) pt_parser_miss(p, "a shorter name");
  char *name = PT_MAKE(p->job, char, pt_span_length(text) + 1);
  memcpy(name, text.begin, (size_t)pt_span_length(text));
  pt_parser_advance(p);
  return name;
}

double pt_parse_number(pt_parser *p) {
  const double sign = pt_parser_accept(p, "-") ? -1 : 1;
  if (sign > 0) pt_parser_accept(p, "+");
  if (p->token.kind == PT_TOKEN_NAME) {
    const pt_symbol *symbol = pt_file_symbol(p, pt_parse_name(p));
    if (symbol->role != PT_DEFINED)
      PT_REJECT(p->job, "found '%s'; expected a number, or a name from DEFINE", symbol->name);
    return sign * symbol->start;
  }
  double value;
  pt_span text = p->token.text;
  if (p->token.kind != PT_TOKEN_NUMBER || !pt_take_real(&text, &value) || !isfinite(value))
    pt_parser_miss(p, "a finite number");
  pt_parser_advance(p);
  return sign * value;
}

int pt_parse_count(pt_parser *p, int most) {
  const double count = pt_parse_number(p);
  if (count < 1 || count > most || count != floor(count))
    PT_REJECT(p->job, "the count is %g; give a whole number from 1 to %d", count, most);
  return (int)count;
}

pt_span pt_parse_units(pt_parser *p) {
  pt_span units = {0};
  if (!pt_token_is(p->token, "(")) return units;
  if (!pt_take_units(&p->lexer, &units))
    PT_REJECT_AT(p->job, p->token.line, "the units have no ')'; close them on their line");
  pt_parser_advance(p);
  return units;
}

/* Past a comment of C, if one starts here. */
static const char *after_c_comment(const char *at, const char *end) {
  if (end - at < 2 || at[0] != '/' || (at[1] != '*' && at[1] != '/')) return at;
  const char *closing = at[1] == '*' ? "*/" : "\n";
  const char *found = memmem(at + 2, (size_t)(end - at - 2), closing, strlen(closing));
  return found ? found + strlen(closing) : end;
}

bool pt_parse_verbatim(pt_parser *p) {
  char code[16] = "";
  size_t length = 0;
  const pt_span text = p->token.text;
  for (const char *at = text.begin; at < text.end && length < sizeof code - 1;) {
    const char *after = after_c_comment(at, text.end);
    if (after == at && *at && !pt_is_blank(*at) && *at != '\n') code[length++] = *at;
    at = after == at ? at + 1 : after;
  }
  p->has_verbatim = true;
  const bool returns = p->block && pt_is_one_of(code, "return0; return; return(0);");
  if (length && !returns)
    PT_REJECT_AT(p->job, p->token.line, "VERBATIM with C code is not supported; write it in NMODL");
  pt_parser_advance(p);
  return length > 0;
}

void pt_parser_descend(pt_parser *p) {
  if (++p->depth > DEEPEST)
    PT_REJECT(p->job, "this is nested more than %d deep; split it up", DEEPEST);
}

static pt_symbol *new_symbol(pt_parser *p, const char *name) {
  pt_symbol *symbol = PT_MAKE(p->job, pt_symbol, 1);
  *symbol = (pt_symbol){name, p->job->line};
  PT_PUSH(p->job, p->source->symbols, p->source->symbol_count, symbol);
  return symbol;
}

pt_symbol *pt_file_symbol(pt_parser *p, const char *name) {
  pt_symbol *symbol = pt_dictionary_find(&p->source->names, name);
  if (symbol) return symbol;
  symbol = new_symbol(p, name);
  pt_job_check(p->job, pt_dictionary_add(&p->source->names, &p->job->arena, name, symbol));
  return symbol;
}

pt_symbol *pt_visible_symbol(pt_parser *p, const char *name) {
  for (const pt_scope *scope = p->scope; scope; scope = scope->outer) {
    pt_job_spend(p->job, 1);
    if (strcmp(scope->symbol->name, name) == 0) return scope->symbol;
  }
  return pt_file_symbol(p, name);
}

pt_symbol *pt_local_symbol(pt_parser *p, const char *name) {
  pt_scope *scope = PT_MAKE(p->job, pt_scope, 1);
  *scope = (pt_scope){new_symbol(p, name), p->scope};
  scope->symbol->role = PT_TEMPORARY;
  p->scope = scope;
  return scope->symbol;
}

void pt_parse_length(pt_parser *p, pt_symbol *symbol) {
  if (!pt_parser_accept(p, "[")) return;
  symbol->length = pt_parse_count(p, LONGEST_ARRAY);
  pt_parser_expect(p, "]");
}

void pt_note_unknown(pt_parser *p, const pt_symbol *symbol) {
  pt_symbols *unknowns = &p->block->unknowns;
  pt_job_spend(p->job, unknowns->count);
  for (int k = 0; k < unknowns->count; k++)
    if (unknowns->items[k] == symbol) return;
  PT_PUSH(p->job, unknowns->items, unknowns->count, symbol);
}
