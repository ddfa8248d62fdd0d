#include "md/run/resume.h"

#include "io/checkpoint.h"
#include "md/engine/engine.h"
#include "md/output/dump.h"

static const char ORIGIN[] = "position_at_rebuild";

/* Where the true positions wait during a restart. Only sorting uses it otherwise. */
enum { PRESENT = PT_COLUMNS - 1 };

static void carry_tally(pt_tally *tally, pt_tape *tape) {
  PT_CARRY_NARROW(tape, tally->known);
  PT_CARRY(tape, tally->vdwl);
  PT_CARRY(tape, tally->coulomb);
  PT_CARRY(tape, tally->bonded);
  PT_CARRY(tape, tally->tail);
  PT_CARRY(tape, tally->pair_virial);
  PT_CARRY(tape, tally->bonded_virial);
}

static void carry_engine(pt_engine *engine, pt_tape *tape) {
  PT_CARRY(tape, engine->age);
  PT_CARRY_NARROW(tape, engine->must_rebuild);
  PT_CARRY(tape, engine->scales);
  PT_CARRY(tape, engine->demands);
  PT_CARRY_NARROW(tape, engine->scales_settled);
  PT_CARRY_NARROW(tape, engine->warned_of_scale);
}

/* What the engine needs in order to start. */
static void carry_start(pt_md *md, pt_box *box_then, pt_tape *tape) {
  pt_carry_same(tape, md->session.history.lines);
  pt_carry_box(tape, box_then);
  PT_CARRY(tape, md->step);
  PT_CARRY(tape, md->atoms);
  PT_CARRY_NARROW(tape, md->special_depth);
  /* fix adapt may have changed them. */
  for (int64_t k = 0; md->pair.entries && k < (int64_t)md->types * md->types; k++)
    PT_CARRY(tape, md->pair.entries[k].values[0]);
}

static void carry_rest(pt_run *run, pt_tape *tape) {
  pt_md *md = run->md;
  pt_carry_box(tape, &md->box);
  PT_CARRY(tape, md->changes);
  PT_CARRY(tape, md->session.state.steps);
  PT_CARRY(tape, md->session.state.neighbor_builds);
  PT_CARRY_NARROW(tape, md->thermo.warned_of_loss);
  PT_CARRY(tape, md->restarts.written);
  carry_tally(&md->tally, tape);
  carry_engine(md->engine, tape);
  pt_modules_carry(md, tape);
  for (int64_t k = 0; k < md->dumps.count; k++)
    PT_CARRY(tape, ((pt_dump *)md->dumps.items)[k].last_written);
  PT_CARRY(tape, run->printed_at);
  PT_CARRY(tape, run->before.neighbor_builds);
  run->seconds_before = pt_now() - run->started;
  PT_CARRY(tape, run->seconds_before);
  if (run->carry) run->carry(run->argument, tape);
}

/* With PRESENT, the positions at the last rebuild. */
static pt_status save_column(const pt_md *md, int column, pt_snapshot *shot) {
  const int64_t width = column == PRESENT ? 3 : md->store.atoms.widths[column];
  int64_t count = 0;
  void *words = NULL;
  if (width == 0) return PT_OK;
  for (int k = 0; k < md->part_count; k++) count += md->parts[k].atoms.count;
  PT_PASS(pt_snapshot_add(shot, column == PRESENT ? ORIGIN : pt_column_name(column).text,
                          pt_column_is_real(column), count, width, &words));
  uint64_t *to = words;
  for (int k = 0; k < md->part_count; k++) {
    const pt_atoms *atoms = &md->parts[k].atoms;
    const pt_buffer *from =
        column == PRESENT ? &md->engine->work[k].origins : &atoms->columns[column];
    pt_download(&atoms->place, to, from->data, (size_t)(atoms->count * width) * sizeof *to);
    to += atoms->count * width;
  }
  return PT_OK;
}

static pt_status save(void *argument, pt_snapshot *shot) {
  pt_run *run = argument;
  pt_md *md = run->md;
  PT_PASS(pt_console_flush(md));
  pt_history_carry(&md->session.history, &shot->tape);
  carry_start(md, &md->engine->box_then, &shot->tape);
  carry_rest(run, &shot->tape);
  for (int column = 0; column < PT_COLUMNS; column++) PT_PASS(save_column(md, column, shot));
  return PT_OK;
}

pt_status pt_run_offer_checkpoint(pt_run *run) {
  pt_context *ctx = run->md->ctx;
  return pt_checkpoint_is_due(ctx, 1) ? pt_checkpoint_save(ctx, "md", save, run) : PT_OK;
}

static pt_status fill_store(pt_atoms *store, pt_snapshot *shot) {
  const pt_rows_saved *sources[PT_COLUMNS] = {0};
  PT_PASS(pt_snapshot_need(shot, ORIGIN, 3, &sources[PT_POSITION]));
  PT_PASS(pt_snapshot_need(shot, pt_column_name(PT_POSITION).text, 3, &sources[PRESENT]));
  const int64_t count = sources[PRESENT]->count;
  pt_atoms_clear(store);
  for (int column = 0; column < PT_COLUMNS; column++) {
    if (!sources[column]) sources[column] = pt_snapshot_find(shot, pt_column_name(column).text);
    const int width = sources[column] ? (int)sources[column]->width : 0;
    const bool may_differ = (column >= PT_TERMS && column <= PT_SPECIALS) || column == PRESENT;
    if ((width != store->widths[column] && !may_differ) ||
        (width && sources[column]->count != count))
      return shot->tape.status = PT_ERR_INPUT;
    store->widths[column] = width;
  }
  PT_PASS(pt_atoms_reserve(store, count));
  store->count = count;
  for (int column = 0; column < PT_COLUMNS; column++)
    if (sources[column])
      pt_copy_words(&store->place, store->columns[column].data, sources[column]->words,
                    count * store->widths[column]);
  return PT_OK;
}

pt_status pt_run_restore_atoms(pt_run *run) {
  pt_md *md = run->md;
  pt_snapshot *shot = pt_restart_of(md->ctx);
  carry_start(md, &md->box, &shot->tape);
  const pt_status status = pt_restart_check(md->ctx, fill_store(&md->store.atoms, shot));
  md->session.script.failure_is_placed = status != PT_OK;
  return status;
}

static void return_to_present(pt_atoms *atoms) {
  pt_copy_words(&atoms->place, atoms->columns[PT_POSITION].data, atoms->columns[PRESENT].data,
                3 * atoms->count);
  pt_atoms_set_width(atoms, PRESENT, 0);
}

pt_status pt_run_restore_rest(pt_run *run) {
  pt_md *md = run->md;
  for (int k = 0; k < md->part_count; k++) return_to_present(&md->parts[k].atoms);
  return_to_present(&md->store.atoms);
  carry_rest(run, &pt_restart_of(md->ctx)->tape);
  pt_engine_catch_up(md);
  PT_PASS(pt_restart_end(md->ctx, PT_OK));
  md->session.history.events.is_read = false;
  pt_thermo_repeat_header(md);
  return PT_OK;
}
