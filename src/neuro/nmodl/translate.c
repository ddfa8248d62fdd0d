#include "neuro/nmodl/translate.h"

#include <stdlib.h>

#include "neuro/nmodl/lexer.h"
#include "neuro/nmodl/model.h"
#include "neuro/nmodl/schedule.h"

/* A compiler takes minutes for larger kernels. */
enum { MOST_KERNEL_COST = 40000, ADDITIONS_PER_COST = 10 };

typedef struct {
  pt_program initial, hoisted;
  int longest;
} starter;

/* Outside any function that setjmp returns to, so that a long jump leaves it intact. */
typedef struct {
  pt_job job;
  pt_source source;
  pt_model model;
  pt_schedule schedule;
  pt_variable *variables;
  int *column_of_slot;
  int columns;
} translator;

pt_span pt_nmodl_name(pt_span text, int *line) {
  pt_lexer lexer = {text, 1};
  bool name_is_next = false;
  for (pt_token token; (token = pt_next_token(&lexer)).kind != PT_TOKEN_END;) {
    if (name_is_next && token.kind == PT_TOKEN_NAME) {
      *line = token.line;
      return token.text;
    }
    name_is_next = pt_token_is(token, "SUFFIX") || pt_token_is(token, "POINT_PROCESS") ||
                   pt_token_is(token, "ARTIFICIAL_CELL");
  }
  return (pt_span){0};
}

static pt_status initialise(const pt_mechanism *mechanism, double *row) {
  enum { ON_STACK = 4096 };
  const starter *s = mechanism->program;
  double nearby[ON_STACK], *scratch = nearby;
  if (s->longest > ON_STACK) PT_PASS(PT_NEW(scratch, s->longest));
  pt_interpret(&s->initial, mechanism->constants, row, row, scratch);
  pt_interpret(&s->hoisted, mechanism->constants, row, row, scratch);
  if (scratch != nearby) pt_free(scratch);
  return PT_OK;
}

static pt_variable variable_of(translator *t, int slot) {
  if (slot == PT_SLOT_DIAM) return (pt_variable){"diam", PT_HOLDS_DIAMETER};
  if (slot == PT_SLOT_AREA) return (pt_variable){"area", PT_HOLDS_AREA};
  const pt_symbol *owner = t->model.owners[slot];
  pt_variable variable = owner->ion;
  variable.name = owner->name;
  variable.is_state = owner->role == PT_STATE;
  if (owner->ion.ion) {
    variable.holds = PT_HOLDS_ION;
  } else if (owner->is_range) {
    variable.holds = PT_HOLDS_RANGE;
    variable.start = owner->start;
  }
  if (owner->length)
    pt_job_check(&t->job,
                 PT_PRINT(&t->job.arena, variable.name, "%s[%d]", owner->name, slot - owner->slot));
  return variable;
}

static void add_column(translator *t, pt_variable variable) {
  PT_PUSH(&t->job, t->variables, t->columns, variable);
}

static void lay_out_columns(translator *t) {
  int *column_of = t->column_of_slot = PT_MAKE(&t->job, int, t->source.slots);
  while (t->columns < PT_OWN_COLUMNS) add_column(t, (pt_variable){0});
  column_of[PT_SLOT_V] = PT_VOLTAGE;
  column_of[PT_SLOT_SCALE] = PT_SCALE;
  column_of[PT_SLOT_T] = PT_INPUT_TIME;
  column_of[PT_SLOT_WEIGHT] = PT_INPUT_WEIGHT;
  for (int slot = 0; slot < t->source.slots; slot++) {
    if (!pt_model_keeps(&t->model, slot)) continue;
    column_of[slot] = t->columns;
    add_column(t, variable_of(t, slot));
  }
}

static void add_output(pt_job *job, pt_outputs *outputs, pt_value value, int target) {
  if (value) PT_PUSH(job, outputs->items, outputs->count, (pt_output){value, target});
}

static pt_program program_of(translator *t, pt_stage stage) {
  pt_outputs outputs = {0};
  if (stage == PT_STAGE_CURRENTS) {
    add_output(&t->job, &outputs, t->model.conductance, PT_CONDUCTANCE);
    add_output(&t->job, &outputs, t->model.drive, PT_DRIVE);
  }
  for (int slot = 0; slot < t->source.slots; slot++)
    if (pt_model_keeps(&t->model, slot))
      add_output(&t->job, &outputs, t->model.stored[stage][slot], t->column_of_slot[slot]);
  return pt_schedule_program(
      &t->schedule, stage == PT_STAGE_INITIAL ? PT_FOR_EACH_INSTANCE : PT_EACH_STEP, outputs);
}

enum { ENTRY, FIRST_KNOT, SPACING, TABLE_PARTS };

typedef struct {
  pt_output table;
  pt_program program;
} filler;

static int compare_fillers(const void *a, const void *b) {
  return ((const filler *)a)->table.value - ((const filler *)b)->table.value;
}

/* The knots are a running sum, as in NEURON. */
static void fill_table(translator *t, const filler *f, double *inputs, double *constants) {
  const int intervals = t->model.graph.nodes[f->table.value].index;
  double *scratch = PT_MAKE(&t->job, double, f->program.count), parts[TABLE_PARTS] = {0};
  double *entries = constants + f->table.target;
  pt_job_spend(&t->job, (int64_t)intervals * f->program.count / 16);
  pt_interpret(&f->program, constants, inputs, parts, scratch);
  inputs[PT_CONDITIONS] = parts[FIRST_KNOT];
  for (int k = 0; k <= intervals; k++) {
    pt_interpret(&f->program, constants, inputs, parts, scratch);
    entries[k] = entries[k + 1] = parts[ENTRY];
    inputs[PT_CONDITIONS] += parts[SPACING];
  }
}

static const double *compute_constants(translator *t, const pt_conditions *conditions) {
  pt_schedule *s = &t->schedule;
  const pt_program rest = pt_schedule_program(s, PT_FOR_THE_RUN, s->constants);
  filler *fillers = PT_MAKE(&t->job, filler, 4);
  int count = 0;
  while (count < s->tables.count) { /* a table may ask for further ones */
    const pt_output table = s->tables.items[count];
    const pt_value *x = t->model.graph.nodes[table.value].operands;
    pt_output parts[] = {{x[0], ENTRY}, {x[1], FIRST_KNOT}, {x[2], SPACING}};
    const filler f = {table,
                      pt_schedule_program(s, PT_FOR_THE_RUN, (pt_outputs){parts, TABLE_PARTS})};
    PT_PUSH(&t->job, fillers, count, f);
  }
  qsort(fillers, (size_t)count, sizeof *fillers, compare_fillers);

  double *constants = PT_MAKE(&t->job, double, s->constant_count);
  double inputs[PT_CONDITIONS + 1] = {[PT_CONDITION_DT] = conditions->dt,
                                      [PT_CONDITION_CELSIUS] = conditions->celsius,
                                      [PT_CONDITION_LEGACY] = conditions->legacy_units};
  for (int k = 0; k < count; k++) fill_table(t, &fillers[k], inputs, constants);
  pt_interpret(&rest, constants, inputs, constants, PT_MAKE(&t->job, double, rest.count));
  return constants;
}

static const starter *make_starter(translator *t) {
  starter *s = PT_MAKE(&t->job, starter, 1);
  s->initial = program_of(t, PT_STAGE_INITIAL);
  s->hoisted = pt_schedule_program(&t->schedule, PT_FOR_EACH_INSTANCE, t->schedule.hoisted);
  s->longest = s->initial.count > s->hoisted.count ? s->initial.count : s->hoisted.count;
  while (t->columns < t->schedule.columns) add_column(t, (pt_variable){"(derived)"});
  return s;
}

static bool reads_voltage(const pt_program *program) {
  for (int k = 0; k < program->count; k++)
    if (program->steps[k].op == PT_OP_INPUT && program->steps[k].index == PT_VOLTAGE) return true;
  return false;
}

static void translate(translator *t, pt_span text, const pt_conditions *conditions,
                      pt_translation *out) {
  pt_parse_nmodl(&t->job, text, &t->source);
  pt_model_build(&t->job, &t->source, &t->model);
  t->job.line = t->source.breakpoint.count ? t->source.breakpoint.items[0]->line : 1;
  lay_out_columns(t);
  t->schedule = pt_schedule_begin(&t->model.graph, t->column_of_slot, t->columns);
  const pt_program currents = program_of(t, PT_STAGE_CURRENTS);
  const pt_program advance = program_of(t, PT_STAGE_ADVANCE);
  const pt_program receive = program_of(t, PT_STAGE_RECEIVE);
  const int64_t cost = pt_program_cost(&currents) + pt_program_cost(&advance);
  if (cost + pt_program_cost(&receive) > MOST_KERNEL_COST)
    PT_REJECT(&t->job, "a step takes more than %d operations; use shorter loops and arrays",
              MOST_KERNEL_COST);

  pt_mechanism *m = &out->mechanism;
  out->code = pt_emit_kernels(&t->job, &currents, &advance, &receive);
  m->is_point = t->source.is_point;
  m->takes_events = t->source.receive.count > 0;
  m->is_additive = pt_model_is_additive(&t->model);
  m->ignores_voltage =
      !reads_voltage(&currents) && !reads_voltage(&advance) && !reads_voltage(&receive);
  m->cost = 1 + (int)(cost / ADDITIONS_PER_COST);
  m->initialise = initialise;
  m->program = make_starter(t);
  m->columns = t->columns;
  m->variables = t->variables;
  m->constants = compute_constants(t, conditions);
  m->constant_count = t->schedule.constant_count;
}

static void try_to_translate(translator *t, pt_span text, const pt_conditions *conditions,
                             pt_translation *out) {
  if (setjmp(t->job.escape) == 0) translate(t, text, conditions, out);
}

pt_status pt_nmodl_translate(const char *path, pt_span text, const pt_conditions *conditions,
                             pt_translation *out) {
  translator t = {{path, 1}};
  *out = (pt_translation){0};
  try_to_translate(&t, text, conditions, out);
  pt_dictionary_free(&t.source.names);
  if (t.job.status == PT_OK) {
    out->arena = t.job.arena;
  } else {
    pt_arena_free(&t.job.arena);
    *out = (pt_translation){0};
  }
  return t.job.status;
}
