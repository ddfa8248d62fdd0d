#include "neuro/nmodl/model.h"

#include "neuro/nmodl/execute.h"
#include "neuro/nmodl/functions.h"

#define VOLTAGE_PROBE 0.001 /* mV; NEURON takes a current's slope over this */

enum { FIXED = PT_ON_INSTANCE, CHANGING = PT_ON_INSTANCE | PT_ON_TIME };

static pt_value input(pt_graph *g, int slot, unsigned depends) {
  return pt_graph_intern(g, (pt_node){PT_OP_INPUT, .index = slot, .depends = depends});
}

static pt_value condition(pt_graph *g, int which) {
  return pt_graph_intern(g,
                         (pt_node){PT_OP_CONDITION, .index = which, .depends = PT_ON_CONDITIONS});
}

static bool is_public(const pt_symbol *owner) {
  return owner && (owner->is_range || owner->ion.ion);
}

static void find_owners(pt_model *m) {
  m->owners = PT_MAKE(m->graph.job, const pt_symbol *, m->source->slots);
  for (int k = 0; k < m->source->symbol_count; k++) {
    const pt_symbol *symbol = m->source->symbols[k];
    if (symbol->role != PT_PARAMETER && symbol->role != PT_ASSIGNED && symbol->role != PT_STATE)
      continue;
    for (int element = 0; element < pt_slots_of(symbol); element++)
      m->owners[symbol->slot + element] = symbol;
  }
}

/* All slots but those with owners. */
static pt_run begin_run(pt_model *m, pt_stage stage) {
  pt_graph *g = &m->graph;
  pt_value *values = PT_MAKE(g->job, pt_value, m->source->slots);
  for (int slot = 0; slot < m->source->slots; slot++) values[slot] = PT_ZERO;
  for (int k = 0; k < m->source->symbol_count; k++) {
    const pt_symbol *symbol = m->source->symbols[k];
    if (symbol->role == PT_DEFINED) values[symbol->slot] = pt_literal(g, symbol->start);
  }
  values[PT_SLOT_V] = input(g, PT_SLOT_V, stage == PT_STAGE_INITIAL ? FIXED : CHANGING);
  values[PT_SLOT_T] = stage == PT_STAGE_INITIAL ? PT_ZERO : input(g, PT_SLOT_T, CHANGING);
  values[PT_SLOT_DT] = condition(g, PT_CONDITION_DT);
  values[PT_SLOT_CELSIUS] = condition(g, PT_CONDITION_CELSIUS);
  values[PT_SLOT_DIAM] = input(g, PT_SLOT_DIAM, FIXED);
  values[PT_SLOT_AREA] = input(g, PT_SLOT_AREA, FIXED);
  values[PT_SLOT_WEIGHT] =
      stage == PT_STAGE_RECEIVE ? input(g, PT_SLOT_WEIGHT, CHANGING) : PT_NO_VALUE;
  return (pt_run){g->job, g, m->source, values};
}

static void run_blocks(pt_run *run, const pt_blocks *blocks) {
  for (int k = 0; k < blocks->count; k++) pt_run_block(run, blocks->items[k], NULL);
}

/* Gives the slots afterwards. */
static const pt_value *run_initial(pt_model *m) {
  pt_graph *g = &m->graph;
  const int slots = m->source->slots;
  pt_run run = begin_run(m, PT_STAGE_INITIAL);
  for (int slot = 0; slot < slots; slot++) {
    const pt_symbol *owner = m->owners[slot];
    if (is_public(owner)) run.values[slot] = input(g, slot, FIXED);
    else if (owner) run.values[slot] = pt_by_era(g, owner->start, owner->legacy_start);
  }
  for (int slot = 0; slot < slots; slot++) {
    const pt_symbol *owner = m->owners[slot];
    if (owner && owner->role == PT_STATE && !owner->ion.ion)
      run.values[slot] = owner->start_from ? run.values[owner->start_from->slot] : PT_ZERO;
  }
  run_blocks(&run, &m->source->initial);
  run_blocks(&run, &m->source->receive_initial);
  return run.values;
}

static bool has_currents(const pt_source *source) {
  for (int k = 0; k < source->symbol_count; k++)
    if (source->symbols[k]->is_current) return true;
  return false;
}

/* Outward. As in NEURON, one ELECTRODE_CURRENT turns all of a mechanism's currents round. */
static pt_value current_at(pt_run *run, pt_value v) {
  pt_value total = PT_ZERO;
  run->values[PT_SLOT_V] = v;
  run_blocks(run, &run->source->breakpoint);
  for (int k = 0; k < run->source->symbol_count; k++) {
    const pt_symbol *symbol = run->source->symbols[k];
    if (symbol->is_current) total = pt_plus(run->graph, total, run->values[symbol->slot]);
  }
  return run->source->has_electrode ? pt_negated(run->graph, total) : total;
}

static void run_currents(pt_model *m, pt_run *run) {
  pt_graph *g = &m->graph;
  const pt_value v = run->values[PT_SLOT_V];
  const pt_value above = current_at(run, pt_plus(g, v, pt_literal(g, VOLTAGE_PROBE)));
  run->ignores_jumps = true; /* they were made just now */
  const pt_value current = current_at(run, v);
  const pt_value rise = above == current ? PT_ZERO : pt_minus(g, above, current);
  const pt_value slope = pt_times(g, rise, pt_literal(g, 1 / VOLTAGE_PROBE));
  const pt_value scale = m->source->is_point ? PT_ONE : input(g, PT_SLOT_SCALE, CHANGING);
  m->conductance = pt_times(g, scale, slope);
  m->drive = pt_times(g, scale, pt_graph_make(g, PT_OP_FMA, slope, v, pt_negated(g, current)));
}

static void run_kernel(pt_model *m, pt_run *run, pt_stage stage) {
  const pt_source *source = m->source;
  if (stage == PT_STAGE_RECEIVE) {
    run_blocks(run, &source->receive);
  } else if (stage == PT_STAGE_ADVANCE) {
    for (int k = 0; k < source->solve_count; k++) pt_run_solve(run, source->solves[k]);
    if (!has_currents(source)) run_blocks(run, &source->breakpoint);
  } else if (has_currents(source)) {
    run_currents(m, run);
  }
}

/* An event's changes to ions are lost in NEURON. */
static bool may_store(const pt_symbol *owner, pt_stage stage) {
  return owner && (!owner->ion.ion || (owner->ion.is_written && stage != PT_STAGE_RECEIVE));
}

/* Says whether a slot changed that was taken not to. */
static bool trace_kernel(pt_model *m, pt_stage stage, const pt_value *start, bool *changes) {
  pt_run run = begin_run(m, stage);
  bool is_surprised = false;
  for (int slot = 0; slot < m->source->slots; slot++)
    if (m->owners[slot]) run.values[slot] = start[slot];
  run_kernel(m, &run, stage);
  for (int slot = 0; slot < m->source->slots; slot++) {
    const bool is_stored = may_store(m->owners[slot], stage) && run.values[slot] != start[slot];
    m->stored[stage][slot] = is_stored ? run.values[slot] : PT_NO_VALUE;
    is_surprised |= is_stored && !changes[slot];
    changes[slot] |= is_stored;
  }
  return is_surprised;
}

/* Takes every variable to keep its initial value until a kernel is seen to change it. What follows
 * from the others can be computed once. */
static void trace_kernels(pt_model *m, const pt_value *initial) {
  pt_graph *g = &m->graph;
  const int slots = m->source->slots;
  bool *changes = PT_MAKE(g->job, bool, slots);
  pt_value *start = PT_MAKE(g->job, pt_value, slots);
  for (int slot = 0; slot < slots; slot++)
    changes[slot] =
        m->owners[slot] && (m->owners[slot]->ion.ion || m->owners[slot]->role == PT_STATE);
  for (bool is_surprised = true; is_surprised;) {
    for (int slot = 0; slot < slots; slot++) {
      if (!m->owners[slot]) continue;
      if (changes[slot]) start[slot] = input(g, slot, CHANGING);
      else start[slot] = pt_is_uniform(g, initial[slot]) ? initial[slot] : input(g, slot, FIXED);
    }
    is_surprised = false;
    for (int stage = 0; stage < PT_KERNEL_STAGES; stage++)
      is_surprised |= trace_kernel(m, (pt_stage)stage, start, changes);
  }
}

typedef struct {
  pt_value *waiting;
  int count;
  bool *is_seen;
} search;

static void visit(search *s, pt_value a) {
  if (s->is_seen[a]) return;
  s->is_seen[a] = true;
  s->waiting[s->count++] = a;
}

static void visit_stores(const pt_model *m, search *s, int slot) {
  for (int stage = 0; stage < PT_STAGES; stage++) visit(s, m->stored[stage][slot]);
}

/* Scratch variables, which are set before they are used, turn out not to be read. */
static void find_reads(pt_model *m) {
  const pt_graph *g = &m->graph;
  search s = {PT_MAKE(g->job, pt_value, g->count), 0, PT_MAKE(g->job, bool, g->count)};
  m->is_read = PT_MAKE(g->job, bool, m->source->slots);
  visit(&s, m->conductance);
  visit(&s, m->drive);
  for (int slot = 0; slot < m->source->slots; slot++)
    if (is_public(m->owners[slot])) visit_stores(m, &s, slot);
  while (s.count) {
    const pt_node *node = &g->nodes[s.waiting[--s.count]];
    for (int k = 0; k < 3; k++) visit(&s, node->operands[k]);
    if (node->op != PT_OP_INPUT) continue;
    m->is_read[node->index] = true;
    visit_stores(m, &s, node->index);
  }
}

void pt_model_build(pt_job *job, const pt_source *source, pt_model *model) {
  *model = (pt_model){.source = source};
  pt_graph_begin(&model->graph, job);
  find_owners(model);
  for (int stage = 0; stage < PT_STAGES; stage++)
    model->stored[stage] = PT_MAKE(job, pt_value, source->slots);
  const pt_value *initial = run_initial(model);
  for (int slot = 0; slot < source->slots; slot++) {
    const pt_node *node = &model->graph.nodes[initial[slot]];
    const bool is_untouched = node->op == PT_OP_INPUT && node->index == slot;
    if (may_store(model->owners[slot], PT_STAGE_INITIAL) && !is_untouched)
      model->stored[PT_STAGE_INITIAL][slot] = initial[slot];
  }
  trace_kernels(model, initial);
  pt_graph_spare_divisions(&model->graph);
  find_reads(model);
}

bool pt_model_keeps(const pt_model *model, int slot) {
  if (slot == PT_SLOT_DIAM || slot == PT_SLOT_AREA) return model->is_read[slot];
  return is_public(model->owners[slot]) || (model->owners[slot] && model->is_read[slot]);
}
