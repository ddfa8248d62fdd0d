/* Counts a program's MPI calls from outside. Preloaded, it has each rank append a line to the file
 * that COUNT_MPI_FILE names: messages and their bytes, collective calls and theirs, peak memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define WRAPPER __attribute__((visibility("default"))) int

typedef struct {
  long calls, bytes;
} tally;

static tally messages, collectives;

static void add(tally *to, int count, MPI_Datatype type) {
  int size;
  PMPI_Type_size(type, &size);
  to->calls++;
  to->bytes += (long)count * size;
}

static void add_message(int count, MPI_Datatype type, int to, MPI_Comm comm) {
  int rank;
  PMPI_Comm_rank(comm, &rank);
  if (to != rank) add(&messages, count, type);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own. */

WRAPPER MPI_Ssend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  add_message(count, type, to, comm);
  return PMPI_Ssend(data, count, type, to, tag, comm);
}

WRAPPER MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request *request) {
  add_message(count, type, to, comm);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

WRAPPER MPI_Issend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request *request) {
  add_message(count, type, to, comm);
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

WRAPPER MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                      MPI_Comm comm) {
  add(&collectives, count, type);
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

WRAPPER MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm, MPI_Request *request) {
  add(&collectives, count, type);
  return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}

WRAPPER MPI_Scan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                 MPI_Comm comm) {
  add(&collectives, count, type);
  return PMPI_Scan(in, out, count, type, op, comm);
}

WRAPPER MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  add(&collectives, count, type);
  return PMPI_Bcast(data, count, type, root, comm);
}

WRAPPER MPI_Allgather(const void *in, int in_count, MPI_Datatype in_type, void *out, int count,
                      MPI_Datatype type, MPI_Comm comm) {
  int ranks;
  PMPI_Comm_size(comm, &ranks);
  add(&collectives, count * ranks, type);
  return PMPI_Allgather(in, in_count, in_type, out, count, type, comm);
}

WRAPPER MPI_Barrier(MPI_Comm comm) {
  collectives.calls++;
  return PMPI_Barrier(comm);
}

WRAPPER MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
  collectives.calls++;
  return PMPI_Ibarrier(comm, request);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

WRAPPER MPI_Finalize(void) {
  const char *path = getenv("COUNT_MPI_FILE");
  FILE *file = path ? fopen(path, "a") : NULL;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (file) {
    fprintf(file, "%ld %ld %ld %ld %ld\n", messages.calls, messages.bytes, collectives.calls,
            collectives.bytes, 1024 * usage.ru_maxrss);
    fclose(file);
  }
  return PMPI_Finalize();
}
