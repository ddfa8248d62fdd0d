#include "neuro/nmodl/execute.h"

#include <string.h>

#include "neuro/nmodl/functions.h"

enum { DEEPEST = 2000 };

/* The slots as they were at a `return`, and when it is taken. */
struct pt_early_exit {
  pt_value path, *values;
  pt_early_exit *earlier;
};

pt_value *pt_run_save(pt_run *run) {
  return pt_job_copy(run->job, run->values, run->source->slots, sizeof(pt_value));
}

void pt_run_restore(pt_run *run, const pt_value *saved) {
  memcpy(run->values, saved, (size_t)run->source->slots * sizeof *saved);
}

/* Where `which` holds, the slots become `others`. */
static void merge(pt_run *run, pt_value which, const pt_value *others) {
  for (int slot = 0; slot < run->source->slots; slot++)
    if (others[slot] != run->values[slot])
      run->values[slot] = pt_choice(run->graph, which, others[slot], run->values[slot]);
}

static void descend(pt_run *run) {
  pt_job_spend(run->job, 1);
  if (++run->depth > DEEPEST)
    PT_REJECT(run->job, "calls and expressions are nested more than %d deep; split them up",
              DEEPEST);
}

static pt_value towards_zero(pt_graph *g, pt_value x) {
  const pt_value size = pt_unary(g, PT_OP_FLOOR, pt_unary(g, PT_OP_ABS, x));
  const pt_value negative = pt_negated(g, size);
  return pt_choice(g, pt_less(g, x, PT_ZERO), negative, size);
}

static double known(pt_run *run, pt_value value, const char *what) {
  if (!pt_is_literal(run->graph, value))
    PT_REJECT(run->job, "%s is not known before the run; compute it from constants", what);
  return run->graph->nodes[value].number;
}

/* NOLINTBEGIN(misc-no-recursion): descend bounds it. */

static pt_value index_of(pt_run *run, const pt_expression *variable) {
  const pt_symbol *symbol = variable->symbol;
  if (symbol->role == PT_UNDECLARED)
    PT_REJECT(run->job, "%s is not declared; add it to PARAMETER, ASSIGNED, STATE or LOCAL",
              symbol->name);
  if (symbol->length && !variable->left)
    PT_REJECT(run->job, "%s is an array; give an index", symbol->name);
  if (!symbol->length && variable->left)
    PT_REJECT(run->job, "%s is no array; remove the index", symbol->name);
  if (!variable->left) return PT_ZERO;
  const pt_value index = towards_zero(run->graph, pt_evaluate(run, variable->left));
  const double number = run->graph->nodes[index].number;
  if (pt_is_literal(run->graph, index) && !(number >= 0 && number < symbol->length))
    PT_REJECT(run->job, "%s has no element %g; give 0 to %d", symbol->name, number,
              symbol->length - 1);
  return index;
}

int pt_slot_of(pt_run *run, const pt_expression *variable) {
  return variable->symbol->slot + (int)known(run, index_of(run, variable), "the index");
}

static pt_value is_element(pt_graph *g, pt_value index, int element) {
  return pt_binary(g, PT_OP_EQUAL, index, pt_literal(g, element));
}

static pt_value read_variable(pt_run *run, const pt_expression *variable) {
  pt_graph *g = run->graph;
  const pt_value index = index_of(run, variable), *elements = run->values + variable->symbol->slot;
  if (!*elements)
    PT_REJECT(run->job, "the weight is not known in INITIAL; use it when an event arrives");
  if (pt_is_literal(g, index)) return elements[(int)g->nodes[index].number];
  pt_value value = pt_literal(g, (double)NAN);
  for (int k = 0; k < variable->symbol->length; k++)
    value = pt_choice(g, is_element(g, index, k), elements[k], value);
  return value;
}

void pt_assign(pt_run *run, const pt_expression *variable, pt_value value) {
  pt_graph *g = run->graph;
  const pt_symbol *symbol = variable->symbol;
  const pt_value index = index_of(run, variable);
  pt_value *elements = run->values + symbol->slot;
  if (symbol->role == PT_DEFINED || (symbol->role == PT_PROVIDED && symbol->slot != PT_SLOT_V))
    PT_REJECT(run->job, "assigning to %s is not supported; use a variable of your own",
              symbol->name);
  if (pt_is_literal(g, index)) {
    elements[(int)g->nodes[index].number] = value;
    return;
  }
  for (int k = 0; k < symbol->length; k++)
    elements[k] = pt_choice(g, is_element(g, index, k), value, elements[k]);
}

static pt_value call_block(pt_run *run, pt_block *block, const pt_arguments *arguments) {
  if (block->kind != PT_FUNCTION && block->kind != PT_PROCEDURE)
    PT_REJECT(run->job, "%s cannot be called; use SOLVE", block->name);
  if (arguments->count != block->arguments.count)
    PT_REJECT(run->job, "%s is given %d arguments; give %d", block->name, arguments->count,
              block->arguments.count);
  for (int k = 0; k < arguments->count; k++)
    run->values[block->arguments.items[k]->slot] = arguments->values[k];
  if (block->table.intervals) pt_run_table(run, block, arguments->values[0]);
  else pt_run_block(run, block, NULL);
  return block->result ? run->values[block->result->slot] : PT_ZERO;
}

static pt_value call(pt_run *run, const pt_expression *e) {
  pt_value *values = PT_MAKE(run->job, pt_value, 4);
  int count = 0;
  for (const pt_expression *argument = e->left; argument; argument = argument->next) {
    const bool is_text = argument->kind == PT_IS_STRING && strcmp(e->symbol->name, "printf") == 0;
    const pt_value value = is_text ? PT_ZERO : pt_evaluate(run, argument);
    PT_PUSH(run->job, values, count, value);
  }
  const pt_arguments arguments = {values, count, run->values[PT_SLOT_T], run->values[PT_SLOT_DT]};
  if (e->symbol->block) return call_block(run, e->symbol->block, &arguments);
  return pt_apply_function(run->graph, e->symbol->name, &arguments);
}

/* The right side has its effects only where the left one does not decide. */
static pt_value evaluate_logic(pt_run *run, const pt_expression *e) {
  pt_graph *g = run->graph;
  const bool is_and = e->kind == PT_IS_AND;
  const pt_value left = pt_evaluate(run, e->left), is_false = pt_unary(g, PT_OP_NOT, left);
  const pt_value decides = is_and ? is_false : pt_unary(g, PT_OP_NOT, is_false);
  if (decides == PT_ONE) return is_and ? PT_ZERO : PT_ONE;
  const pt_value *before = pt_run_save(run), right = pt_evaluate(run, e->right);
  merge(run, decides, before);
  return pt_binary(g, is_and ? PT_OP_AND : PT_OP_OR, left, right);
}

static pt_value evaluate_binary(pt_run *run, const pt_expression *e) {
  pt_graph *g = run->graph;
  const pt_value a = pt_evaluate(run, e->left), b = pt_evaluate(run, e->right);
  switch (e->kind) {
  case PT_IS_SUM: return pt_plus(g, a, b);
  case PT_IS_DIFFERENCE: return pt_minus(g, a, b);
  case PT_IS_PRODUCT: return pt_times(g, a, b);
  case PT_IS_QUOTIENT: return e->is_whole ? towards_zero(g, pt_over(g, a, b)) : pt_over(g, a, b);
  case PT_IS_POWER: return pt_power(g, a, b);
  case PT_IS_LESS: return pt_less(g, a, b);
  case PT_IS_AT_MOST: return pt_binary(g, PT_OP_AT_MOST, a, b);
  case PT_IS_GREATER: return pt_less(g, b, a);
  case PT_IS_AT_LEAST: return pt_binary(g, PT_OP_AT_MOST, b, a);
  case PT_IS_EQUAL: return pt_binary(g, PT_OP_EQUAL, a, b);
  default: return pt_unary(g, PT_OP_NOT, pt_binary(g, PT_OP_EQUAL, a, b));
  }
}

static pt_value evaluate(pt_run *run, const pt_expression *e) {
  switch (e->kind) {
  case PT_IS_NUMBER: return pt_literal(run->graph, e->number);
  case PT_IS_STRING: PT_REJECT(run->job, "a string is out of place; give a number");
  case PT_IS_VARIABLE: return read_variable(run, e);
  case PT_IS_CALL: return call(run, e);
  case PT_IS_NEGATION: return pt_negated(run->graph, pt_evaluate(run, e->left));
  case PT_IS_NOT: return pt_unary(run->graph, PT_OP_NOT, pt_evaluate(run, e->left));
  case PT_IS_AND:
  case PT_IS_OR: return evaluate_logic(run, e);
  default: return evaluate_binary(run, e);
  }
}

pt_value pt_evaluate(pt_run *run, const pt_expression *expression) {
  descend(run);
  const pt_value value = evaluate(run, expression);
  run->depth--;
  return value;
}

static void run_list(pt_run *run, const pt_statement *first);

static void run_if(pt_run *run, const pt_statement *s) {
  pt_graph *g = run->graph;
  const pt_value which = s->parts[0] ? pt_evaluate(run, s->parts[0]) : PT_ONE, path = run->path;
  if (pt_is_literal(g, which)) {
    run_list(run, which == PT_ZERO ? s->otherwise : s->body);
    return;
  }
  const pt_value *before = pt_run_save(run);
  run->path = pt_binary(g, PT_OP_AND, path, which);
  run_list(run, s->body);
  const pt_value *taken = pt_run_save(run);
  pt_run_restore(run, before);
  run->path = pt_binary(g, PT_OP_AND, path, pt_unary(g, PT_OP_NOT, which));
  run_list(run, s->otherwise);
  run->path = path;
  merge(run, which, taken);
}

static void run_from(pt_run *run, const pt_statement *s) {
  pt_graph *g = run->graph;
  pt_value *counter = &run->values[s->symbol->slot];
  *counter = towards_zero(g, pt_evaluate(run, s->parts[0]));
  while (known(run, pt_binary(g, PT_OP_AT_MOST, *counter, pt_evaluate(run, s->parts[1])),
               "the loop's length") != 0) {
    run_list(run, s->body);
    const pt_value step = s->parts[2] ? pt_evaluate(run, s->parts[2]) : PT_ONE;
    *counter = towards_zero(g, pt_plus(g, *counter, step));
  }
}

static void run_return(pt_run *run) {
  pt_early_exit *early = PT_MAKE(run->job, pt_early_exit, 1);
  *early = (pt_early_exit){run->path, pt_run_save(run), run->exits};
  run->exits = early;
}

static void run_statement(pt_run *run, const pt_statement *s) {
  switch (s->kind) {
  case PT_DO_LOCAL:
    pt_job_spend(run->job, s->symbol->length);
    for (int k = 0; k < pt_slots_of(s->symbol); k++) run->values[s->symbol->slot + k] = PT_ZERO;
    break;
  case PT_DO_JUMP:
  case PT_DO_ASSIGN:
    if (s->kind == PT_DO_ASSIGN || !run->ignores_jumps)
      pt_assign(run, s->parts[0], pt_evaluate(run, s->parts[1]));
    break;
  case PT_DO_CALL: pt_evaluate(run, s->parts[0]); break;
  case PT_DO_IF: run_if(run, s); break;
  case PT_DO_FROM: run_from(run, s); break;
  case PT_DO_WHILE:
    while (known(run, pt_evaluate(run, s->parts[0]), "the loop's length") != 0)
      run_list(run, s->body);
    break;
  case PT_DO_SOLVE: pt_run_solve(run, s); break;
  case PT_DO_RETURN: run_return(run); break;
  default: run->method->take(run, run->method, s);
  }
}

static void run_list(pt_run *run, const pt_statement *first) {
  const int line = run->job->line;
  descend(run);
  for (const pt_statement *s = first; s; s = s->next) {
    run->job->line = s->line;
    pt_job_spend(run->job, 1);
    run_statement(run, s);
  }
  run->depth--;
  run->job->line = line;
}

void pt_run_block(pt_run *run, pt_block *block, pt_method *method) {
  const pt_run caller = *run;
  if (block->is_running)
    PT_REJECT(run->job, "%s calls itself, which is not supported; use a FROM loop", block->name);
  block->is_running = true;
  run->path = PT_ONE;
  run->exits = NULL;
  run->method = method;
  if (block->result) run->values[block->result->slot] = PT_ZERO;
  run_list(run, block->body);
  for (const pt_early_exit *early = run->exits; early; early = early->earlier) {
    if (block->result) early->values[block->result->slot] = PT_ZERO;
    merge(run, early->path, early->values);
  }
  block->is_running = false;
  *run = caller;
}

/* NOLINTEND(misc-no-recursion) */
