#include <string.h>

#include "neuro/nmodl/parser.h"

enum { MOST_INTERVALS = 1000000, MOST_MOLECULES = 100, NONLINEAR = 2 };

/* A list of statements that is being read. */
typedef struct {
  const pt_statement **last;
  int line;
} list;

static pt_statement *add(pt_parser *p, list *to, pt_statement_kind kind) {
  pt_statement *statement = PT_MAKE(p->job, pt_statement, 1);
  *statement = (pt_statement){kind, to->line};
  *to->last = statement;
  to->last = &statement->next;
  return statement;
}

static void require_block(pt_parser *p, pt_block_kind kind, const char *what, const char *where) {
  if (p->block->kind != kind) PT_REJECT(p->job, "%s is out of place; move it into %s", what, where);
}

static bool accept_either(pt_parser *p, const char *lower, const char *upper) {
  return pt_parser_accept(p, lower) || pt_parser_accept(p, upper);
}

static void parse_locals(pt_parser *p, list *to) {
  do {
    pt_symbol *symbol = pt_local_symbol(p, pt_parse_name(p));
    pt_parse_length(p, symbol);
    add(p, to, PT_DO_LOCAL)->symbol = symbol;
  } while (pt_parser_accept(p, ","));
}

static void parse_solve(pt_parser *p, list *to) {
  const pt_statement *apart;
  const bool is_step = p->block->kind == PT_BREAKPOINT;
  pt_statement *solve = add(p, is_step ? &(list){&apart, to->line} : to, PT_DO_SOLVE);
  solve->symbol = pt_file_symbol(p, pt_parse_name(p));
  solve->is_steady = pt_parser_accept(p, "STEADYSTATE");
  solve->method = solve->is_steady || pt_parser_accept(p, "METHOD") ? pt_parse_name(p) : "";
  if (is_step) PT_PUSH(p->job, p->source->solves, p->source->solve_count, solve);
}

static void parse_table(pt_parser *p) {
  pt_block *block = p->block;
  pt_table *table = &block->table;
  table->line = p->job->line;
  if ((block->kind != PT_PROCEDURE && !block->result) || block->arguments.count != 1 ||
      table->intervals)
    PT_REJECT(p->job,
              "TABLE is out of place; a FUNCTION or PROCEDURE of one argument may have one");
  if (!pt_token_is(p->token, "DEPEND") && !pt_token_is(p->token, "FROM")) {
    do {
      const pt_symbol *output = pt_visible_symbol(p, pt_parse_name(p));
      PT_PUSH(p->job, table->outputs.items, table->outputs.count, output);
    } while (pt_parser_accept(p, ","));
  }
  if (block->result) PT_PUSH(p->job, table->outputs.items, table->outputs.count, block->result);
  if (pt_parser_accept(p, "DEPEND")) { /* what a table depends on shows in its expressions */
    do pt_parse_name(p);
    while (pt_parser_accept(p, ","));
  }
  pt_parser_expect(p, "FROM");
  table->from = pt_parse_expression(p);
  pt_parser_expect(p, "TO");
  table->to = pt_parse_expression(p);
  pt_parser_expect(p, "WITH");
  table->intervals = pt_parse_count(p, MOST_INTERVALS);
}

static const pt_expression *parse_reactants(pt_parser *p) {
  const pt_expression *first, **last = &first;
  do {
    const int count = p->token.kind == PT_TOKEN_NUMBER ? pt_parse_count(p, MOST_MOLECULES) : 1;
    pt_expression *reactant = pt_parse_variable(p, pt_parse_name(p));
    pt_note_unknown(p, reactant->symbol);
    reactant->number = count;
    *last = reactant;
    last = &reactant->next;
  } while (pt_parser_accept(p, "+"));
  return first;
}

/* NEURON pastes a rate before its reactants, so that a + b becomes a + b * x. */
static const pt_expression *parse_rate(pt_parser *p) {
  const pt_expression *rate = pt_parse_expression(p);
  const bool is_loose =
      rate->kind == PT_IS_SUM || rate->kind == PT_IS_DIFFERENCE || rate->kind >= PT_IS_LESS;
  if (is_loose && !rate->is_enclosed)
    PT_REJECT(p->job, "NEURON would multiply only the last term of this rate by the reactants; put "
                      "the rate in parentheses");
  return rate;
}

static void parse_reaction(pt_parser *p, list *to) {
  pt_statement *reaction = add(p, to, PT_DO_REACTION);
  reaction->parts[0] = parse_reactants(p);
  if (pt_parser_accept(p, "<<")) {
    reaction->kind = PT_DO_FLUX;
    if (reaction->parts[0]->next || reaction->parts[0]->number != 1)
      PT_REJECT(p->job, "the flux goes into a sum; give one state before <<");
  } else if (!pt_parser_accept(p, "->")) {
    pt_parser_expect(p, "<->");
    reaction->parts[1] = parse_reactants(p);
  }
  pt_parser_expect(p, "(");
  if (reaction->kind == PT_DO_FLUX) reaction->parts[1] = pt_parse_expression(p);
  else reaction->parts[2] = parse_rate(p);
  if (reaction->kind == PT_DO_REACTION && reaction->parts[1]) {
    pt_parser_expect(p, ",");
    reaction->parts[3] = parse_rate(p);
  }
  pt_parser_expect(p, ")");
}

static void parse_equation(pt_parser *p, list *to) {
  require_block(p, PT_EQUATIONS, "~", "KINETIC, LINEAR or NONLINEAR");
  pt_statement *equation = add(p, to, PT_DO_EQUATION);
  p->in_equation = p->has_equations = true;
  equation->parts[0] = pt_parse_expression(p);
  pt_parser_expect(p, "=");
  equation->parts[1] = pt_parse_expression(p);
  p->in_equation = false;
}

static void parse_conserve(pt_parser *p, list *to) {
  require_block(p, PT_KINETIC, "CONSERVE", "KINETIC");
  pt_statement *conserve = add(p, to, PT_DO_CONSERVE);
  conserve->parts[0] = parse_reactants(p);
  pt_parser_expect(p, "=");
  conserve->parts[1] = pt_parse_expression(p);
}

static void parse_compartment(pt_parser *p, list *to) {
  require_block(p, PT_KINETIC, "COMPARTMENT", "KINETIC");
  pt_statement *compartment = add(p, to, PT_DO_COMPARTMENT);
  const pt_scope *outer = p->scope;
  pt_lexer further = p->lexer;
  if (pt_token_is(pt_next_token(&further), ",")) {
    pt_symbol *index = pt_local_symbol(p, pt_parse_name(p));
    index->is_counter = true;
    compartment->symbol = index;
    pt_parser_advance(p);
  }
  compartment->parts[1] = pt_parse_expression(p);
  p->scope = outer;
  pt_parser_expect(p, "{");
  for (const pt_expression **last = compartment->parts; !pt_parser_accept(p, "}");) {
    pt_expression *variable = pt_parse_variable(p, pt_parse_name(p));
    *last = variable;
    last = &variable->next;
  }
}

/* NOLINTBEGIN(misc-no-recursion): the tree's height and pt_parser_descend bound it. */

/* 0, 1 or at least NONLINEAR. */
static int degree_in(const pt_expression *e, const pt_symbol *state) {
  if (!e) return 0;
  if (e->kind == PT_IS_VARIABLE) return e->symbol == state;
  if (e->kind == PT_IS_CALL) {
    for (const pt_expression *argument = e->left; argument; argument = argument->next)
      if (degree_in(argument, state)) return NONLINEAR;
    return 0;
  }
  const int left = degree_in(e->left, state), right = degree_in(e->right, state);
  switch (e->kind) {
  case PT_IS_NEGATION:
  case PT_IS_SUM:
  case PT_IS_DIFFERENCE: return left > right ? left : right;
  case PT_IS_PRODUCT: return left + right;
  case PT_IS_QUOTIENT: return right ? NONLINEAR : left;
  default: return left || right ? NONLINEAR : 0;
  }
}

static void parse_derivative(pt_parser *p, list *to, const char *primed) {
  require_block(p, PT_DERIVATIVE, primed, "DERIVATIVE");
  const size_t length = strcspn(primed, "'");
  if (primed[length + 1])
    PT_REJECT(p->job, "%s is not supported; write equations of the first order", primed);
  char *name = PT_MAKE(p->job, char, (int64_t)length + 1);
  memcpy(name, primed, length);
  pt_statement *derive = add(p, to, PT_DO_DERIVE);
  derive->parts[0] = pt_parse_variable(p, name);
  pt_parser_expect(p, "=");
  derive->parts[1] = pt_parse_expression(p);
  pt_file_symbol(p, primed);
  pt_note_unknown(p, derive->parts[0]->symbol);
  p->block->is_nonlinear |= degree_in(derive->parts[1], derive->parts[0]->symbol) >= NONLINEAR;
}

static void parse_assignment_or_call(pt_parser *p, list *to) {
  if (p->token.kind != PT_TOKEN_NAME) pt_parser_miss(p, "a statement or '}'");
  const char *name = pt_parse_name(p);
  if (strchr(name, '\'')) {
    parse_derivative(p, to, name);
  } else if (strcmp(name, "state_discontinuity") == 0) {
    pt_statement *jump = add(p, to, PT_DO_JUMP);
    pt_parser_expect(p, "(");
    jump->parts[0] = pt_parse_variable(p, pt_parse_name(p));
    pt_parser_expect(p, ",");
    jump->parts[1] = pt_parse_expression(p);
    pt_parser_expect(p, ")");
  } else if (pt_token_is(p->token, "(")) {
    const pt_expression *call = pt_parse_call(p, name);
    add(p, to, PT_DO_CALL)->parts[0] = call;
  } else {
    pt_statement *assignment = add(p, to, PT_DO_ASSIGN);
    pt_visible_symbol(p, name)->is_assigned = true;
    assignment->parts[0] = pt_parse_variable(p, name);
    pt_parser_expect(p, "=");
    assignment->parts[1] = pt_parse_expression(p);
  }
}

static pt_statement *parse_guarded(pt_parser *p, list *to, pt_statement_kind kind) {
  pt_statement *guarded = add(p, to, kind);
  pt_parser_expect(p, "(");
  guarded->parts[0] = pt_parse_expression(p);
  pt_parser_expect(p, ")");
  guarded->body = pt_parse_body(p);
  return guarded;
}

static void parse_if(pt_parser *p, list *to) {
  pt_statement *choice = parse_guarded(p, to, PT_DO_IF);
  if (!accept_either(p, "else", "ELSE")) return;
  pt_parser_descend(p);
  if (accept_either(p, "if", "IF")) parse_if(p, &(list){&choice->otherwise, p->job->line});
  else choice->otherwise = pt_parse_body(p);
  pt_parser_ascend(p);
}

static void parse_from(pt_parser *p, list *to) {
  pt_statement *loop = add(p, to, PT_DO_FROM);
  const pt_scope *outer = p->scope;
  pt_symbol *counter = pt_local_symbol(p, pt_parse_name(p));
  counter->is_counter = true;
  loop->symbol = counter;
  pt_parser_expect(p, "=");
  loop->parts[0] = pt_parse_index(p);
  pt_parser_expect(p, "TO");
  loop->parts[1] = pt_parse_index(p);
  if (pt_parser_accept(p, "BY")) loop->parts[2] = pt_parse_index(p);
  loop->body = pt_parse_body(p);
  p->scope = outer;
}

static void parse_receive_initial(pt_parser *p) {
  require_block(p, PT_NET_RECEIVE, "INITIAL", "NET_RECEIVE, or out of all blocks");
  pt_block *block = PT_MAKE(p->job, pt_block, 1);
  *block = (pt_block){PT_PLAIN_BLOCK, "INITIAL", p->job->line};
  block->body = pt_parse_body(p);
  PT_PUSH(p->job, p->source->receive_initial.items, p->source->receive_initial.count, block);
}

static void parse_statement(pt_parser *p, list *to) {
  to->line = p->token.line;
  pt_parser_screen(p);
  if (p->token.kind == PT_TOKEN_VERBATIM) {
    if (pt_parse_verbatim(p)) add(p, to, PT_DO_RETURN);
    return;
  }
  if (pt_token_is(p->token, "{")) {
    pt_statement *bare = add(p, to, PT_DO_IF);
    bare->body = pt_parse_body(p);
    return;
  }
  if (pt_parser_accept(p, "PROTECT") || accept_either(p, "MUTEXLOCK", "MUTEXUNLOCK")) return;
  if (pt_parser_accept(p, "LOCAL")) parse_locals(p, to);
  else if (accept_either(p, "if", "IF")) parse_if(p, to);
  else if (accept_either(p, "while", "WHILE")) parse_guarded(p, to, PT_DO_WHILE);
  else if (pt_parser_accept(p, "FROM")) parse_from(p, to);
  else if (pt_parser_accept(p, "SOLVE")) parse_solve(p, to);
  else if (pt_parser_accept(p, "TABLE")) parse_table(p);
  else if (pt_parser_accept(p, "CONSERVE")) parse_conserve(p, to);
  else if (pt_parser_accept(p, "COMPARTMENT")) parse_compartment(p, to);
  else if (pt_parser_accept(p, "INITIAL")) parse_receive_initial(p);
  else if (!pt_parser_accept(p, "~")) parse_assignment_or_call(p, to);
  else if (p->block->kind == PT_KINETIC) parse_reaction(p, to);
  else parse_equation(p, to);
}

const pt_statement *pt_parse_body(pt_parser *p) {
  const pt_statement *first = NULL;
  const pt_scope *outer = p->scope;
  list to = {&first};
  pt_parser_expect(p, "{");
  pt_parser_descend(p);
  while (!pt_parser_accept(p, "}")) parse_statement(p, &to);
  pt_parser_ascend(p);
  p->scope = outer;
  return first;
}

/* NOLINTEND(misc-no-recursion) */
