/* Errors travel up as a status. Their message waits in the thread that failed. */
#pragma once

#include <inttypes.h>
#include <partita/base.h>

enum { PT_MESSAGE_SIZE = 4096 };

#define PT_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Jumps to the function's one clean-up. Never jump past a collective call on some ranks only. */
#define PT_TRY(call)                                                                               \
  do {                                                                                             \
    status = (call);                                                                               \
    if (status != PT_OK) goto done;                                                                \
  } while (0)

/* For a function with nothing to clean up. */
#define PT_PASS(call)                                                                              \
  do {                                                                                             \
    const pt_status pt_passed_ = (call);                                                           \
    if (pt_passed_ != PT_OK) return pt_passed_;                                                    \
  } while (0)

/* Both store the message and give the status. Macros, so that static analysis sees which.
 * A message reads "what is wrong; what to do". Line 0 names the file alone. */
#define PT_FAIL(status, ...) (pt_set_message(NULL, 0, __VA_ARGS__), (status))
#define PT_REFUSE(path, line, ...) (pt_set_message(path, line, __VA_ARGS__), PT_ERR_INPUT)

void pt_set_message(const char *path, int64_t line, const char *format, ...) PT_PRINTF(3, 4);

/* Adds a hint to the waiting message, if this text has a comma between two digits. Text in quotes
 * needs no call. */
void pt_hint_at_decimal_comma(const char *begin, const char *end);

/* Puts a file and a line before the waiting message. */
void pt_place_message(const char *path, int64_t line);
