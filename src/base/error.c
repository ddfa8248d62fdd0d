#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static _Thread_local char message[PT_MESSAGE_SIZE];

void pt_hint_at_decimal_comma(const char *begin, const char *end) {
  const size_t used = strlen(message);
  for (const char *c = begin; end - c > 2 && !strstr(message, "decimal "); c++)
    if (pt_is_digit(c[0]) && c[1] == ',' && pt_is_digit(c[2]))
      snprintf(message + used, sizeof message - used, "; for a decimal comma, write a point");
}

void pt_set_message(const char *path, int64_t line, const char *format, ...) {
  /* Composed apart, since an argument may be the previous message. */
  char text[PT_MESSAGE_SIZE] = "";
  if (path && line > 0) snprintf(text, sizeof text, "%s:%" PRId64 ": ", path, line);
  else if (path) snprintf(text, sizeof text, "%s: ", path);

  const size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, sizeof text - used, format, arguments);
  va_end(arguments);

  /* Quoted input must not break the line or steer a terminal. */
  for (char *c = text; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f') *c = '?';
  memcpy(message, text, sizeof message);
  const char *opening = path ? strchr(text + used, '\'') : NULL;
  if (opening) pt_hint_at_decimal_comma(opening, strrchr(opening, '\''));
}

pt_status pt_fail(pt_status status, const char *format, ...) {
  char text[PT_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return PT_FAIL(status, "%s", text);
}

const char *pt_error_message(void) { return message; }

const char *pt_status_name(pt_status status) {
  switch (status) {
  case PT_OK: return "ok";
  case PT_ERR_INPUT: return "input";
  case PT_ERR_MEMORY: return "memory";
  case PT_ERR_DEVICE: return "device";
  case PT_ERR_OUTPUT: return "output";
  case PT_ERR_NOT_FINITE: return "not_finite";
  case PT_ERR_ITERATION_LIMIT: return "iteration_limit";
  case PT_ERR_STAGNATION: return "stagnation";
  case PT_ERR_INDEFINITE: return "not_positive_definite";
  case PT_STOPPED: return "stopped";
  case PT_ERR_LOST_ATOM: return "lost_atom";
  case PT_ERR_POPULATION: return "population";
  case PT_ERR_PRECONDITIONER: return "preconditioner";
  }
  return "unknown";
}

void pt_place_message(const char *path, int64_t line) {
  char bare[PT_MESSAGE_SIZE];
  snprintf(bare, sizeof bare, "%s", pt_error_message());
  pt_set_message(path, line, "%s", bare);
}
