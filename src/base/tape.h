/* Numbers in a row, as 64-bit words. One function carries an object's fields to a tape and back,
 * so that the two orders cannot differ. All calls are local. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* Starts as {0}, for writing. Failures are sticky, so that carrying needs no checks. */
typedef struct {
  pt_list words;
  bool is_read;
  int64_t at;       /* the next word to be read */
  pt_status status; /* PT_ERR_INPUT, without a message, if it holds less or other than expected */
} pt_tape;

void pt_carry_words(pt_tape *tape, void *words, int64_t count);

/* For a double or a 64-bit integer, or an array or struct of nothing else. */
#define PT_CARRY(tape, field)                                                                      \
  do {                                                                                             \
    _Static_assert(sizeof(field) % 8 == 0, "use PT_CARRY_NARROW");                                 \
    pt_carry_words(tape, &(field), sizeof(field) >> 3);                                            \
  } while (0)

/* For a flag, an enum or a narrower integer. */
#define PT_CARRY_NARROW(tape, field) ((field) = (__typeof__(field))pt_carried(tape, field))

/* Gives `value`, or what is read in its place. */
static inline int64_t pt_carried(pt_tape *tape, int64_t value) {
  pt_carry_words(tape, &value, 1);
  return value;
}

/* For items that PT_CARRY could take. Reading resizes the list. */
void pt_carry_list(pt_tape *tape, pt_list *list, size_t item_size);

/* A value that the reader must have too. */
void pt_carry_same(pt_tape *tape, uint64_t value);

static inline bool pt_tape_has_ended(const pt_tape *tape) { return tape->at == tape->words.count; }
