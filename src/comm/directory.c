#include "comm/directory.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "numeric/bits.h"

typedef struct {
  int64_t key, slot, rank;
} question;

/* An entry under its key, or an answer under its slot. Only the value's own size travels. */
typedef struct {
  int64_t label;
  char value[PT_DIRECTORY_VALUE_LIMIT];
} record;

static int keeper_of(const pt_context *ctx, int64_t key) {
  return (int)(pt_mix((uint64_t)key) % (uint64_t)ctx->ranks);
}

void pt_directory_publish(const pt_context *ctx, pt_directory *directory, int64_t key,
                          const void *value) {
  record entry = {.label = key};
  memcpy(entry.value, value, directory->entries.record_size - sizeof key);
  pt_route_add(&directory->entries, keeper_of(ctx, key), &entry);
}

void pt_directory_ask(const pt_context *ctx, pt_directory *directory, int64_t key, int64_t slot) {
  pt_route_add(&directory->questions, keeper_of(ctx, key), &(question){key, slot, ctx->rank});
}

/* Sorts the questions, which are usually far fewer than the entries. */
static void match(const pt_directory *directory, pt_route *answers) {
  const size_t size = answers->record_size;
  const pt_list *entries = &directory->entries.received, *asked = &directory->questions.received;
  question *first = asked->items;
  const question *end = first + asked->count;
  qsort(first, (size_t)asked->count, sizeof *first, pt_compare_int64);
  for (int64_t k = 0; k < entries->count; k++) {
    record entry;
    memcpy(&entry, (const char *)entries->items + (size_t)k * size, size);
    const int64_t key = entry.label;
    const question *one = bsearch(&key, first, (size_t)asked->count, sizeof *one, pt_compare_int64);
    if (!one) continue;
    while (one > first && one[-1].key == key) one--;
    for (; one < end && one->key == key; one++) {
      entry.label = one->slot;
      pt_route_add(answers, (int)one->rank, &entry);
    }
  }
}

pt_status pt_directory_answer(pt_context *ctx, pt_directory *directory, void *values,
                              pt_status status) {
  pt_route answers = {.record_size = directory->entries.record_size};
  const size_t value_size = answers.record_size - sizeof(int64_t);
  PT_TRY(pt_route_exchange(ctx, &directory->entries, status));
  PT_TRY(pt_route_exchange(ctx, &directory->questions, PT_OK));
  match(directory, &answers);
  PT_TRY(pt_route_exchange(ctx, &answers, PT_OK));
  for (int64_t k = 0; k < answers.received.count; k++) {
    record answer;
    memcpy(&answer, (const char *)answers.received.items + (size_t)k * answers.record_size,
           answers.record_size);
    memcpy((char *)values + (size_t)answer.label * value_size, answer.value, value_size);
  }
done:
  pt_route_clear(&answers);
  pt_route_clear(&directory->entries);
  pt_route_clear(&directory->questions);
  return status;
}
