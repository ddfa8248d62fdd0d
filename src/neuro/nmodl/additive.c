/* Synapses add up if they start at zero, are linear in what they remember, and an event adds
 * something that depends on its weight but not on that memory. */
#include "neuro/nmodl/model.h"

typedef enum { FREE, IN_WEIGHT, IN_MEMORY, NONLINEAR } linearity;

static linearity of_sum(const linearity *known, pt_value a, pt_value b) {
  if (a == PT_ZERO || b == PT_ZERO) return known[a == PT_ZERO ? b : a];
  if ((known[a] == FREE) != (known[b] == FREE)) return NONLINEAR;
  return known[a] > known[b] ? known[a] : known[b];
}

static linearity of_product(linearity a, linearity b) {
  if (a == FREE) return b;
  return b == FREE ? a : NONLINEAR;
}

static linearity of_input(const pt_model *m, const pt_node *node) {
  const pt_symbol *owner = m->owners[node->index];
  if (node->index == PT_SLOT_WEIGHT) return IN_WEIGHT;
  if (!owner || !(node->depends & PT_ON_TIME)) return FREE;
  if (owner->ion.ion) return owner->ion.is_written ? NONLINEAR : FREE;
  return IN_MEMORY;
}

/* The choice by which cnexp drops what is all but zero. */
static bool is_flush(const pt_graph *g, const pt_node *choice) {
  const pt_node *test = &g->nodes[choice->operands[0]], *size = &g->nodes[test->operands[0]];
  return choice->operands[1] == PT_ZERO && test->op == PT_OP_LESS && size->op == PT_OP_ABS &&
         size->operands[0] == choice->operands[2] && pt_is_literal(g, test->operands[1]) &&
         g->nodes[test->operands[1]].number <= PT_NEGLIGIBLE;
}

static linearity of_node(const pt_model *m, const linearity *known, const pt_node *node) {
  const pt_value *x = node->operands;
  const linearity product = of_product(known[x[0]], known[x[1]]);
  switch (node->op) {
  case PT_OP_INPUT: return of_input(m, node);
  case PT_OP_CARRIED: return NONLINEAR;
  case PT_OP_NEGATE: return known[x[0]];
  case PT_OP_ADD:
  case PT_OP_SUBTRACT: return of_sum(known, x[0], x[1]);
  case PT_OP_MULTIPLY: return product;
  case PT_OP_DIVIDE: return known[x[1]] == FREE ? known[x[0]] : NONLINEAR;
  case PT_OP_FMA:
    if ((product == FREE) != (known[x[2]] == FREE)) return NONLINEAR;
    return product > known[x[2]] ? product : known[x[2]];
  case PT_OP_SELECT:
    if (is_flush(&m->graph, node)) return known[x[2]];
    return known[x[0]] == FREE ? of_sum(known, x[1], x[2]) : NONLINEAR;
  default: return product == FREE && known[x[2]] == FREE ? FREE : NONLINEAR;
  }
}

static bool is_linear(const linearity *known, pt_value a) {
  return a == PT_NO_VALUE || a == PT_ZERO || known[a] == IN_MEMORY;
}

static bool is_increment(const pt_graph *g, const linearity *known, int slot, pt_value a) {
  const pt_node *sum = &g->nodes[a];
  for (int k = 0; k < 2 && sum->op == PT_OP_ADD; k++) {
    const pt_node *old = &g->nodes[sum->operands[k]];
    if (old->op == PT_OP_INPUT && old->index == slot && known[sum->operands[1 - k]] == IN_WEIGHT)
      return true;
  }
  return a == PT_NO_VALUE;
}

static bool adds_up(const pt_model *m, const linearity *known, int slot) {
  const pt_symbol *owner = m->owners[slot];
  const pt_value by_currents = m->stored[PT_STAGE_CURRENTS][slot];
  const pt_value by_advance = m->stored[PT_STAGE_ADVANCE][slot];
  const pt_value by_event = m->stored[PT_STAGE_RECEIVE][slot];
  if (owner->ion.ion)
    return !owner->ion.is_written ||
           (owner->is_current && by_currents && is_linear(known, by_currents));
  const bool is_memory = by_currents || by_advance || by_event || owner->role == PT_STATE;
  if (!m->is_read[slot] || !is_memory) return true;
  return m->stored[PT_STAGE_INITIAL][slot] == PT_ZERO && is_linear(known, by_currents) &&
         is_linear(known, by_advance) && is_increment(&m->graph, known, slot, by_event);
}

bool pt_model_is_additive(const pt_model *model) {
  const pt_graph *g = &model->graph;
  if (!model->source->receive.count) return false;
  linearity *known = PT_MAKE(g->job, linearity, g->count);
  for (pt_value a = PT_ZERO; a < g->count; a++) known[a] = of_node(model, known, &g->nodes[a]);
  for (int slot = 0; slot < model->source->slots; slot++)
    if (model->owners[slot] && !adds_up(model, known, slot)) return false;
  return is_linear(known, model->conductance) && is_linear(known, model->drive);
}
