/* Variables, conditions, jumps and printing, which also take part in a rehearsal. */
#include "md/commands/command.h"
#include "md/script/formula.h"
#include "md/script/words.h"

enum { MOST_REHEARSED_JUMPS = 64 };

/* Whether a rehearsal cannot tell what the present command does, or whether it runs at all. */
static bool is_in_doubt(const pt_md *md) {
  const pt_rehearsal *rehearsal = md->session.script.rehearsal;
  return rehearsal && (rehearsal->guessed || rehearsal->doubts);
}

static void forget_variables(pt_script *script) {
  pt_variable *variables = script->variables.items;
  for (int64_t k = 0; k < script->variables.count; k++) variables[k].unknown = true;
}

/* For commands that a rehearsal cannot read, and that may do anything. */
static pt_status leave_gap(pt_script *script) {
  forget_variables(script);
  script->rehearsal->has_gaps = script->rehearsal->may_skip_jump = true;
  return PT_OK;
}

static pt_status check_variable(pt_args *args) {
  args->next = 2;
  const bool has_formula = pt_take_if(args, "equal") || pt_take_if(args, "atom");
  return has_formula && pt_more(args) ? pt_check_formula(pt_peek(args)) : PT_OK;
}

static pt_status define_loop(pt_list *variables, pt_variable model, pt_args *args) {
  model.at = 1;
  model.last = pt_take_whole(args, "a loop's bound", INT32_MIN, INT64_MAX);
  if (pt_more(args) && !pt_same(pt_peek(args), "pad")) {
    model.at = model.last;
    model.last = pt_take_whole(args, "a loop's end", model.at, INT64_MAX);
  }
  if (model.last < model.at) PT_REJECT(args, "a loop needs a value; give 1 or more");
  if (pt_take_if(args, "pad")) model.width = snprintf(NULL, 0, "%" PRId64, model.last);
  PT_PASS(args->status);
  return pt_define_variable(variables, model, NULL, 0);
}

static pt_status define(pt_md *md, pt_variable model, pt_args *args) {
  static const char *const STYLES[] = {"index", "loop", "equal", "string", "atom", NULL};
  pt_list *variables = &md->session.script.variables, text = {0};
  model.style = (pt_variable_style)pt_take_choice(args, STYLES);
  if (model.style == PT_LOOP) return define_loop(variables, model, args);
  if (model.style != PT_STRING)
    return pt_define_variable(variables, model, (const char *const *)args->words + args->next,
                              args->count - args->next);
  pt_status status = pt_substitute(md, pt_peek(args), &text);
  model.unknown = is_in_doubt(md);
  if (status == PT_OK)
    status = pt_define_variable(variables, model, (const char *[]){text.items}, 1);
  pt_list_free(&text);
  return status;
}

static pt_status run_variable(pt_md *md, pt_args *args) {
  pt_list *variables = &md->session.script.variables;
  const bool doubtful = is_in_doubt(md);
  if (!pt_more(args)) return leave_gap(&md->session.script);
  const pt_variable model = {pt_take_name(args), .unknown = doubtful};
  pt_variable *old = pt_find_variable(variables, model.name.text);
  PT_PASS(args->status);
  if (doubtful) {
    if (old) old->unknown = true;
    return pt_define_variable(variables, model, NULL, 0);
  }
  if (!pt_take_if(args, "delete")) return define(md, model, args);
  if (old) pt_remove_variable(variables, old);
  return PT_OK;
}

static pt_status run_next(pt_md *md, pt_args *args) {
  pt_script *script = &md->session.script;
  if (args->open_ended) return leave_gap(script);
  while (pt_more(args)) {
    const char *name = pt_take_text(args, "a variable");
    const pt_variable *known = NULL;
    PT_PASS(pt_need_variable(md, name, &known));
    pt_variable *variable = pt_find_variable(&script->variables, name);
    if (known && known->style != PT_INDEX && known->style != PT_LOOP)
      return PT_FAIL(PT_ERR_INPUT, "variable '%s' has no next value; make it index or loop", name);
    if (is_in_doubt(md)) {
      if (variable) variable->unknown = true;
      script->rehearsal->may_skip_jump = true;
      continue;
    }
    const bool counts = variable->style == PT_LOOP;
    const int64_t step = counts ? 1 : (int64_t)strlen(variable->texts + variable->at) + 1;
    if (counts ? variable->at < variable->last : variable->at + step < (int64_t)variable->size) {
      variable->at += step;
    } else {
      pt_remove_variable(&script->variables, variable);
      script->skips_jump = true;
    }
  }
  return PT_OK;
}

/* As in lmp, lines are not substituted while a label is sought. */
static pt_status find_label(pt_source *source, const char *label) {
  pt_list line = {0};
  pt_status status = PT_OK;
  bool found = false;
  while (status == PT_OK && !found && pt_source_has_more(source)) {
    pt_args args = {0};
    status = pt_source_next(source, &line);
    if (status == PT_OK) pt_cut_comment(line.items);
    found = status == PT_OK && pt_split_words(line.items, &args) == PT_OK && args.count == 2 &&
            pt_same(args.words[0], "label") && pt_same(args.words[1], label);
    pt_args_destroy(&args);
  }
  pt_list_free(&line);
  if (found || status != PT_OK) return status;
  return PT_FAIL(PT_ERR_INPUT, "the jump finds no label '%s'; add 'label %s'", label, label);
}

/* A jump within a file that may or may not be made. The lines that it skips are in doubt from now
 * on. Those that it repeats are read once more, in doubt, for all further passes. */
static void rehearse_either_way(pt_script *script, const pt_source *target) {
  pt_source *source = script->source;
  source->doubtful_until = pt_max(source->doubtful_until, pt_max(source->offset, target->offset));
  if (target->offset >= source->offset) return;
  forget_variables(script);
  if (source->offset <= source->repeated_until) return;
  source->repeated_until = source->offset;
  source->offset = target->offset;
  source->lines_read = target->lines_read;
}

static pt_status jump_to(pt_md *md, pt_source *target, bool same_file, bool doubtful,
                         pt_args *args) {
  pt_script *script = &md->session.script;
  if (pt_more(args)) PT_PASS(pt_agree(md->ctx, find_label(target, pt_peek(args))));
  const bool may_loop = !same_file || target->offset < script->source->offset;
  if (script->rehearsal && may_loop && !doubtful)
    doubtful = ++script->rehearsal->jumps > MOST_REHEARSED_JUMPS;
  if (!doubtful) {
    const pt_source left = *script->source;
    *script->source = *target;
    *target = left;
  } else if (same_file) {
    rehearse_either_way(script, target);
  } else {
    script->source->offset = script->source->text.count;
    leave_gap(script);
  }
  return PT_OK;
}

static bool is_unwritten(const pt_md *md, const char *path) {
  return md->session.script.rehearsal && pt_was_given(md, "file", path);
}

static pt_status run_jump(pt_md *md, pt_args *args) {
  pt_script *script = &md->session.script;
  pt_rehearsal *rehearsal = script->rehearsal;
  const bool skipped = script->skips_jump;
  const bool doubtful = is_in_doubt(md) || (rehearsal && rehearsal->may_skip_jump);
  script->skips_jump = false;
  if (rehearsal)
    rehearsal->may_skip_jump = rehearsal->doubts && (skipped || rehearsal->may_skip_jump);
  if (skipped) return PT_OK;
  const char *path = pt_peek(args), *name = script->source->name;
  const bool same_file = pt_same(path, "SELF") || (name && pt_same(path, name));
  if (rehearsal && (rehearsal->guessed || is_unwritten(md, path) || (doubtful && !same_file))) {
    script->source->doubtful_until = script->source->text.count;
    return leave_gap(script);
  }
  args->next++;
  pt_source target = {0};
  pt_status status = same_file ? pt_agree(md->ctx, pt_source_copy(&target, script->source))
                               : pt_source_load(md->ctx, &target, path);
  if (status == PT_OK && !same_file) status = pt_history_confirm_script(md, &target);
  if (status == PT_OK) status = jump_to(md, &target, same_file, doubtful, args);
  pt_source_destroy(&target);
  return status;
}

static pt_status run_include(pt_md *md, pt_args *args) {
  pt_source source = {0};
  if (is_in_doubt(md) || is_unwritten(md, pt_peek(args))) return leave_gap(&md->session.script);
  pt_status status = pt_source_load(md->ctx, &source, pt_take_text(args, "a file"));
  if (status == PT_OK) status = pt_history_confirm_script(md, &source);
  if (status == PT_OK) status = pt_script_include(md, &source);
  pt_source_destroy(&source);
  return status;
}

static pt_status test(pt_md *md, const char *condition, bool *holds, bool *known) {
  const pt_rehearsal *rehearsal = md->session.script.rehearsal;
  pt_list text = {0};
  pt_status status = pt_substitute(md, condition, &text);
  *known = !rehearsal || !rehearsal->guessed;
  if (status == PT_OK && *known) status = pt_test_condition(text.items, holds);
  pt_list_free(&text);
  return status;
}

static pt_status run_branch(pt_md *md, pt_args *args, bool taken) {
  const int first = args->next;
  while (pt_more(args) && !pt_same(pt_peek(args), "elif") && !pt_same(pt_peek(args), "else")) {
    const char *line = pt_take_text(args, "a command");
    if (taken) PT_PASS(pt_script_do(md, line));
  }
  if (args->next > first || args->open_ended) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "a branch of 'if' has no command; add one in quotes");
}

/* A rehearsal takes every branch from the first unknown condition on. */
static pt_status run_if(pt_md *md, pt_args *args) {
  pt_rehearsal *rehearsal = md->session.script.rehearsal;
  pt_status status = PT_OK;
  bool holds = false, known = true;
  for (bool first = true; status == PT_OK && pt_more(args) && !(known && holds); first = false) {
    if (!first && pt_take_if(args, "else")) {
      holds = true;
    } else {
      args->next += !first;
      const char *condition = pt_take_text(args, "a condition");
      if (known && args->status == PT_OK) PT_PASS(test(md, condition, &holds, &known));
      args->next += first;
    }
    if (!known) rehearsal->doubts++;
    status = run_branch(md, args, holds || !known);
    if (!known) rehearsal->doubts--;
  }
  if (status == PT_OK && args->open_ended) return leave_gap(&md->session.script);
  return status;
}

static pt_status print_to_file(pt_md *md, const char *path, bool appends, const char *text) {
  pt_journal file = {0};
  PT_PASS(pt_journal_open(md->ctx, &file, path, appends));
  file.may_be_continued = true;
  pt_journal_print(&file, "%s\n", text);
  PT_PASS(pt_journal_finish(md->ctx, &file, PT_OK));
  return pt_history_note_output(md, path, !appends);
}

static pt_status run_print(pt_md *md, pt_args *args) {
  const char *old = pt_text_or(args, "append", NULL), *path = pt_text_or(args, "file", old);
  pt_list text = {0};
  pt_status status = pt_substitute(md, pt_peek(args), &text);
  if (status == PT_OK && md->session.script.rehearsal) {
    if (path) status = pt_foresee_output(md, path, true);
  } else if (status == PT_OK) {
    if (pt_switch_or(args, "screen", true)) pt_console_print(md, "%s\n", (const char *)text.items);
    if (path) status = print_to_file(md, path, path == old, text.items);
  }
  pt_list_free(&text);
  return status;
}

const pt_command PT_FLOW_COMMANDS[] = {
    {"variable",
     "$NAME ( index $VALUE ... | loop %N [ %LAST ] [ pad ] | equal|atom $FORMULA | string $TEXT | "
     "delete )",
     PT_ANY_TIME, run_variable, check_variable, .rehearse = run_variable},
    {"next", "$VARIABLE ...", PT_ANY_TIME, run_next, .rehearse = run_next},
    {"label", "$NAME"},
    {"jump", "$FILE [ $LABEL ]", PT_ANY_TIME, run_jump, .rehearse = run_jump},
    {"include", "$FILE", PT_ANY_TIME, run_include, .rehearse = run_include},
    {"if", "$CONDITION then $COMMAND ...", PT_ANY_TIME, run_if, .rehearse = run_if},
    {"print", "$TEXT { file|append $FILE | screen|universe ?yes/no }", PT_ANY_TIME, run_print,
     .rehearse = run_print},
    {0}};
