/* How the ranks of one node share its cores and devices. */
#pragma once

#include <mpi.h>

typedef struct {
  int rank, ranks;  /* among those on this node */
  double own_cores; /* a core that n ranks may run on counts 1/n */
  double own_bytes; /* its share of the memory and swap, or its limit if that is less */
  MPI_Comm comm;
} pt_node_share;

/* Collective. The caller frees the result's communicator. */
pt_node_share pt_survey_node(MPI_Comm comm);

/* Local. */
int pt_default_threads(const pt_node_share *node);

/* `count` devices from number `first` on, wrapping around. */
typedef struct {
  int first, count;
} pt_device_share;

/* Local. `wanted` is as in pt_context_options, and at most `devices`. */
pt_device_share pt_share_devices(int node_rank, int node_ranks, int devices, int wanted);

enum { PT_WASTE_SIZE = 200 };

/* Collective. Says how the lowest such rank of `comm` wastes its node, or gives an empty text. */
void pt_find_waste(MPI_Comm comm, const pt_node_share *node, int threads, int devices,
                   int node_devices, char text[PT_WASTE_SIZE]);
