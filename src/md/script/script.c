#include "md/script/script.h"

#include "md/commands/command.h"
#include "md/script/words.h"

enum { DEEPEST = 32 };

static pt_status carry_out(pt_md *md, pt_args *args) {
  const pt_command *command = NULL;
  PT_PASS(pt_check_command(args, &command));
  if (!command->run || (md->session.script.rehearsal && command->when != PT_ALSO_IN_REHEARSAL))
    return PT_OK;
  if (command->when == PT_BEFORE_BOX && md->has_box)
    return PT_FAIL(PT_ERR_INPUT,
                   "there is a box already; put %s before it is made, or after 'clear'",
                   command->name);
  if (command->when == PT_AFTER_BOX && !md->has_box)
    return PT_FAIL(PT_ERR_INPUT, "there is no box yet; put %s after create_box or read_data",
                   command->name);
  const pt_status status = command->run(md, args);
  md->changes++;
  return status;
}

static pt_status interpret(pt_md *md, char *line, pt_list *expanded, pt_args *args) {
  pt_cut_comment(line);
  PT_PASS(pt_substitute(md, line, expanded));
  if (!pt_same(line, expanded->items)) pt_console_echo(md, expanded->items);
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

pt_status pt_script_do(pt_md *md, const char *line) {
  pt_script *script = &md->session.script;
  char *copy = NULL;
  pt_list expanded = {0};
  pt_args args = {0};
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
static pt_status rehearse(pt_md *md, const pt_source *source) {
  pt_script *script = &md->session.script;
  const pt_script real = *script;
  pt_source copy = {0};
  *script = (pt_script){.rehearsal = &(pt_rehearsal){0}, .skips_jump = real.skips_jump};
  pt_status status = pt_agree(md->ctx, pt_variables_copy(&script->variables, &real.variables));
  if (status == PT_OK) status = pt_agree(md->ctx, pt_source_copy(&copy, source));
  if (status == PT_OK) status = pt_script_include(md, &copy);
  pt_source_destroy(&copy);
  pt_variables_destroy(&script->variables);
  *script = real;
  return status;
}

pt_status pt_script_run(pt_md *md, pt_source *source) {
  md->session.script.failure_is_placed = false;
  PT_PASS(rehearse(md, source));
  PT_PASS(pt_script_include(md, source));
  return pt_console_flush(md);
}
