/* TABLE, interpolated as NEURON does. What is the same for all instances is stored. Anything else
 * is computed at the two knots beside the argument. */
#include "neuro/nmodl/execute.h"

enum { MOST_OPEN_TABLES = 16 };

typedef struct {
  pt_value first, spacing;
  pt_value position, share; /* the knot below the argument, and the way on to the next */
} interval;

static interval locate(pt_run *run, const pt_table *table, pt_value argument) {
  pt_graph *g = run->graph;
  const pt_value count = pt_literal(g, table->intervals), first = pt_evaluate(run, table->from);
  const pt_value spacing = pt_over(g, pt_minus(g, pt_evaluate(run, table->to), first), count);
  const pt_value distance = pt_minus(g, argument, first);
  const pt_value place = pt_times(g, distance, pt_over(g, PT_ONE, spacing));
  const pt_value capped = pt_choice(g, pt_less(g, count, place), count, place);
  /* NaN must reach the result, but not the position. */
  const pt_value inside = pt_choice(g, pt_less(g, PT_ZERO, capped), capped, PT_ZERO);
  const pt_value clipped = pt_choice(g, pt_less(g, capped, PT_ZERO), PT_ZERO, capped);
  const pt_value position = pt_graph_intern(g, (pt_node){PT_OP_FLOOR, {inside}, .index = 1});
  return (interval){first, spacing, position, pt_minus(g, clipped, position)};
}

/* The slots after a call, which itself leaves no trace. */
static const pt_value *try_at(pt_run *run, pt_block *block, pt_value argument) {
  const pt_value *before = pt_run_save(run);
  run->values[block->arguments.items[0]->slot] = argument;
  pt_run_block(run, block, NULL);
  const pt_value *after = pt_run_save(run);
  pt_run_restore(run, before);
  return after;
}

static const pt_value *try_at_knot(pt_run *run, pt_block *block, const interval *at,
                                   pt_value knot) {
  return try_at(run, block,
                pt_plus(run->graph, at->first, pt_times(run->graph, knot, at->spacing)));
}

typedef struct {
  pt_block *block;
  interval at;
  unsigned storable;                    /* what an entry may depend on */
  const pt_value *entries, *low, *high; /* the last two once they are needed */
} lookup;

static pt_value interpolate(pt_run *run, lookup *l, int slot) {
  pt_graph *g = run->graph;
  const interval *at = &l->at;
  const int intervals = l->block->table.intervals;
  pt_value low, high;
  if (!(g->nodes[l->entries[slot]].depends & ~l->storable) && pt_is_uniform(g, at->spacing)) {
    const pt_value table = pt_graph_intern(g, (pt_node){PT_OP_TABLE,
                                                        {l->entries[slot], at->first, at->spacing},
                                                        intervals,
                                                        PT_ON_CONDITIONS});
    low = pt_graph_intern(g, (pt_node){PT_OP_LOOK_UP, {table, at->position}, 0});
    high = pt_graph_intern(g, (pt_node){PT_OP_LOOK_UP, {table, at->position}, 1});
  } else {
    if (!l->low) {
      const pt_value goes_on = pt_less(g, at->position, pt_literal(g, intervals));
      l->low = try_at_knot(run, l->block, at, at->position);
      l->high = try_at_knot(run, l->block, at, pt_plus(g, at->position, goes_on));
    }
    low = l->low[slot];
    high = l->high[slot];
  }
  return pt_graph_make(g, PT_OP_FMA, at->share, pt_minus(g, high, low), low);
}

void pt_run_table(pt_run *run, pt_block *block, pt_value argument) {
  const pt_table *table = &block->table;
  const int line = run->job->line;
  run->job->line = table->line;
  if (run->tables_open == MOST_OPEN_TABLES)
    PT_REJECT(run->job, "tables are nested more than %d deep; remove some", MOST_OPEN_TABLES);
  const unsigned on_knot = (unsigned)PT_ON_KNOT << run->tables_open++;
  const pt_value knot = pt_graph_intern(run->graph, (pt_node){PT_OP_KNOT, .depends = on_knot});
  lookup l = {block, locate(run, table, argument), on_knot | PT_ON_CONDITIONS};
  l.entries = try_at(run, block, knot);

  /* What is not in the table keeps the value that filling it left behind. */
  pt_value *after = pt_job_copy(
      run->job, try_at_knot(run, block, &l.at, pt_literal(run->graph, table->intervals)),
      run->source->slots, sizeof *after);
  for (int k = 0; k < table->outputs.count; k++) {
    const pt_symbol *output = table->outputs.items[k];
    if (output->role == PT_UNDECLARED || output->role == PT_PROVIDED)
      PT_REJECT(run->job, "%s cannot be in a table; declare it in ASSIGNED", output->name);
    for (int slot = output->slot; slot < output->slot + pt_slots_of(output); slot++)
      after[slot] = interpolate(run, &l, slot);
  }
  pt_run_restore(run, after);
  run->tables_open--;
  run->job->line = line;
}
