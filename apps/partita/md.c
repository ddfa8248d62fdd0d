/* partita md: runs a LAMMPS script, with lmp's own flags. */
#include <partita/md.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

static struct {
  const char *script, *log, *screen;
  int echo;
  bool checks, lists_commands;
  double host_share;
  word_lists variables, hints;
} wanted = {.echo = 2};

static const option OPTIONS[] = {
    {"-in", "FILE", "the script, also as -i or as the operand (standard input)",
     .text = &wanted.script},
    {"-i", "FILE", .text = &wanted.script},
    {"-var", "NAME VALUE...", "define an index variable, also as -v", .lists = &wanted.variables},
    {"-v", "NAME VALUE...", .lists = &wanted.variables},
    {"-log", "FILE", "the log, or none; also as -l (log.lammps)", .text = &wanted.log},
    {"-l", "FILE", .text = &wanted.log},
    {"-screen", "FILE", "where the tables go, or none; also as -sc (standard output)",
     .text = &wanted.screen},
    {"-sc", "FILE", .text = &wanted.screen},
    {"-echo", "none|screen|log|both", "where commands are repeated; also as -e (log)",
     .choice = &wanted.echo},
    {"-e", "none|screen|log|both", .choice = &wanted.echo},
    {"-sf", "STYLE", "a hint, which changes no result; so are -pk, -k and -nocite",
     .lists = &wanted.hints},
    {"-suffix", "STYLE", .lists = &wanted.hints},
    {"-pk", "NAME...", .lists = &wanted.hints},
    {"-package", "NAME...", .lists = &wanted.hints},
    {"-k", "on|off...", .lists = &wanted.hints},
    {"-kokkos", "on|off...", .lists = &wanted.hints},
    {"-nocite", NULL, .flag = &(bool){false}},
    {"-nc", NULL, .flag = &(bool){false}},
    {"--check", NULL, "list all in the script that is not supported, and run nothing",
     .flag = &wanted.checks},
    {"--commands", NULL, "print the form of each command and style",
     .flag = &wanted.lists_commands},
    {"--host-share", "FRACTION", "of a rank's atoms, for the host beside its devices (0)",
     .real = &wanted.host_share},
    {0}};

static bool is_file(const char *path) { return path && strcmp(path, "none") != 0; }

static pt_status check_arguments(const invocation *call) {
  if (call->operand && wanted.script) {
    complain("two scripts were given, %s and %s; give one", call->operand, wanted.script);
    return PT_ERR_INPUT;
  }
  if (call->operand) wanted.script = call->operand;
  if (wanted.host_share >= 1) {
    complain("--host-share cannot be %g; give from 0 to below 1", wanted.host_share);
    return PT_ERR_INPUT;
  }
  const char *files[] = {wanted.script, call->summary_path, wanted.log ? wanted.log : "log.lammps",
                         wanted.screen};
  pt_status status = PT_OK;
  for (size_t k = 1; k < sizeof files / sizeof *files; k++)
    for (size_t other = 0; other < k && status == PT_OK; other++)
      if (is_file(files[k])) status = check_distinct(files[k], files[other]);
  for (size_t k = 0; k < sizeof files / sizeof *files && status == PT_OK; k++)
    if (is_file(files[k])) status = check_apart_from_checkpoints(files[k]);
  return status;
}

/* A job may well start in a folder that it cannot write to, so the default log is not insisted on.
 */
static pt_status run_script(const invocation *call, pt_md *md) {
  static const char *const ECHOES[] = {"echo none", "echo screen", "echo log", "echo both"};
  pt_status status = pt_md_run_text(md, ECHOES[wanted.echo], NULL);
  if (status == PT_OK && wanted.log && !wanted.checks) status = pt_md_open_log(md, wanted.log);
  if (!wanted.log && !wanted.checks && pt_md_open_log(md, "log.lammps") != PT_OK && call->prints)
    fprintf(stderr, "partita: warning: there will be no log: %s\n", pt_error_message());
  for (int k = 0; k < wanted.variables.count && status == PT_OK; k++) {
    const word_list *words = &wanted.variables.lists[k];
    status =
        pt_md_define(md, words->first[0], (const char *const *)words->first + 1, words->count - 1);
  }
  if (status != PT_OK) return status;
  return wanted.checks ? pt_md_check_file(md, wanted.script, stderr)
                       : pt_md_run_file(md, wanted.script);
}

static void summarise(invocation *call, const pt_md_info *state, bool has_digest) {
  add_integer(call, "atoms", state->atoms);
  add_integer(call, "steps", state->steps);
  add_integer(call, "neighbor_builds", state->neighbor_builds);
  add_digest(call, has_digest ? state->digest : NULL);
}

static pt_status run(invocation *call) {
  pt_md *md = NULL;
  if (wanted.lists_commands && call->prints) pt_md_print_commands(stdout);
  if (wanted.lists_commands) return PT_OK;
  if (wanted.checks) wanted.screen = NULL;
  pt_status status = check_arguments(call);
  call->prints = call->prints && !wanted.screen;
  if (status == PT_OK)
    status = pt_md_create(
        call->ctx,
        &PT_MD_OPTIONS(.screen = call->prints ? stdout : NULL, .host_share = wanted.host_share,
                       .screen_path = is_file(wanted.screen) ? wanted.screen : NULL),
        &md);
  if (status == PT_OK) status = run_script(call, md);
  if (status != PT_OK) complain("%s", pt_error_message());
  const pt_md_info *state = md ? pt_md_describe(md) : &(pt_md_info){0};
  summarise(call, state, !wanted.checks && (status == PT_OK || state->atoms > 0));
  if (status == PT_OK && call->prints && wanted.checks) {
    printf("All commands are supported.\n");
  } else if (status == PT_OK && call->prints) {
    print_placement(call->ctx);
    printf("%-19s%s\n", "digest", state->digest);
  }
  if (status == PT_OK && !wanted.checks) print_report(call);
  pt_md_destroy(md);
  return status;
}

const command MD_COMMAND = {
    .name = "md",
    .operand = "[SCRIPT]",
    .purpose = "run a LAMMPS input script: molecular dynamics",
    .details =
        "Runs a LAMMPS input script, as lmp does. The manual's page on md lists the commands.",
    .options = OPTIONS,
    .run = run};
