/* Pointers, looked up by text. */
#pragma once

#include "base/arena.h"

/* Starts as {0}. */
typedef struct {
  void *root;
} pt_dictionary;

/* NULL if the key is absent. */
void *pt_dictionary_find(const pt_dictionary *dictionary, const char *key);

/* The key is new. It is copied into the arena, which must outlive the dictionary. */
pt_status pt_dictionary_add(pt_dictionary *dictionary, pt_arena *arena, const char *key,
                            void *value);

void pt_dictionary_free(pt_dictionary *dictionary);
