/* What the parsers of expressions, statements and declarations share. */
#pragma once

#include "neuro/nmodl/lexer.h"
#include "neuro/nmodl/syntax.h"
#include "neuro/nmodl/units.h"

typedef struct pt_scope {
  pt_symbol *symbol;
  const struct pt_scope *outer;
} pt_scope;

typedef struct {
  pt_job *job;
  pt_source *source;
  pt_lexer lexer;
  pt_token token; /* the next to be taken */
  pt_units units;
  pt_block *block;
  const pt_scope *scope;
  int depth;
  bool in_index, in_equation;
  bool has_verbatim, has_equations, claims_thread_safety;
} pt_parser;

/* Tokens. */
void pt_parser_advance(pt_parser *p);
bool pt_parser_accept(pt_parser *p, const char *text);
void pt_parser_expect(pt_parser *p, const char *text);
_Noreturn void pt_parser_miss(pt_parser *p, const char *expected);
/* Refuses the next token if it is a keyword outside the subset. */
void pt_parser_screen(pt_parser *p);
const char *pt_parse_name(pt_parser *p);
double pt_parse_number(pt_parser *p);
int pt_parse_count(pt_parser *p, int most);
/* Empty if no "(" comes next. */
pt_span pt_parse_units(pt_parser *p);
/* Takes VERBATIM, if it does nothing but perhaps return, and says whether it does that. */
bool pt_parse_verbatim(pt_parser *p);

/* Around whatever recurses. */
void pt_parser_descend(pt_parser *p);
static inline void pt_parser_ascend(pt_parser *p) { p->depth--; }

/* Symbols. The first two make a name of the whole file, if there is none yet. */
pt_symbol *pt_file_symbol(pt_parser *p, const char *name);
pt_symbol *pt_visible_symbol(pt_parser *p, const char *name);
pt_symbol *pt_local_symbol(pt_parser *p, const char *name);
void pt_parse_length(pt_parser *p, pt_symbol *symbol);
void pt_note_unknown(pt_parser *p, const pt_symbol *symbol);

pt_expression *pt_parse_expression(pt_parser *p);
pt_expression *pt_parse_index(pt_parser *p);
pt_expression *pt_parse_variable(pt_parser *p, const char *name);
pt_expression *pt_parse_call(pt_parser *p, const char *name);

/* From "{" to "}". */
const pt_statement *pt_parse_body(pt_parser *p);
