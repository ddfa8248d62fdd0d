#include "base/tape.h"

#include <string.h>

enum { WORD = sizeof(uint64_t) };

static bool has_left(pt_tape *tape, int64_t count, int64_t width) {
  if (tape->status == PT_OK && (count < 0 || count > (tape->words.count - tape->at) / width))
    tape->status = PT_ERR_INPUT;
  return tape->status == PT_OK;
}

void pt_carry_words(pt_tape *tape, void *words, int64_t count) {
  if (count == 0 || tape->status != PT_OK) return;
  if (!tape->is_read) {
    void *room = pt_list_extend(&tape->words, count, WORD);
    if (room) memcpy(room, words, (size_t)count * WORD);
    else tape->status = PT_ERR_MEMORY;
  } else if (has_left(tape, count, 1)) {
    memcpy(words, (const uint64_t *)tape->words.items + tape->at, (size_t)count * WORD);
    tape->at += count;
  }
}

void pt_carry_list(pt_tape *tape, pt_list *list, size_t item_size) {
  const int64_t width = (int64_t)(item_size / WORD), count = pt_carried(tape, list->count);
  if (tape->is_read && has_left(tape, count, width)) {
    list->count = 0;
    if (!pt_list_extend(list, count, item_size)) tape->status = PT_ERR_MEMORY;
  }
  pt_carry_words(tape, list->items, list->count * width);
}

void pt_carry_same(pt_tape *tape, uint64_t value) {
  if ((uint64_t)pt_carried(tape, (int64_t)value) != value) tape->status = PT_ERR_INPUT;
}
