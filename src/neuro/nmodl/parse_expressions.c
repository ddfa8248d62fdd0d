#include <string.h>

#include "base/integers.h"
#include "neuro/nmodl/parser.h"

enum { HIGHEST_TREE = 1000, UNARY = 6 };

static const struct {
  const char *text;
  pt_expression_kind kind;
  int precedence;
} OPERATORS[] = {{"||", PT_IS_OR, 1},        {"&&", PT_IS_AND, 2},     {"<", PT_IS_LESS, 3},
                 {"<=", PT_IS_AT_MOST, 3},   {">", PT_IS_GREATER, 3},  {">=", PT_IS_AT_LEAST, 3},
                 {"==", PT_IS_EQUAL, 3},     {"!=", PT_IS_UNEQUAL, 3}, {"+", PT_IS_SUM, 4},
                 {"-", PT_IS_DIFFERENCE, 4}, {"*", PT_IS_PRODUCT, 5},  {"/", PT_IS_QUOTIENT, 5},
                 {"^", PT_IS_POWER, 7}};

static void stand_on(pt_parser *p, pt_expression *parent, const pt_expression *child) {
  if (child && child->height >= parent->height) parent->height = child->height + 1;
  if (parent->height > HIGHEST_TREE)
    PT_REJECT(p->job, "the expression has more than %d terms in a row; split it up", HIGHEST_TREE);
}

static pt_expression *join(pt_parser *p, pt_expression_kind kind, const pt_expression *left,
                           const pt_expression *right) {
  pt_expression *joined = PT_MAKE(p->job, pt_expression, 1);
  *joined = (pt_expression){kind, .left = left, .right = right};
  joined->is_whole = left && left->is_whole && (!right || right->is_whole);
  stand_on(p, joined, left);
  stand_on(p, joined, right);
  return joined;
}

static pt_expression *number(pt_parser *p, double value, bool is_whole) {
  pt_expression *literal = join(p, PT_IS_NUMBER, NULL, NULL);
  literal->number = value;
  literal->is_whole = is_whole && p->in_index;
  pt_parse_units(p);
  return literal;
}

/* NOLINTBEGIN(misc-no-recursion): pt_parser_descend bounds it. */

pt_expression *pt_parse_index(pt_parser *p) {
  const bool before = p->in_index;
  p->in_index = true;
  pt_expression *index = pt_parse_expression(p);
  p->in_index = before;
  return index;
}

pt_expression *pt_parse_variable(pt_parser *p, const char *name) {
  const pt_symbol *symbol = pt_visible_symbol(p, name);
  const pt_expression *index = NULL;
  if (p->in_equation) pt_note_unknown(p, symbol);
  if (pt_parser_accept(p, "[")) {
    index = pt_parse_index(p);
    pt_parser_expect(p, "]");
  }
  pt_expression *variable = join(p, PT_IS_VARIABLE, index, NULL);
  variable->symbol = symbol;
  variable->is_whole = symbol->is_counter && p->in_index;
  return variable;
}

pt_expression *pt_parse_call(pt_parser *p, const char *name) {
  if (pt_is_one_of(name, "net_send net_event net_move"))
    PT_REJECT(p->job, "%s is not supported; a mechanism can take events, but not send them", name);
  pt_expression *call = join(p, PT_IS_CALL, NULL, NULL);
  const pt_expression **last = &call->left;
  call->symbol = pt_file_symbol(p, name);
  pt_parser_expect(p, "(");
  if (pt_parser_accept(p, ")")) return call;
  do {
    pt_expression *argument = pt_parse_expression(p);
    stand_on(p, call, argument);
    *last = argument;
    last = &argument->next;
  } while (pt_parser_accept(p, ","));
  pt_parser_expect(p, ")");
  return call;
}

static pt_expression *parse_named(pt_parser *p) {
  const char *name = pt_parse_name(p);
  const pt_symbol *symbol = pt_visible_symbol(p, name);
  if (symbol->role == PT_DEFINED) return number(p, symbol->start, true);
  return pt_token_is(p->token, "(") ? pt_parse_call(p, name) : pt_parse_variable(p, name);
}

static pt_expression *parse_above(pt_parser *p, int precedence);

static pt_expression *parse_operand(pt_parser *p) {
  if (pt_parser_accept(p, "-")) return join(p, PT_IS_NEGATION, parse_above(p, UNARY), NULL);
  if (pt_parser_accept(p, "!")) return join(p, PT_IS_NOT, parse_above(p, UNARY), NULL);
  if (pt_parser_accept(p, "+")) return parse_above(p, UNARY);
  if (p->token.kind == PT_TOKEN_NAME) return parse_named(p);
  if (p->token.kind == PT_TOKEN_NUMBER) {
    const pt_span text = p->token.text;
    const double value = pt_parse_number(p);
    return number(p, value, !memchr(text.begin, '.', (size_t)pt_span_length(text)));
  }
  if (p->token.kind == PT_TOKEN_STRING) {
    pt_parser_advance(p);
    return join(p, PT_IS_STRING, NULL, NULL);
  }
  if (!pt_parser_accept(p, "(")) pt_parser_miss(p, "a value");
  pt_expression *inner = pt_parse_expression(p);
  pt_parser_expect(p, ")");
  inner->is_enclosed = true;
  return inner;
}

static pt_expression *parse_above(pt_parser *p, int precedence) {
  pt_parser_descend(p);
  pt_expression *left = parse_operand(p);
  for (;;) {
    size_t k = 0;
    while (k < PT_COUNT_OF(OPERATORS) && !pt_token_is(p->token, OPERATORS[k].text)) k++;
    if (k == PT_COUNT_OF(OPERATORS) || OPERATORS[k].precedence <= precedence) break;
    pt_parser_advance(p);
    const bool groups_right = OPERATORS[k].kind == PT_IS_POWER;
    left = join(p, OPERATORS[k].kind, left, parse_above(p, OPERATORS[k].precedence - groups_right));
  }
  pt_parser_ascend(p);
  return left;
}

pt_expression *pt_parse_expression(pt_parser *p) { return parse_above(p, 0); }

/* NOLINTEND(misc-no-recursion) */
