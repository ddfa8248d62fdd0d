#include "md/formats/restart_file.h"

#include <glob.h>

#include "io/snapshot.h"
#include "md/formats/system_tape.h"
#include "md/model/spread.h"
#include "md/modules/legacy.h"
#include "md/modules/module.h"

static const char SOLVER[] = "md-system";

static pt_name carried_name(pt_tape *tape, const char *text) {
  pt_name name = {""};
  snprintf(name.text, sizeof name.text, "%s", text);
  pt_carry_name(tape, &name);
  return name;
}

/* As in lmp, of a style that has files only the name is kept. */
static void carry_pair_style(pt_pair_setup *pair, pt_tape *tape) {
  const char *name = pair->style ? pair->style->name : pair->awaited;
  const pt_pair_style *style = pt_find_pair_style(carried_name(tape, name ? name : "").text);
  if (!style) return;
  if (tape->is_read) pt_pair_setup_destroy(pair);
  if (tape->is_read && style->read) pair->awaited = style->name;
  if (style->read) return;
  pair->style = style;
  PT_CARRY(tape, pair->cutoffs);
  PT_CARRY_NARROW(tape, pair->shift);
  PT_CARRY_NARROW(tape, pair->tail);
  PT_CARRY_NARROW(tape, pair->mixing);
}

static pt_status carry_settings(pt_md *md, pt_tape *tape) {
  const pt_units *units = pt_find_units(carried_name(tape, md->units->name).text);
  const pt_atom_style *style = pt_find_atom_style(carried_name(tape, md->atom_style->name).text);
  const int64_t dimension = pt_carried(tape, md->box.dimension);
  if (!units || !style || dimension < 2 || dimension > 3) return tape->status = PT_ERR_INPUT;
  if (units != md->units) md->neighbor.skin = units->skin;
  md->units = units, md->atom_style = style, md->box.dimension = (int)dimension;
  void *const clock[] = {&md->step, &md->timestep, &md->time_then, &md->step_then};
  for (size_t k = 0; k < PT_COUNT_OF(clock); k++) pt_carry_words(tape, clock[k], 1);
  for (int k = 0; k < PT_MOST_GROUPS; k++) pt_carry_name(tape, &md->groups[k]);
  PT_CARRY(tape, md->special);
  for (int mark = 0; mark < PT_MARKS; mark++) PT_CARRY_NARROW(tape, md->needs_term[mark]);
  carry_pair_style(&md->pair, tape);
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    const pt_bonded_style **bonded = &md->bonded[kind].style;
    *bonded = pt_find_bonded_style(kind, carried_name(tape, *bonded ? (*bonded)->name : "").text);
  }
  return pt_carry_system(md, tape);
}

static void carry_legacy(pt_legacy *legacy, int *widths, pt_tape *tape) {
  pt_carry_name(tape, &legacy->id);
  pt_carry_name(tape, &legacy->style);
  pt_carry_list(tape, &legacy->state.words, sizeof(uint64_t));
  const int64_t column = pt_carried(tape, legacy->column);
  if (column == 0) return;
  if (column < PT_EXTRAS || column >= PT_COLUMNS - 1) tape->status = PT_ERR_INPUT;
  else legacy->column = (int)column, PT_CARRY_NARROW(tape, widths[column]);
}

/* Gives the copy the columns that are inherited. */
static void bequeath(pt_md *md, const pt_list *modules, pt_atoms *copy, pt_tape *tape) {
  for (int64_t k = 0; k < modules->count; k++) {
    pt_module *module = pt_module_at(modules, k);
    if (!module->style->is_inherited) continue;
    pt_legacy legacy = {module->id, .column = module->column};
    snprintf(legacy.style.text, sizeof legacy.style.text, "%s", module->style->name);
    pt_carry_legacy(md, module, &legacy.state);
    if (legacy.state.status != PT_OK) tape->status = legacy.state.status;
    copy->widths[module->column] = md->store.atoms.widths[module->column];
    pt_carried(tape, true);
    carry_legacy(&legacy, copy->widths, tape);
    pt_list_free(&legacy.state.words);
  }
}

static pt_status add_columns(pt_atoms *copy, pt_snapshot *shot) {
  for (int column = 0; column < PT_COLUMNS; column++) {
    void *words = NULL;
    const int width = copy->widths[column];
    if (width == 0) continue;
    PT_PASS(pt_snapshot_add(shot, pt_column_name(column).text, pt_column_is_real(column),
                            copy->count, width, &words));
    pt_copy_words(&copy->place, words, copy->columns[column].data, copy->count * width);
    pt_buffer_destroy(&copy->columns[column]);
  }
  return PT_OK;
}

pt_status pt_write_restart(pt_md *md, const char *pattern) {
  const pt_path path = pt_path_for_step(md, pattern, 0);
  pt_snapshot shot = {0};
  pt_atoms copy = pt_atoms_like(&md->store.atoms, &md->store.atoms.place);
  pt_status status;
  memcpy(shot.solver, SOLVER, sizeof SOLVER);
  for (int column = PT_SPECIALS; column < PT_COLUMNS; column++) copy.widths[column] = 0;
  PT_TRY(carry_settings(md, &shot.tape));
  bequeath(md, &md->fixes, &copy, &shot.tape);
  bequeath(md, &md->computes, &copy, &shot.tape);
  pt_carried(&shot.tape, false);
  status = shot.tape.status;
  for (int k = 0; k < md->part_count && status == PT_OK; k++)
    status = pt_atoms_append(&copy, &md->parts[k].atoms);
  PT_TRY(pt_agree(md->ctx, status));
  PT_TRY(pt_atoms_sort(md->ctx, &copy, NULL, NULL));
  PT_TRY(pt_agree(md->ctx, add_columns(&copy, &shot)));
  PT_TRY(pt_snapshot_write(md->ctx, path.text, &shot));
  status = pt_history_note_output(md, path.text, true);
done:
  pt_atoms_clear(&copy);
  pt_snapshot_destroy(&shot);
  return status;
}

pt_status pt_write_planned_restart(pt_md *md) {
  pt_restart_plan *plan = &md->restarts;
  return pt_write_restart(md, plan->paths[plan->paths[1] ? plan->written++ % 2 : 0]);
}

/* Of the files that fit a pattern, the one with the highest step; or only of the script's own. */
static void find_latest(const pt_md *md, const char *pattern, bool only_own, pt_path *path) {
  const char *star = strchr(pattern, '*');
  glob_t found = {0};
  int64_t latest = -1, step = 0;
  snprintf(path->text, sizeof path->text, "%s", pattern);
  if (star) glob(pattern, 0, NULL, &found);
  for (size_t k = 0; star && k < found.gl_pathc; k++) {
    const char *name = found.gl_pathv[k];
    pt_name digits;
    if (strlen(name) < strlen(pattern) || (only_own && !pt_history_has_written(md, name))) continue;
    snprintf(digits.text, sizeof digits.text, "%.*s", (int)(strlen(name) - strlen(pattern) + 1),
             name + (star - pattern));
    if (!pt_is_integer(digits.text, &step) || step <= latest) continue;
    latest = step;
    snprintf(path->text, sizeof path->text, "%s", name);
  }
  globfree(&found);
}

static pt_status refuse_if_from_lammps(const char *path) {
  static const char MAGIC[] = "LammpS RestartT";
  char start[sizeof MAGIC] = "";
  FILE *file = fopen(path, "rb");
  if (!file) return PT_OK;
  const bool is_theirs = fread(start, 1, sizeof start - 1, file) && pt_same(start, MAGIC);
  fclose(file);
  if (!is_theirs) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "%s is a restart file of LAMMPS's; convert it with 'lmp -restart2data "
                 "%s FILE', and use read_data",
                 path, path);
}

/* The job that wrote the checkpoint may have gone on, and left later files. */
static pt_status choose_file(const pt_md *md, const char *pattern, pt_path *path) {
  pt_path own;
  find_latest(md, pattern, false, path);
  find_latest(md, pattern, true, &own);
  if (!md->session.history.is_restarted || pt_same(own.text, pattern) ||
      pt_same(own.text, path->text))
    return refuse_if_from_lammps(path->text);
  return PT_FAIL(PT_ERR_INPUT,
                 "%s is not from this run as it was saved; remove the files that follow %s",
                 path->text, own.text);
}

static pt_status load(pt_md *md, const char *pattern, pt_path *path, pt_snapshot *shot) {
  pt_context *ctx = md->ctx;
  PT_PASS(pt_agree(ctx, ctx->rank == 0 ? choose_file(md, pattern, path) : PT_OK));
  pt_broadcast(ctx, path, sizeof *path);
  PT_PASS(pt_snapshot_read(ctx, path->text, shot));
  if (pt_same(shot->solver, SOLVER)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "%s is not from write_restart; give a checkpoint to --restart",
                 path->text);
}

static pt_status inherit_all(pt_md *md, pt_tape *tape) {
  while (pt_carried(tape, false)) {
    const pt_legacy empty = {.state = {.is_read = true}};
    PT_PASS(PT_APPEND(&md->legacies, empty));
    carry_legacy((pt_legacy *)md->legacies.items + md->legacies.count - 1, md->store.atoms.widths,
                 tape);
  }
  return tape->status;
}

static pt_status fill_store(pt_md *md, pt_snapshot *shot) {
  pt_atoms *store = &md->store.atoms;
  const pt_rows_saved *sources[PT_COLUMNS] = {0};
  const pt_rows_saved *first = pt_snapshot_find(shot, pt_column_name(0).text);
  if (!first) return shot->tape.status = PT_ERR_INPUT;
  for (int column = 0; column < PT_COLUMNS; column++) {
    const pt_rows_saved *rows = sources[column] =
        pt_snapshot_find(shot, pt_column_name(column).text);
    if (rows && column >= PT_TERMS && column < PT_SPECIALS)
      store->widths[column] = (int)rows->width;
    if ((rows ? rows->width : 0) != store->widths[column] || (rows && rows->count != first->count))
      return shot->tape.status = PT_ERR_INPUT;
  }
  PT_PASS(pt_atoms_reserve(store, first->count));
  store->count = first->count;
  for (int column = 0; column < PT_COLUMNS; column++)
    if (sources[column])
      pt_copy_words(&store->place, store->columns[column].data, sources[column]->words,
                    store->count * store->widths[column]);
  return PT_OK;
}

/* A replay takes all but the atoms from the history, since the file may have been replaced. */
pt_status pt_read_restart(pt_md *md, const char *pattern) {
  pt_snapshot shot = {.tape = {.is_read = true}};
  pt_path path = {""};
  pt_status status;
  if (!pt_replays(md)) PT_TRY(load(md, pattern, &path, &shot));
  if (!strchr(pattern, '*')) PT_TRY(pt_history_confirm_file(md, pattern));
  PT_TRY(pt_history_keep_words(md, &shot.tape.words));
  PT_TRY(carry_settings(md, &shot.tape));
  pt_box_set_margin(&md->box);
  PT_TRY(pt_agree(md->ctx, inherit_all(md, &shot.tape)));
  if (!pt_replays(md)) PT_TRY(pt_agree(md->ctx, fill_store(md, &shot)));
  pt_recount(md);
  pt_console_print(md, "  %" PRId64 " atoms\n", md->atoms);
done:
  if (status != PT_OK) pt_md_close_box(md);
  if (pt_any(md->ctx, shot.tape.status == PT_ERR_INPUT))
    status = PT_FAIL(PT_ERR_INPUT, "%s does not hold a whole system; use another copy", path.text);
  pt_snapshot_destroy(&shot);
  return status;
}
