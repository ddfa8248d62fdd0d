/* The declarations and the heads of blocks. */
#include <string.h>

#include "base/integers.h"
#include "neuro/nmodl/parser.h"

enum { MOST_SLOTS = 30000 };

/* In the order of the first slots. */
static const char *const PROVIDED[] = {"v",    "t",    "dt",     "celsius",
                                       "diam", "area", "f_flux", "b_flux"};

static char *affixed(pt_parser *p, const char *prefix, const char *name, const char *suffix) {
  char *text;
  pt_job_check(p->job, PT_PRINT(&p->job->arena, text, "%s%s%s", prefix, name, suffix));
  return text;
}

/* What is said of the simulator's variables has no effect, and goes to a symbol of no name. */
static pt_symbol *declare(pt_parser *p, pt_role role) {
  pt_symbol *symbol = pt_file_symbol(p, pt_parse_name(p));
  if (symbol->role == PT_PROVIDED) return PT_MAKE(p->job, pt_symbol, 1);
  if (symbol->role != PT_UNDECLARED || symbol->block)
    PT_REJECT(p->job, "%s was declared in line %d already; remove one", symbol->name, symbol->line);
  symbol->role = role;
  symbol->line = p->job->line;
  pt_parse_length(p, symbol);
  return symbol;
}

static void set_start(pt_symbol *symbol, double value) {
  symbol->start = symbol->legacy_start = value;
}

/* Takes a default, units, limits or a tolerance, and says whether there was one. */
static bool parse_attribute(pt_parser *p, pt_symbol *symbol, bool is_exact) {
  if (pt_token_is(p->token, "(")) {
    pt_parse_units(p);
  } else if (pt_parser_accept(p, symbol->role == PT_STATE ? "START" : "=")) {
    const double value = pt_parse_number(p);
    set_start(symbol, is_exact ? value : pt_six_digits(value));
  } else if (pt_parser_accept(p, "FROM")) {
    pt_parse_number(p);
    pt_parser_expect(p, "TO");
    pt_parse_number(p);
  } else if (pt_parser_accept(p, "<")) {
    do pt_parse_number(p);
    while (pt_parser_accept(p, ","));
    pt_parser_expect(p, ">");
  } else {
    return false;
  }
  return true;
}

static void parse_declarations(pt_parser *p, pt_role role, bool is_exact) {
  pt_parser_expect(p, "{");
  while (!pt_parser_accept(p, "}")) {
    pt_symbol *symbol = declare(p, role);
    while (parse_attribute(p, symbol, is_exact)) continue;
  }
}

static pt_span parse_given_units(pt_parser *p) {
  if (!pt_token_is(p->token, "(")) pt_parser_miss(p, "units in parentheses");
  return pt_parse_units(p);
}

static void parse_named_constant(pt_parser *p) {
  pt_symbol *symbol = declare(p, PT_PARAMETER);
  pt_parser_expect(p, "=");
  if (!pt_token_is(p->token, "(")) {
    set_start(symbol, pt_parse_number(p));
    pt_parse_units(p);
    return;
  }
  const pt_span quantity = pt_parse_units(p);
  pt_parser_accept(p, "->");
  const pt_span unit = parse_given_units(p);
  symbol->start = pt_units_size(p->job, &p->units, quantity, false) /
                  pt_units_size(p->job, &p->units, unit, false);
  symbol->legacy_start = pt_six_digits(pt_units_size(p->job, &p->units, quantity, true) /
                                       pt_units_size(p->job, &p->units, unit, true));
}

static void parse_units_block(pt_parser *p) {
  pt_parser_expect(p, "{");
  while (!pt_parser_accept(p, "}")) {
    if (!pt_token_is(p->token, "(")) {
      parse_named_constant(p);
      continue;
    }
    const pt_span name = pt_parse_units(p);
    pt_parser_expect(p, "=");
    const pt_unit_definition definition = {pt_span_field(name, 0, pt_span_length(name)),
                                           parse_given_units(p)};
    PT_PUSH(p->job, p->units.definitions, p->units.count, definition);
  }
}

static pt_ion_quantity quantity_named(pt_parser *p, const char *name, const char *ion) {
  static const char *const AFFIXES[PT_ION_QUANTITIES][2] = {[PT_ION_REVERSAL] = {"e", ""},
                                                            [PT_ION_INSIDE] = {"", "i"},
                                                            [PT_ION_OUTSIDE] = {"", "o"},
                                                            [PT_ION_CURRENT] = {"i", ""}};
  for (int k = 0; k < PT_ION_QUANTITIES; k++)
    if (strcmp(name, affixed(p, AFFIXES[k][0], ion, AFFIXES[k][1])) == 0) return (pt_ion_quantity)k;
  PT_REJECT(p->job, "%s is no variable of the ion %s; give e%s, %si, %so or i%s", name, ion, ion,
            ion, ion, ion);
}

static void parse_ion_list(pt_parser *p, const char *ion, bool is_written, pt_symbols *listed) {
  do {
    pt_symbol *symbol = pt_file_symbol(p, pt_parse_name(p));
    symbol->ion.ion = ion;
    symbol->ion.quantity = quantity_named(p, symbol->name, ion);
    *(is_written ? &symbol->ion.is_written : &symbol->ion.is_read) = true;
    symbol->is_current |= is_written && symbol->ion.quantity == PT_ION_CURRENT;
    PT_PUSH(p->job, listed->items, listed->count, symbol);
  } while (pt_parser_accept(p, ","));
}

static void parse_ion(pt_parser *p) {
  const char *ion = pt_parse_name(p);
  pt_symbols listed = {0};
  if (pt_parser_accept(p, "READ")) parse_ion_list(p, ion, false, &listed);
  if (pt_parser_accept(p, "WRITE")) parse_ion_list(p, ion, true, &listed);
  if (!pt_parser_accept(p, "VALENCE") && !pt_parser_accept(p, "CHARGE")) return;
  const double valence = pt_parse_number(p);
  for (int k = 0; k < listed.count; k++)
    pt_file_symbol(p, listed.items[k]->name)->ion.valence = valence;
}

static void parse_marks(pt_parser *p, pt_symbol marks) {
  do {
    pt_symbol *symbol = pt_file_symbol(p, pt_parse_name(p));
    symbol->is_range |= marks.is_range;
    symbol->is_global |= marks.is_global;
    symbol->is_current |= marks.is_current;
  } while (pt_parser_accept(p, ","));
}

static void parse_neuron_statement(pt_parser *p) {
  const pt_symbol current = {.is_range = true, .is_current = true};
  pt_parser_screen(p);
  p->source->is_point |= pt_token_is(p->token, "POINT_PROCESS");
  p->claims_thread_safety |= pt_token_is(p->token, "THREADSAFE");
  p->source->has_electrode |= pt_token_is(p->token, "ELECTRODE_CURRENT");
  /* The colon in the name after REPRESENTS starts a comment. */
  if (pt_parser_accept(p, "SUFFIX") || pt_parser_accept(p, "POINT_PROCESS") ||
      pt_parser_accept(p, "REPRESENTS"))
    pt_parse_name(p);
  else if (pt_parser_accept(p, "USEION")) parse_ion(p);
  else if (pt_parser_accept(p, "RANGE")) parse_marks(p, (pt_symbol){.is_range = true});
  else if (pt_parser_accept(p, "GLOBAL")) parse_marks(p, (pt_symbol){.is_global = true});
  else if (pt_parser_accept(p, "NONSPECIFIC_CURRENT") || pt_parser_accept(p, "ELECTRODE_CURRENT"))
    parse_marks(p, current);
  else if (!pt_parser_accept(p, "THREADSAFE")) pt_parser_miss(p, "a keyword of NEURON, or '}'");
}

static void parse_arguments(pt_parser *p, pt_block *block) {
  pt_parser_expect(p, "(");
  if (pt_parser_accept(p, ")")) return;
  do {
    pt_symbol *argument = pt_local_symbol(p, pt_parse_name(p));
    if (block->kind == PT_NET_RECEIVE)
      argument->role = block->arguments.count ? PT_ASSIGNED : PT_PROVIDED;
    argument->slot = argument->role == PT_PROVIDED ? PT_SLOT_WEIGHT : 0;
    PT_PUSH(p->job, block->arguments.items, block->arguments.count, argument);
    pt_parse_units(p);
  } while (pt_parser_accept(p, ","));
  pt_parser_expect(p, ")");
}

static void name_block(pt_parser *p, pt_block *block) {
  pt_symbol *symbol = pt_file_symbol(p, block->name = pt_parse_name(p));
  if (symbol->block)
    PT_REJECT(p->job, "%s was defined in line %d already; remove one", symbol->name,
              symbol->block->line);
  symbol->block = block;
}

/* A block that goes into no list has a name of its own. */
static void parse_block(pt_parser *p, pt_block_kind kind, const char *keyword, pt_blocks *list) {
  const pt_scope *outer = p->scope;
  pt_block *block = p->block = PT_MAKE(p->job, pt_block, 1);
  *block = (pt_block){kind, keyword, p->job->line};
  if (list) PT_PUSH(p->job, list->items, list->count, block);
  else name_block(p, block);
  if (kind == PT_FUNCTION) block->result = pt_local_symbol(p, block->name);
  if (kind == PT_NET_RECEIVE) pt_local_symbol(p, "flag"); /* 0, as all events come from outside */
  if (kind == PT_FUNCTION || kind == PT_PROCEDURE || kind == PT_NET_RECEIVE) {
    parse_arguments(p, block);
    pt_parse_units(p);
  }
  pt_parser_screen(p);
  block->body = pt_parse_body(p);
  p->block = NULL;
  p->scope = outer;
}

static bool accept_block(pt_parser *p) {
  pt_source *source = p->source;
  const struct {
    const char *keyword;
    pt_block_kind kind;
    pt_blocks *list;
  } blocks[] = {{"INITIAL", PT_PLAIN_BLOCK, &source->initial},
                {"BREAKPOINT", PT_BREAKPOINT, &source->breakpoint},
                {"NET_RECEIVE", PT_NET_RECEIVE, &source->receive},
                {"PROCEDURE", PT_PROCEDURE},
                {"FUNCTION", PT_FUNCTION},
                {"DERIVATIVE", PT_DERIVATIVE},
                {"KINETIC", PT_KINETIC},
                {"LINEAR", PT_EQUATIONS},
                {"NONLINEAR", PT_EQUATIONS}};
  for (size_t k = 0; k < PT_COUNT_OF(blocks); k++) {
    if (!pt_parser_accept(p, blocks[k].keyword)) continue;
    parse_block(p, blocks[k].kind, blocks[k].keyword, blocks[k].list);
    return true;
  }
  return false;
}

static void parse_neuron_block(pt_parser *p) {
  pt_parser_expect(p, "{");
  while (!pt_parser_accept(p, "}")) parse_neuron_statement(p);
}

static void skip_independent(pt_parser *p) {
  pt_parser_expect(p, "{");
  while (!pt_parser_accept(p, "}")) {
    if (p->token.kind == PT_TOKEN_END) pt_parser_miss(p, "'}'");
    pt_parser_advance(p);
  }
}

/* They hide other variables of their names from the blocks that follow. */
static void parse_file_locals(pt_parser *p) {
  do {
    pt_symbol *symbol = pt_local_symbol(p, pt_parse_name(p));
    symbol->role = PT_ASSIGNED;
    pt_parse_length(p, symbol);
  } while (pt_parser_accept(p, ","));
}

static void parse_define(pt_parser *p) {
  pt_symbol *symbol = declare(p, PT_DEFINED);
  set_start(symbol, pt_parse_number(p));
}

static void parse_top_level(pt_parser *p) {
  pt_parser_screen(p);
  if (p->token.kind == PT_TOKEN_VERBATIM) pt_parse_verbatim(p);
  else if (pt_parser_accept(p, "NEURON")) parse_neuron_block(p);
  else if (pt_parser_accept(p, "UNITS")) parse_units_block(p);
  else if (pt_parser_accept(p, "PARAMETER")) parse_declarations(p, PT_PARAMETER, false);
  else if (pt_parser_accept(p, "CONSTANT")) parse_declarations(p, PT_PARAMETER, true);
  else if (pt_parser_accept(p, "ASSIGNED")) parse_declarations(p, PT_ASSIGNED, false);
  else if (pt_parser_accept(p, "STATE")) parse_declarations(p, PT_STATE, false);
  else if (pt_parser_accept(p, "INDEPENDENT")) skip_independent(p);
  else if (pt_parser_accept(p, "LOCAL")) parse_file_locals(p);
  else if (pt_parser_accept(p, "DEFINE")) parse_define(p);
  else if (!accept_block(p)) pt_parser_miss(p, "a block such as NEURON or PARAMETER");
}

/* A state x brings x' and x0 with it. */
static void complete_state(pt_parser *p, pt_symbol *state) {
  pt_symbol *derivative = pt_file_symbol(p, affixed(p, "", state->name, "'"));
  pt_symbol *start = pt_file_symbol(p, affixed(p, "", state->name, "0"));
  derivative->role = PT_TEMPORARY;
  derivative->length = state->length;
  if (start->role == PT_UNDECLARED) {
    start->role = PT_PARAMETER;
    set_start(start, state->start);
  }
  state->derivative = derivative;
  state->start_from = start->role == PT_PARAMETER || start->role == PT_ASSIGNED ? start : NULL;
  state->is_range = true;
}

static void complete_symbols(pt_parser *p) {
  pt_source *source = p->source;
  for (int k = 0; k < source->symbol_count; k++)
    if (source->symbols[k]->role == PT_STATE) complete_state(p, source->symbols[k]);
  source->slots = PT_FIRST_SLOTS;
  for (int k = 0; k < source->symbol_count; k++) {
    pt_symbol *symbol = source->symbols[k];
    const bool is_listed = symbol->is_range || symbol->is_global || symbol->ion.ion;
    p->job->line = symbol->line;
    if (symbol->role == PT_UNDECLARED && is_listed && !symbol->block) symbol->role = PT_ASSIGNED;
    if (symbol->length && (symbol->ion.ion || symbol->is_current))
      PT_REJECT(p->job, "%s is an array; a current or an ion's variable is one number",
                symbol->name);
    if (symbol->role == PT_UNDECLARED || symbol->role == PT_PROVIDED) continue;
    symbol->slot = source->slots;
    source->slots += pt_slots_of(symbol);
    if (source->slots > MOST_SLOTS)
      PT_REJECT(p->job, "the variables hold more than %d numbers; use shorter arrays", MOST_SLOTS);
  }
}

static bool is_thread_safe(const pt_parser *p) {
  bool shares = p->has_verbatim;
  for (int k = 0; k < p->source->symbol_count; k++) {
    const pt_symbol *s = p->source->symbols[k];
    shares |= s->is_assigned &&
              (s->is_global || (s->role == PT_PARAMETER && !s->is_range && !s->ion.ion));
  }
  return !p->has_equations && (p->claims_thread_safety || !shares);
}

void pt_parse_nmodl(pt_job *job, pt_span text, pt_source *source) {
  pt_parser parser = {job, source, {text, 1}, {.line = 1}}, *p = &parser;
  for (int slot = 0; slot < (int)PT_COUNT_OF(PROVIDED); slot++) {
    pt_symbol *symbol = pt_file_symbol(p, PROVIDED[slot]);
    symbol->role = PT_PROVIDED;
    symbol->slot = slot;
  }
  pt_parser_advance(p);
  if (p->token.kind == PT_TOKEN_END) PT_REJECT(job, "the file holds no NMODL; give a NEURON block");
  while (p->token.kind != PT_TOKEN_END) parse_top_level(p);
  if (source->receive.count > source->is_point)
    PT_REJECT_AT(job, source->receive.items[source->receive.count - 1]->line,
                 "NET_RECEIVE is out of place; a POINT_PROCESS may have one");
  complete_symbols(p);
  source->is_thread_safe = is_thread_safe(p);
}
