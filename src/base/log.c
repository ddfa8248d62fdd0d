#include "base/log.h"

#include <math.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/timer.h"

static const double BAR_SECONDS = 0.25, FIRST_LINE_SECONDS = 5, LONGEST_LINE_SECONDS = 300;
static const char FULL_BAR[] = "################";
static const char CLEAR_LINE[] = "\r\033[K";

void pt_warn(FILE *log, const char *format, ...) {
  if (!log) return;
  char text[PT_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(log, "partita: warning: %s\n", text);
}

pt_progress pt_progress_begin(FILE *log, double now) {
  const bool terminal = log && isatty(fileno(log));
  return (pt_progress){.log = log,
                       .terminal = terminal,
                       .started = now,
                       .next = now + (terminal ? BAR_SECONDS : FIRST_LINE_SECONDS)};
}

static void describe_time_left(char *text, size_t size, double elapsed, double done) {
  const double left = done > 0 ? elapsed * (1 - done) / done : INFINITY;
  if (left < 100) snprintf(text, size, "%.0f s left", ceil(left));
  else if (left < 6000) snprintf(text, size, "%.0f min left", left / 60);
  else if (left < 3.6e6) snprintf(text, size, "%.1f h left", left / 3600);
  else snprintf(text, size, "time left unknown");
}

void pt_progress_show(pt_progress *progress, double now, double done, const char *format, ...) {
  char state[128], left[32];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(state, sizeof state, format, arguments);
  va_end(arguments);

  const double elapsed = now - progress->started;
  done = fmin(fmax(done, 0), 1);
  describe_time_left(left, sizeof left, elapsed, done);
  if (progress->terminal) {
    const int width = (int)sizeof FULL_BAR - 1;
    fprintf(progress->log, "%s[%-*.*s] %s, %s", CLEAR_LINE, width, (int)(done * width), FULL_BAR,
            state, left);
    progress->bar_shown = true;
    progress->next = now + BAR_SECONDS;
  } else {
    fprintf(progress->log, "partita: %.0f%%, %s, %s\n", floor(100 * done), state, left);
    progress->next = now + fmin(elapsed, LONGEST_LINE_SECONDS);
  }
  fflush(progress->log);
}

void pt_progress_tick(pt_progress *progress, int64_t done, int64_t all, const char *doing,
                      const char *what) {
  const double now = pt_now();
  if (pt_progress_due(progress, now))
    pt_progress_show(progress, now, all > 0 ? (double)done / (double)all : 0, "%s %s", doing, what);
}

void pt_progress_end(pt_progress *progress) {
  if (!progress->bar_shown) return;
  fputs(CLEAR_LINE, progress->log);
  fflush(progress->log);
  progress->bar_shown = false;
}
