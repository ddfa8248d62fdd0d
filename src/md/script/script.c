#include "md/script/script.h"

#include "base/hash.h"
#include "md/commands/command.h"
#include "md/script/words.h"

enum { DEEPEST = 32 };

typedef struct {
  const char *kind; /* the command that gives it */
  pt_name name;
} given_id;

/* Where commands name an id. With `after_kind`, only if the word before is the id's kind. */
static const struct {
  const char *command, *kind;
  int word;
  bool after_kind;
} ID_USES[] = {{"fix", "group", 2},
               {"compute", "group", 2},
               {"dump", "group", 2},
               {"velocity", "group", 1},
               {"change_box", "group", 1},
               {"set", "group", 2, true},
               {"set", "region", 2, true},
               {"group", "region", 3, true},
               {"create_atoms", "region", 3, true},
               {"delete_atoms", "region", 2, true},
               {"delete_atoms", "group", 2, true},
               {"displace_atoms", "group", 1},
               {"write_dump", "group", 1},
               {"unfix", "fix", 1},
               {"fix_modify", "fix", 1},
               {"undump", "dump", 1},
               {"dump_modify", "dump", 1}};

static given_id id_of(const char *kind, const char *name) {
  given_id id = {kind};
  snprintf(id.name.text, sizeof id.name.text, "%s", name);
  return id;
}

bool pt_was_given(const pt_md *md, const char *kind, const char *name) {
  const pt_list *ids = &md->session.script.rehearsal->ids;
  const given_id *all = ids->items, wanted = id_of(kind, name);
  for (int64_t k = 0; k < ids->count; k++)
    if (pt_same(all[k].kind, kind) && pt_same(all[k].name.text, wanted.name.text)) return true;
  return pt_same(kind, "group") && pt_same(name, "all");
}

pt_status pt_note_id(const pt_md *md, const char *kind, const char *name) {
  const given_id id = id_of(kind, name);
  return PT_APPEND(&md->session.script.rehearsal->ids, id);
}

pt_status pt_foresee_output(pt_md *md, const char *path, bool grows) {
  if (!*path) return PT_OK;
  PT_PASS(pt_agree(md->ctx, pt_note_id(md, "file", path)));
  if (grows && !strchr(path, '*')) PT_PASS(pt_journal_foresee(md->ctx, path));
  return pt_history_note_output(md, path, false);
}

/* Refuses an id that no earlier line can have given. A simulation that has begun has its own. */
static pt_status rehearse_ids(const pt_md *md, pt_args args) {
  pt_rehearsal *rehearsal = md->session.script.rehearsal;
  const bool is_sure = !rehearsal->has_gaps && !rehearsal->guessed && !rehearsal->doubts &&
                       !md->has_box && !md->regions.count && !pt_was_given(md, "restart", "");
  const char *own_kind = NULL;
  for (size_t k = 0; k < PT_COUNT_OF(ID_USES); k++) {
    const char *kind = ID_USES[k].kind;
    const int word = ID_USES[k].word;
    if (pt_same(args.words[0], kind)) own_kind = kind;
    if (!is_sure || !pt_same(args.words[0], ID_USES[k].command) || word >= args.count ||
        (ID_USES[k].after_kind && !pt_same(args.words[word - 1], kind)))
      continue;
    if (!pt_was_given(md, kind, args.words[word]))
      return PT_FAIL(PT_ERR_INPUT, "there is no %s '%.96s'; define it first", kind,
                     args.words[word]);
  }
  if (!own_kind) return PT_OK;
  /* 1 is also what stands in for a number that is not known. */
  rehearsal->has_gaps |= !pt_more(&args) || (rehearsal->guessed && pt_same(pt_peek(&args), "1"));
  if (!pt_more(&args)) return PT_OK;
  const pt_name name = pt_take_name(&args);
  return args.status == PT_OK ? pt_note_id(md, own_kind, name.text) : args.status;
}

static pt_status carry_out(pt_md *md, pt_args *args) {
  const pt_command *command = NULL;
  PT_PASS(pt_check_command(args, &command));
  if (md->session.script.rehearsal) {
    PT_PASS(pt_agree(md->ctx, rehearse_ids(md, *args)));
    return command->rehearse ? command->rehearse(md, args) : PT_OK;
  }
  if (!command->run) return PT_OK;
  if (command->when == PT_BEFORE_BOX && md->has_box)
    return PT_FAIL(PT_ERR_INPUT,
                   "there is a box already; put %s before it is made, or after 'clear'",
                   command->name);
  if (command->when == PT_AFTER_BOX && !md->has_box)
    return PT_FAIL(PT_ERR_INPUT, "there is no box yet; put %s after create_box or read_data",
                   command->name);
  const bool is_skipped = pt_replays(md) && command->only_moves_atoms &&
                          !pt_tape_has_ended(&md->session.history.events);
  const pt_status status = is_skipped ? PT_OK : command->run(md, args);
  if (is_skipped && command->skip) command->skip(md);
  md->changes++;
  const bool has_outcome = command->only_moves_atoms && (status == PT_OK || status == PT_STOPPED);
  if (has_outcome) PT_PASS(pt_history_note_outcome(md));
  return status;
}

static pt_status interpret(pt_md *md, char *line, pt_list *expanded, pt_args *args) {
  pt_cut_comment(line);
  PT_PASS(pt_substitute(md, line, expanded));
  if (!pt_same(line, expanded->items)) pt_console_echo(md, expanded->items);
  pt_history_note_line(md, expanded->items);
  PT_PASS(pt_agree(md->ctx, pt_split_words(expanded->items, args)));
  return args->count ? pt_agree(md->ctx, carry_out(md, args)) : PT_OK;
}

static pt_status forgive(pt_md *md) {
  const pt_script *script = &md->session.script;
  if (script->source->name) pt_place_message(script->source->name, script->source->line);
  if (!script->rehearsal->has_warned)
    pt_console_warn(md, "%s (the script will stop there, if it gets there)", pt_error_message());
  script->rehearsal->has_warned = true;
  return PT_OK;
}

/* Once, however often a loop comes by. What the command would have defined may now be missing. */
static pt_status list_fault(pt_md *md, const char *line) {
  pt_script *script = &md->session.script;
  pt_rehearsal *rehearsal = script->rehearsal;
  const pt_source *source = script->source;
  char key[32];
  if (source->name && !script->failure_is_placed) pt_place_message(source->name, source->line);
  script->failure_is_placed = false;
  rehearsal->has_gaps = true;
  const uint64_t place =
      pt_hash_word((uint64_t)source->line, pt_span_of(source->name ? source->name : ""));
  snprintf(key, sizeof key, "%" PRIx64, pt_hash_word(place, pt_span_of(line)));
  if (pt_was_given(md, "fault", key)) return PT_OK;
  rehearsal->faults++;
  if (rehearsal->fault_stream)
    fprintf(rehearsal->fault_stream, "partita: %s\n", pt_error_message());
  return pt_agree(md->ctx, pt_note_id(md, "fault", key));
}

pt_status pt_script_do(pt_md *md, const char *line) {
  pt_script *script = &md->session.script;
  char *copy = NULL;
  pt_list expanded = {0};
  pt_args args = {0};
  if (script->depth == DEEPEST && script->rehearsal) script->rehearsal->goes_on = false;
  if (script->depth == DEEPEST)
    return PT_FAIL(PT_ERR_INPUT,
                   "include or if is nested %d deep; see that no file includes itself", DEEPEST);
  if (script->rehearsal) script->rehearsal->guessed = false;
  script->depth++;
  pt_status status = pt_agree(md->ctx, pt_copy_text(&copy, line));
  if (status == PT_OK) status = interpret(md, copy, &expanded, &args);
  script->depth--;
  pt_args_destroy(&args);
  pt_list_free(&expanded);
  pt_free(copy);
  if (status == PT_ERR_INPUT && script->rehearsal && script->rehearsal->goes_on)
    return list_fault(md, line);
  const bool may_not_run = script->rehearsal && script->rehearsal->doubts;
  return status == PT_ERR_INPUT && may_not_run ? forgive(md) : status;
}

pt_status pt_script_include(pt_md *md, pt_source *source) {
  pt_script *script = &md->session.script;
  pt_source *outer = script->source;
  pt_list line = {0};
  pt_status status = PT_OK;
  script->source = source;
  while (status == PT_OK && pt_source_has_more(source)) {
    if (script->rehearsal) script->rehearsal->doubts = source->offset < source->doubtful_until;
    status = pt_agree(md->ctx, pt_source_next(source, &line));
    if (status == PT_OK) pt_console_echo(md, line.items);
    if (status == PT_OK) status = pt_script_do(md, line.items);
  }
  if (status != PT_OK && !script->failure_is_placed && source->name) {
    pt_place_message(source->name, source->line);
    script->failure_is_placed = true;
  }
  if (script->rehearsal) script->rehearsal->doubts = 0; /* it includes no file while in doubt */
  script->source = outer;
  pt_list_free(&line);
  return status;
}

/* A jump replaces a source, so the rehearsal reads a copy. */
static pt_status rehearse(pt_md *md, const pt_source *source, pt_rehearsal *rehearsal) {
  pt_script *script = &md->session.script;
  const pt_script real = *script;
  pt_source copy = {0};
  *script = (pt_script){.rehearsal = rehearsal, .skips_jump = real.skips_jump};
  pt_status status = pt_agree(md->ctx, pt_variables_copy(&script->variables, &real.variables));
  if (status == PT_OK) status = pt_agree(md->ctx, pt_source_copy(&copy, source));
  if (status == PT_OK) status = pt_script_include(md, &copy);
  pt_source_destroy(&copy);
  pt_variables_destroy(&script->variables);
  pt_list_free(&script->rehearsal->ids);
  *script = real;
  return status;
}

pt_status pt_script_run(pt_md *md, pt_source *source) {
  md->session.script.failure_is_placed = false;
  PT_PASS(rehearse(md, source, &(pt_rehearsal){0}));
  PT_PASS(pt_script_include(md, source));
  return pt_console_flush(md);
}

pt_status pt_script_check(pt_md *md, const pt_source *source, FILE *faults) {
  pt_rehearsal rehearsal = {.goes_on = true, .fault_stream = faults};
  PT_PASS(rehearse(md, source, &rehearsal));
  if (rehearsal.faults == 0) return PT_OK;
  return PT_REFUSE(source->name, 0,
                   "%" PRId64
                   " of its commands would be refused; the manual lists what is supported",
                   rehearsal.faults);
}
