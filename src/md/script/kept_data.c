/* What read_data leaves, other than atoms. A replay takes it from the history, since the script may
 * have rewritten the file since. */
#include "io/shared.h"
#include "md/md.h"

static pt_status carry_pairs(pt_md *md, pt_tape *tape) {
  const int64_t kinds = (int64_t)md->types * md->types;
  if (!pt_carried(tape, md->pair.entries != NULL)) return PT_OK;
  if (!md->pair.entries) PT_PASS(PT_NEW(md->pair.entries, kinds));
  for (pt_pair_entry *entry = md->pair.entries; entry < md->pair.entries + kinds; entry++) {
    PT_CARRY_NARROW(tape, entry->given);
    PT_CARRY(tape, entry->values);
    PT_CARRY(tape, entry->cutoffs);
  }
  return PT_OK;
}

static pt_status carry_bonded(pt_bonded_setup *setup, int types, pt_tape *tape) {
  if (!pt_carried(tape, setup->coefficients != NULL)) return PT_OK;
  if (!setup->coefficients) PT_PASS(PT_NEW(setup->coefficients, types + 1));
  for (int type = 1; type <= types; type++) {
    PT_CARRY_NARROW(tape, setup->coefficients[type].given);
    PT_CARRY(tape, setup->coefficients[type].values);
  }
  return PT_OK;
}

pt_status pt_history_keep_data(pt_md *md) {
  pt_tape *tape = &md->session.history.events;
  if (!md->ctx->checkpoints) return PT_OK;
  const int types = (int)pt_carried(tape, md->types);
  PT_CARRY_NARROW(tape, md->box.triclinic);
  pt_carry_box(tape, &md->box);
  const pt_box box = md->box;
  if (pt_replays(md)) PT_PASS(pt_md_open_box(md, types));
  md->box = box;
  for (int kind = 0; kind < PT_TERM_KINDS; kind++) PT_CARRY_NARROW(tape, md->term_types[kind]);
  for (int type = 1; type <= types; type++) {
    PT_CARRY(tape, md->masses[type]);
    PT_CARRY(tape, md->labels[type]);
  }
  pt_status status = carry_pairs(md, tape);
  for (int kind = 0; kind < PT_BONDED_KINDS && status == PT_OK; kind++)
    status = carry_bonded(&md->bonded[kind], md->term_types[kind], tape);
  return pt_agree(md->ctx, status == PT_OK ? tape->status : status);
}

pt_status pt_history_replay_data(pt_md *md, const char *path) {
  pt_shared_file file = {0};
  pt_status status = PT_OK;
  if (!pt_history_has_written(md, path)) {
    pt_span line = pt_span_of("");
    status = pt_shared_open(md->ctx, &file, path);
    while (status == PT_OK && line.begin) status = pt_shared_line(&file, &line);
    pt_shared_close(&file);
  }
  PT_PASS(status);
  PT_PASS(pt_history_confirm(md, path, file.hash));
  return pt_history_keep_data(md);
}
