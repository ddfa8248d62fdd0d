/* A large table that rank 0 computes, and of which each node keeps one copy for all its ranks. */
#pragma once

#include "comm/context.h"

/* Starts as {0}. */
typedef struct {
  void *data;
  size_t bytes;
  bool is_mapped;
} pt_node_memory;

/* Collective. Zeroed. Only rank 0 may write to it. */
pt_status pt_node_memory_create(pt_context *ctx, size_t bytes, pt_node_memory *memory);

/* Collective. Afterwards all ranks see what rank 0 has written. */
void pt_node_memory_publish(pt_context *ctx, const pt_node_memory *memory);

/* Local. */
void pt_node_memory_destroy(pt_node_memory *memory);
