#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "neuro/nmodl/program.h"

/* $ and a digit is an operand as a number, ? and a digit is one as a truth, and # is the index. */
static const char *const FORMS[PT_OPS] = {[PT_OP_CONSTANT] = "pt_real_of(x.constants[#])",
                                          [PT_OP_LOOK_UP] = "pt_real_look_up(x.constants + #, $0)",
                                          [PT_OP_CARRIED] = "$0",
                                          [PT_OP_COPY] = "$0",
                                          [PT_OP_RESULT] = "$0",
                                          [PT_OP_NEGATE] = "-$0",
                                          [PT_OP_ADD] = "$0 + $1",
                                          [PT_OP_SUBTRACT] = "$0 - $1",
                                          [PT_OP_MULTIPLY] = "$0 * $1",
                                          [PT_OP_DIVIDE] = "$0 / $1",
                                          [PT_OP_FMA] = "pt_real_fma($0, $1, $2)",
                                          [PT_OP_SELECT] = "pt_select(?0, $1, $2)",
                                          [PT_OP_ABS] = "pt_real_abs($0)",
                                          [PT_OP_FLOOR] = "pt_real_floor($0)",
                                          [PT_OP_SQRT] = "pt_real_sqrt($0)",
                                          [PT_OP_EXP] = "pt_real_exp($0)",
                                          [PT_OP_LOG] = "pt_real_log($0)",
                                          [PT_OP_POW] = "pt_real_pow($0, $1)",
                                          [PT_OP_SIN] = "pt_real_sin($0)",
                                          [PT_OP_COS] = "pt_real_cos($0)",
                                          [PT_OP_ASIN] = "pt_real_asin($0)",
                                          [PT_OP_ACOS] = "pt_real_acos($0)",
                                          [PT_OP_LESS] = "$0 < $1",
                                          [PT_OP_AT_MOST] = "$0 <= $1",
                                          [PT_OP_EQUAL] = "$0 == $1",
                                          [PT_OP_NOT] = "?0 == 0",
                                          [PT_OP_AND] = "?0 & ?1",
                                          [PT_OP_OR] = "?0 | ?1"};

typedef struct {
  pt_job *job;
  char *text;
  int length;
  const pt_program *program;
  bool is_for_events; /* then all lanes hold the one instance */
} writer;

static PT_PRINTF(2, 3) void put(writer *w, const char *format, ...) {
  char piece[256];
  va_list arguments;
  va_start(arguments, format);
  const locale_t before = uselocale(pt_c_locale());
  vsnprintf(piece, sizeof piece, format, arguments);
  uselocale(before);
  va_end(arguments);
  for (const char *c = piece; *c; c++) PT_PUSH(w->job, w->text, w->length, *c);
}

static void put_number(writer *w, int step) {
  if (pt_gives_truth(w->program->steps[step].op))
    put(w, "pt_select(s%d, pt_real_of(1), pt_real_of(0))", step);
  else put(w, "s%d", step);
}

static void put_truth(writer *w, int step) {
  if (pt_gives_truth(w->program->steps[step].op)) put(w, "s%d", step);
  else put(w, "(s%d != 0)", step);
}

static void put_form(writer *w, const pt_step *step) {
  for (const char *c = FORMS[step->op]; *c; c++) {
    if (*c == '$') put_number(w, step->operands[*++c - '0']);
    else if (*c == '?') put_truth(w, step->operands[*++c - '0']);
    else if (*c == '#') put(w, "%d", step->index);
    else PT_PUSH(w->job, w->text, w->length, *c);
  }
}

static void put_literal(writer *w, double number) {
  if (isnan(number)) put(w, "pt_real_of(NAN)");
  else if (isinf(number)) put(w, "pt_real_of(%sINFINITY)", number < 0 ? "-" : "");
  else put(w, "pt_real_of(%a)", number);
}

static void put_input(writer *w, int column) {
  if (column == PT_INPUT_TIME) put(w, "pt_real_of(t)");
  else if (column == PT_INPUT_WEIGHT) put(w, "pt_real_of(weight)");
  else if (w->is_for_events) put(w, "pt_real_of(*pt_entry(x, %d, i))", column);
  else put(w, "pt_get(x, %d, i)", column);
}

/* A lane that is done keeps its values, however long its neighbours go on. */
static void close_loop(writer *w, const pt_step *end) {
  const pt_step *steps = w->program->steps;
  const int head = end->operands[1];
  for (int c = head - 1; steps[c].op == PT_OP_CARRIED; c--)
    put(w, "  s%d = pt_select(s%d, s%d, s%d);\n", c, head, steps[c].operands[1], c);
  put(w, "  s%d = s%d & ", head, head);
  put_truth(w, end->operands[0]);
  put(w, ";\n  if (!pt_any_lane(s%d)) break;\n  }\n", head);
}

static void put_step(writer *w, int k) {
  const pt_step *step = &w->program->steps[k];
  if (step->op == PT_OP_LOOP) {
    put(w, "  pt_truth s%d = pt_real_of(0) == 0;\n", k);
    put(w, "  for (int pass = 0; pass < %d; pass++) {\n", step->index);
  } else if (step->op == PT_OP_REPEAT) {
    close_loop(w, step);
  } else {
    put(w, "  %s s%d = ", pt_gives_truth(step->op) ? "pt_truth" : "pt_real", k);
    if (step->op == PT_OP_LITERAL) put_literal(w, step->number);
    else if (step->op == PT_OP_INPUT) put_input(w, step->index);
    else put_form(w, step);
    put(w, ";\n");
  }
}

static void put_output(writer *w, const pt_output *output) {
  put(w, "  { pt_real value = ");
  put_number(w, output->value);
  if (w->is_for_events) put(w, "; *pt_entry(x, %d, i) = PT_LANE(value, 0); }\n", output->target);
  else put(w, "; pt_put(x, %d, i, value); }\n", output->target);
}

static void put_kernel(writer *w, const char *name, const pt_program *program, bool is_for_events) {
  w->program = program;
  w->is_for_events = is_for_events;
  if (!program->output_count) return;
  put(w, "static void one_%s(pt_instances x, int64_t i, double t, double weight) {\n", name);
  for (int k = 1; k < program->count; k++) put_step(w, k);
  for (int k = 0; k < program->output_count; k++) put_output(w, &program->outputs[k]);
  put(w, "}\nstatic void PT_NAMED(%s)(const pt_exec *exec, pt_instances x, ", name);
  if (is_for_events)
    put(w,
        "const pt_event *events, int64_t count) {\n"
        "  PT_EACH_EVENT(exec, e, events, count, { one_%s(x, e.instance, e.time, e.weight); "
        "})\n}\n",
        name);
  else put(w, "double t) {\n  PT_EACH_INSTANCE(exec, i, x, { one_%s(x, i, t, 0); })\n}\n", name);
}

const char *pt_emit_kernels(pt_job *job, const pt_program *currents, const pt_program *advance,
                            const pt_program *receive) {
  writer w = {job};
  put_kernel(&w, "currents", currents, false);
  put_kernel(&w, "advance", advance, false);
  put_kernel(&w, "receive", receive, true);
  put(&w, "PT_API const pt_mechanism_kernels PT_NAMED(kernels) = {%s, %s, %s};\n",
      currents->output_count ? "PT_NAMED(currents)" : "0",
      advance->output_count ? "PT_NAMED(advance)" : "0",
      receive->output_count ? "PT_NAMED(receive)" : "0");
  PT_PUSH(job, w.text, w.length, '\0');
  return w.text;
}
