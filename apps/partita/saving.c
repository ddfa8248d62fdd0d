#include "saving.h"

#include <float.h>
#include <math.h>

static struct {
  const char *path, *restart;
  double every, max_seconds;
} wanted = {.every = -1, .max_seconds = -1};

const option SAVING_OPTIONS[] = {
    {"--checkpoint", "FILE", "save the run now and then; and on SIGUSR1 or SIGTERM, which stop it",
     .text = &wanted.path},
    {"--checkpoint-every", "SECONDS", "the time between two checkpoints (600)",
     .real = &wanted.every},
    {"--restart", "FILE", "go on from a checkpoint of the same input", .text = &wanted.restart},
    {"--max-seconds", "S", "save the run and stop, once it has run this long",
     .real = &wanted.max_seconds},
    {0}};

static volatile sig_atomic_t caught;

static void note_signal(int number) { caught = number; }

static void handle_requests(void (*handler)(int)) {
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

void catch_signals(void) {
  handle_requests(note_signal);
  signal(SIGXFSZ, SIG_IGN); /* a write past the limit then fails like any other */
}

void settle_saving(const command *chosen) {
  if (!wanted.path && (wanted.every >= 0 || wanted.max_seconds >= 0))
    complain("--checkpoint-every and --max-seconds need a file to save in; add --checkpoint FILE");
  if (chosen == &INFO_COMMAND && (wanted.path || wanted.restart))
    complain("partita info has nothing to save; leave out --checkpoint and --restart");
  if (wanted.path) return;
  handle_requests(SIG_DFL);
  if (caught) raise(caught);
}

pt_status check_apart_from_checkpoints(const char *path) {
  const pt_status status = check_distinct(wanted.path, path);
  return status == PT_OK ? check_distinct(path, wanted.restart) : status;
}

/* To the library, 0 means the default. */
static double seconds(double given) { return given < 0 ? 0 : fmax(given, DBL_MIN); }

pt_status begin_saving(const invocation *call, pt_checkpoints **checkpoints) {
  if (!wanted.path && !wanted.restart) return PT_OK;
  return pt_checkpoints_create(call->ctx,
                               &PT_CHECKPOINT_OPTIONS(.path = wanted.path,
                                                      .restart = wanted.restart,
                                                      .every = seconds(wanted.every),
                                                      .max_seconds = seconds(wanted.max_seconds),
                                                      .stop = wanted.path ? &caught : NULL),
                               checkpoints);
}
