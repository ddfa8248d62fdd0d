#include "neuro/nmodl/schedule.h"

enum { DIVISION_COST = 5, EXP_COST = 20, MOST_CONSTANTS = 1 << 22 };

static int cost_of(pt_op op) {
  if (op == PT_OP_LITERAL || op == PT_OP_CONSTANT) return 0;
  if (op == PT_OP_DIVIDE || op == PT_OP_SQRT || op == PT_OP_LOOK_UP) return DIVISION_COST;
  if (op == PT_OP_EXP) return EXP_COST;
  if (op == PT_OP_LOG) return 2 * EXP_COST;
  return op >= PT_OP_POW && op <= PT_OP_ACOS ? 4 * EXP_COST : 1;
}

int64_t pt_program_cost(const pt_program *program) {
  int64_t cost = program->output_count;
  for (int k = 0; k < program->count; k++) cost += cost_of(program->steps[k].op);
  return cost;
}

pt_schedule pt_schedule_begin(const pt_graph *graph, const int *column_of_slot, int columns) {
  const pt_schedule s = {graph, column_of_slot, columns,
                         .places = PT_MAKE(graph->job, int, graph->count),
                         .is_costly = PT_MAKE(graph->job, bool, graph->count)};
  for (pt_value a = PT_ZERO; a < graph->count; a++) {
    const pt_node *node = &graph->nodes[a];
    if (pt_is_uniform(graph, a) || (node->depends & PT_ON_TIME)) continue;
    s.is_costly[a] = cost_of(node->op) >= DIVISION_COST;
    for (int k = 0; k < 3; k++) s.is_costly[a] |= s.is_costly[node->operands[k]];
  }
  return s;
}

/* Where a node that is left out will be found. `next` counts the places of its kind. */
static int place_of(pt_schedule *s, pt_value a, pt_outputs *list, int *next, int size) {
  if (s->places[a]) return s->places[a] - 1;
  PT_PUSH(s->graph->job, list->items, list->count, (pt_output){a, *next});
  s->places[a] = *next + 1;
  *next += size;
  if (*next > MOST_CONSTANTS)
    PT_REJECT(s->graph->job, "the tables hold more than %d numbers; use fewer intervals",
              MOST_CONSTANTS);
  return s->places[a] - 1;
}

/* The step for a node, whose operands are still nodes. */
static pt_step step_of(pt_schedule *s, pt_frequency frequency, pt_value a) {
  const pt_node *node = &s->graph->nodes[a];
  const pt_value *x = node->operands;
  if (node->op != PT_OP_LITERAL && frequency != PT_FOR_THE_RUN && pt_is_uniform(s->graph, a))
    return (pt_step){PT_OP_CONSTANT, .index = place_of(s, a, &s->constants, &s->constant_count, 1)};
  if (frequency == PT_EACH_STEP && s->is_costly[a])
    return (pt_step){PT_OP_INPUT, .index = place_of(s, a, &s->hoisted, &s->columns, 1)};
  switch (node->op) {
  case PT_OP_INPUT: return (pt_step){PT_OP_INPUT, .index = s->column_of_slot[node->index]};
  case PT_OP_CONDITION: return (pt_step){PT_OP_INPUT, .index = node->index};
  case PT_OP_KNOT: return (pt_step){PT_OP_INPUT, .index = PT_CONDITIONS};
  case PT_OP_LOOK_UP: {
    const int size = s->graph->nodes[x[0]].index + 2; /* the last knot has a successor too */
    const int start = place_of(s, x[0], &s->tables, &s->constant_count, size);
    return (pt_step){PT_OP_LOOK_UP, {x[1]}, start + node->index};
  }
  default: return (pt_step){node->op, {x[0], x[1], x[2]}, node->index, node->number};
  }
}

typedef struct {
  pt_schedule *schedule;
  pt_frequency frequency;
  pt_program program;
  bool *is_needed;
  int *steps; /* by node */
} draft;

static void find_needed(draft *d, pt_outputs outputs) {
  pt_job *job = d->schedule->graph->job;
  pt_value *waiting = NULL;
  int count = 0;
  for (int k = 0; k < outputs.count; k++) PT_PUSH(job, waiting, count, outputs.items[k].value);
  for (int k = 0; k < count; k++) {
    if (d->is_needed[waiting[k]]) continue;
    d->is_needed[waiting[k]] = true;
    const pt_step step = step_of(d->schedule, d->frequency, waiting[k]);
    for (int j = 0; j < 3; j++)
      if (step.operands[j]) PT_PUSH(job, waiting, count, step.operands[j]);
  }
}

static int append(draft *d, pt_step step) {
  return PT_PUSH(d->schedule->graph->job, d->program.steps, d->program.count, step);
}

static void append_node(draft *d, pt_value a) {
  d->steps[a] = append(d, step_of(d->schedule, d->frequency, a));
}

/* Gives the step at which the body begins. */
static int append_loop(draft *d, pt_value end) {
  const pt_graph *g = d->schedule->graph;
  const int loop = (int)g->nodes[end].number;
  pt_job_spend(g->job, end / 4);
  for (pt_value a = PT_ZERO; a < end; a++)
    if (d->is_needed[a] && g->nodes[a].loop == loop && g->nodes[a].op == PT_OP_CARRIED)
      append_node(d, a);
  const int head = append(d, (pt_step){PT_OP_LOOP, .index = g->nodes[end].index});
  for (pt_value a = PT_ZERO; a < end; a++)
    if (d->is_needed[a] && g->nodes[a].loop == loop && g->nodes[a].op != PT_OP_CARRIED)
      append_node(d, a);
  return head;
}

pt_program pt_schedule_program(pt_schedule *schedule, pt_frequency frequency, pt_outputs outputs) {
  const pt_graph *g = schedule->graph;
  draft d = {schedule, frequency, .is_needed = PT_MAKE(g->job, bool, g->count),
             PT_MAKE(g->job, int, g->count)};
  int *heads = PT_MAKE(g->job, int, g->loops + 1);
  find_needed(&d, outputs);
  append(&d, (pt_step){PT_OP_LITERAL});
  for (pt_value a = PT_ZERO; a < g->count; a++) {
    if (!d.is_needed[a] || g->nodes[a].loop) continue;
    if (g->nodes[a].op == PT_OP_REPEAT) heads[(int)g->nodes[a].number] = append_loop(&d, a);
    append_node(&d, a);
  }
  for (int k = 0; k < d.program.count; k++) {
    pt_step *step = &d.program.steps[k];
    for (int j = 0; j < 3; j++) step->operands[j] = d.steps[step->operands[j]];
    if (step->op == PT_OP_REPEAT) step->operands[1] = heads[(int)step->number];
  }
  for (int k = 0; k < outputs.count; k++)
    PT_PUSH(g->job, d.program.outputs, d.program.output_count,
            (pt_output){d.steps[outputs.items[k].value], outputs.items[k].target});
  return d.program;
}
