#include "base/dictionary.h"

#include <search.h>
#include <string.h>

typedef struct {
  const char *key;
  void *value;
} entry;

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const entry *)a)->key, ((const entry *)b)->key);
}

void *pt_dictionary_find(const pt_dictionary *dictionary, const char *key) {
  entry *const *found = (entry *const *)tfind(&(entry){key}, &dictionary->root, compare_keys);
  return found ? (*found)->value : NULL;
}

pt_status pt_dictionary_add(pt_dictionary *dictionary, pt_arena *arena, const char *key,
                            void *value) {
  entry *added;
  PT_PASS(PT_TAKE(arena, added, 1));
  PT_PASS(PT_PRINT(arena, added->key, "%s", key));
  added->value = value;
  if (tsearch(added, &dictionary->root, compare_keys)) return PT_OK;
  return PT_FAIL(PT_ERR_MEMORY, "out of memory; use more nodes, or a smaller problem");
}

static void leave_to_arena(void *added) { (void)added; }

void pt_dictionary_free(pt_dictionary *dictionary) {
  tdestroy(dictionary->root, leave_to_arena);
  dictionary->root = NULL;
}
