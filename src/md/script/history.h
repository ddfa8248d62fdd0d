/* How a restart finds its place in a script. The script is replayed from its start, without the
 * commands that only move atoms. All that the rest can learn from the atoms comes from a history,
 * which the checkpoint holds: the values of formulas, and the box and the step after each skipped
 * command. So variables, loops, includes, fixes and files stand as they did when the run was saved.
 *
 * Without checkpoints, and in a rehearsal, nothing is kept. Calls are local unless they say
 * otherwise. */
#pragma once

#include <partita/md.h>

#include "base/tape.h"
#include "md/model/box.h"
#include "md/script/source.h"

/* Starts as {0}. */
typedef struct {
  pt_tape events;  /* read during a replay, and written after it */
  pt_list written; /* the files that the script has written, or says that it will */
  bool is_restarted;
  uint64_t lines; /* a hash of the commands so far */
  pt_box box;     /* the last among the events */
} pt_history;

/* Whether the script is being replayed. */
bool pt_replays(const pt_md *md);

/* Collective. Takes up the history of the context's restart, if there is one. */
pt_status pt_history_begin(pt_md *md);
void pt_history_destroy(pt_history *history);

/* What begins md's share of a checkpoint. */
void pt_history_carry(pt_history *history, pt_tape *tape);

/* Collective. As pt_evaluate_formula, for a value that may steer the script. */
pt_status pt_history_evaluate(pt_md *md, const char *formula, double *value);

/* Collective. Refuses a restart if this input differs, unless the script wrote it. `path` may be
 * NULL. */
pt_status pt_history_confirm(pt_md *md, const char *path, uint64_t hash);

/* Collective. The same for a file that is not read through lines. */
pt_status pt_history_confirm_file(pt_md *md, const char *path);

/* Collective. Keeps a list of words; or in a replay, gives them. */
pt_status pt_history_keep_words(pt_md *md, pt_list *words);

/* Collective. The same for a script that was just loaded. In a replay, one that the script wrote
 * gets its text of then. */
pt_status pt_history_confirm_script(pt_md *md, pt_source *source);

/* Collective. After read_data; and in its place. */
pt_status pt_history_keep_data(pt_md *md);
pt_status pt_history_replay_data(pt_md *md, const char *path);

void pt_history_note_line(pt_md *md, const char *line);

/* Collective. For a file that the script may read later: before it is written, and once it
 * `is_whole`. A rehearsal calls it too. */
pt_status pt_history_note_output(pt_md *md, const char *path, bool is_whole);
bool pt_history_has_written(const pt_md *md, const char *path);

/* Collective. After a command that may have changed the box or the step, or in its place. */
pt_status pt_history_note_outcome(pt_md *md);

void pt_carry_box(pt_tape *tape, pt_box *box);
