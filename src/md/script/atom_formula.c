/* Runs a compiled formula for each atom, on the host or on a device. */
#include "comm/task.h"
#include "md/md.h"
#include "md/script/formula.h"

enum { HIGHEST_STACK = 64 };
enum { UNDEFINED, PICKED, FINDINGS }; /* the first is a negated id */

typedef struct {
  pt_md *md;
  const pt_formula_step *steps;
  int count;
  uint32_t group;
  int64_t id; /* of the one atom that is wanted; or 0 */
  int column; /* or 0 for the part's results */
  int offset;
  bool adds;
} order;

static inline double value_for(const pt_formula_step *steps, int count, const pt_box *box,
                               const pt_view *atoms, int64_t atom) {
  double stack[HIGHEST_STACK + 1], top = 0;
  int height = 0;
  for (const pt_formula_step *step = steps; step < steps + count; step++) {
    if (step->code < PT_NEGATIVE) stack[height++] = top;
    if (step->code == PT_PUSH_NUMBER) top = step->number;
    else if (step->code == PT_PUSH_COLUMN) top = step->values[atom * step->width + step->offset];
    else if (step->code == PT_PUSH_MEMBERSHIP) top = pt_in_group(atoms, atom, step->source);
    else if (step->code == PT_PUSH_PROPERTY)
      top = pt_property_of(box, (pt_property_source)step->source, step->offset, atoms, atom);
    else if (step->code < PT_OR) top = pt_operate(step->code, top, 0);
    else if (height > 0) top = pt_operate(step->code, stack[--height], top);
    if (top != top) break;
  }
  return top;
}

static pt_status load(const order *wanted, pt_part *part) {
  pt_formula_step steps[PT_FORMULA_STEPS];
  for (int k = 0; k < wanted->count; k++) {
    steps[k] = wanted->steps[k];
    if (steps[k].code != PT_PUSH_COLUMN) continue;
    steps[k].values = part->atoms.columns[steps[k].source].data;
    steps[k].width = part->atoms.widths[steps[k].source];
  }
  PT_PASS(
      pt_buffer_assign(&part->program, &part->atoms.place, steps, wanted->count, sizeof *steps));
  const int64_t results = wanted->column || wanted->id ? 0 : part->atoms.count;
  return pt_buffer_reserve(&part->results, &part->atoms.place, results, sizeof(double));
}

static pt_status run_on_part(void *argument, int k) {
  const order job = *(const order *)argument;
  pt_part *part = &job.md->parts[k];
  PT_PASS(load(&job, part));
  const pt_view atoms = pt_view_of(part);
  const pt_box box = job.md->box;
  const pt_formula_step *steps = part->program.data;
  const int64_t width = job.column ? part->atoms.widths[job.column] : 1;
  double *out = (job.column ? part->atoms.columns[job.column] : part->results).data;
  pt_findings_begin(part);
  PT_EACH(&atoms.exec, i, atoms.count, {
    if (job.id && atoms.identity[i].id != job.id) continue;
    double value = job.column ? 0 : NAN;
    if (pt_in_group(&atoms, i, job.group)) {
      value = value_for(steps, job.count, &box, &atoms, i);
      if (value != value) PT_RAISE(&atoms.findings->largest[UNDEFINED], -atoms.identity[i].id);
    }
    if (job.id) PT_RAISE(&atoms.findings->largest[PICKED], pt_rank_of(value));
    else out[i * width + job.offset] = job.adds ? out[i * width + job.offset] + value : value;
  });
  pt_findings_end(part);
  return PT_OK;
}

static pt_status run(order job, int64_t found[FINDINGS]) {
  pt_md *md = job.md;
  for (int k = 0, height = 0; k < job.count; k++) {
    height += (job.steps[k].code < PT_NEGATIVE) - (job.steps[k].code >= PT_OR);
    if (height > HIGHEST_STACK)
      return PT_FAIL(PT_ERR_INPUT, "a formula for each atom is nested over %d deep; flatten it",
                     HIGHEST_STACK);
  }
  PT_PASS(pt_agree(md->ctx, pt_run_parts(md->ctx, md->part_count, &(pt_task){run_on_part, &job})));
  pt_findings_join(md, FINDINGS, found);
  if (found[UNDEFINED] == INT64_MIN) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a formula divides by zero, or is not defined, for atom %" PRId64 "; correct it",
                 -found[UNDEFINED]);
}

pt_status pt_store_formula(pt_md *md, const pt_formula *formula, uint32_t group, int column,
                           int offset, bool adds) {
  return run((order){md, formula->steps, formula->count, group, 0, column, offset, adds},
             (int64_t[FINDINGS]){0});
}

pt_status pt_store_columns(pt_md *md, const pt_list *columns, uint32_t group, int column,
                           bool adds) {
  pt_formula formula;
  for (int k = 0; k < columns->count; k++) {
    PT_PASS(pt_compile(md, ((const pt_column *)columns->items)[k].title, &formula));
    PT_PASS(pt_store_formula(md, &formula, group, column, k, adds));
  }
  return PT_OK;
}

static pt_status collect(const pt_md *md, pt_list *values) {
  values->count = 0;
  for (const pt_part *part = md->parts; part < md->parts + md->part_count; part++) {
    double *room = pt_list_extend(values, part->atoms.count, sizeof *room);
    if (!room) return PT_ERR_MEMORY;
    pt_download(&part->atoms.place, room, part->results.data,
                (size_t)part->atoms.count * sizeof *room);
  }
  return PT_OK;
}

pt_status pt_list_formula(pt_md *md, const char *text, uint32_t group, pt_list *values) {
  pt_formula formula;
  PT_PASS(pt_compile(md, text, &formula));
  PT_PASS(run((order){md, formula.steps, formula.count, group}, (int64_t[FINDINGS]){0}));
  return pt_agree(md->ctx, collect(md, values));
}

pt_status pt_pick_formula(pt_md *md, const pt_formula_step *steps, int count, int64_t id,
                          double *value) {
  int64_t found[FINDINGS];
  PT_PASS(run((order){md, steps, count, 1, id}, found));
  if (found[PICKED] == INT64_MIN)
    return PT_FAIL(PT_ERR_INPUT, "there is no atom %" PRId64 "; correct the index", id);
  *value = pt_value_of_rank(found[PICKED]);
  return PT_OK;
}
