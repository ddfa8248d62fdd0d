/* The ranks, threads and devices that solvers run on. */
#pragma once

#include <mpi.h>
#include <partita/base.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Use a context, and all that is made from it, from one thread at a time. Only that thread calls
 * MPI, so MPI_THREAD_FUNNELED is enough. */
typedef struct pt_context pt_context;

/** For `devices`: run on the host even where there are devices. */
enum { PT_HOST_ONLY = -1 };

typedef struct {
  size_t size;
  int32_t threads;       /**< per rank. Default: OMP_NUM_THREADS, else the rank's own cores */
  int32_t devices;       /**< per rank, or PT_HOST_ONLY. Default: the node's, shared out */
  FILE *log;             /**< where rank 0 writes progress and warnings. Default: nowhere */
  double seconds_before; /**< time spent before this context, to be counted as set-up */
} pt_context_options;
#define PT_CONTEXT_OPTIONS(...)                                                                    \
  ((pt_context_options){.size = sizeof(pt_context_options), __VA_ARGS__})

/** Owned by the context. Fields are only ever appended. */
typedef struct {
  int32_t rank, ranks;
  int32_t threads, devices; /**< of this rank */
  int32_t node_devices;     /**< that this rank can see */
  const char *vector_unit;  /**< "avx512", "avx2", "neon" or "portable" */
  const char *compiler;
  const char *offload; /**< the devices that the library was built for, or "none" */
} pt_context_info;

/** Collective. Works on a duplicate of `comm`. `options` may be NULL. On failure `*out` is NULL. */
PT_API pt_status pt_context_create(MPI_Comm comm, const pt_context_options *options,
                                   pt_context **out);

/** Collective. The same for Fortran's handle of a communicator. */
PT_API pt_status pt_context_create_fortran(MPI_Fint comm, const pt_context_options *options,
                                           pt_context **out);

/** Collective. Call it after destroying what was made from `ctx`. Accepts NULL. */
PT_API void pt_context_destroy(pt_context *ctx);

/** Local. */
PT_API const pt_context_info *pt_context_describe(const pt_context *ctx);

/** Collective. Measures the GB/s, read plus written, of all ranks copying at once, each on its
 * devices or threads, where each rank copies an array of `bytes` into another. */
PT_API pt_status pt_context_copy_rate(pt_context *ctx, int64_t bytes, double *gigabytes_per_second);

#ifdef __cplusplus
}
#endif
