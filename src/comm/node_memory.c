/* POSIX's shared memory, since MPI's windows crash when it runs out. */
#include "comm/node_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/integers.h"
#include "base/memory.h"
#include "comm/collective.h"

enum { LARGEST_MESSAGE = 1 << 28 };

/* Gives the ranks of this node, and this one's place among them. */
static MPI_Comm node_of(const pt_context *ctx, int *rank) {
  MPI_Comm node;
  MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, ctx->rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, rank);
  return node;
}

static pt_status map(const char *name, bool creates, pt_node_memory *memory) {
  const int file = shm_open(name, creates ? O_RDWR | O_CREAT | O_EXCL : O_RDONLY, 0600);
  int error = file < 0 ? errno : 0;
  if (!error && creates) error = posix_fallocate(file, 0, (off_t)memory->bytes);
  if (!error) {
    void *data =
        mmap(NULL, memory->bytes, PROT_READ | (creates ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    memory->is_mapped = data != MAP_FAILED;
    if (memory->is_mapped) memory->data = data;
    else error = errno;
  }
  if (file >= 0) close(file);
  if (!error) return PT_OK;
  return PT_FAIL(
      PT_ERR_MEMORY,
      "out of memory for %zu MiB that the ranks of a node share: %s; enlarge /dev/shm, or "
      "run one rank on each node, with threads",
      (memory->bytes >> 20) + 1, strerror(error));
}

pt_status pt_node_memory_create(pt_context *ctx, size_t bytes, pt_node_memory *memory) {
  *memory = (pt_node_memory){.bytes = bytes};
  int rank, ranks;
  MPI_Comm node = node_of(ctx, &rank);
  MPI_Comm_size(node, &ranks);
  pt_status status = PT_OK;
  char name[64];
  snprintf(name, sizeof name, "/partita.%d.%.0f", (int)getpid(), 1e9 * pt_now());
  if (ranks == 1) status = (memory->data = pt_alloc(1, bytes)) ? PT_OK : PT_ERR_MEMORY;
  else if (rank == 0) status = map(name, true, memory);
  MPI_Bcast(name, sizeof name, MPI_CHAR, 0, node);
  MPI_Comm_free(&node);
  status = pt_agree(ctx, status);
  if (status == PT_OK) status = pt_agree(ctx, rank > 0 ? map(name, false, memory) : PT_OK);
  if (rank == 0 && ranks > 1) shm_unlink(name);
  if (status != PT_OK) pt_node_memory_destroy(memory);
  return status;
}

void pt_node_memory_publish(pt_context *ctx, const pt_node_memory *memory) {
  int rank;
  MPI_Comm node = node_of(ctx, &rank), leaders;
  MPI_Comm_split(ctx->comm, rank == 0 ? 0 : MPI_UNDEFINED, ctx->rank, &leaders);
  if (rank == 0) {
    const int64_t bytes = (int64_t)memory->bytes;
    for (int64_t done = 0; done < bytes; done += LARGEST_MESSAGE)
      MPI_Bcast((char *)memory->data + done, (int)pt_min(bytes - done, LARGEST_MESSAGE), MPI_BYTE,
                0, leaders);
    MPI_Comm_free(&leaders);
  }
  atomic_thread_fence(memory_order_release);
  MPI_Barrier(node);
  atomic_thread_fence(memory_order_acquire);
  MPI_Comm_free(&node);
}

void pt_node_memory_destroy(pt_node_memory *memory) {
  if (memory->is_mapped) munmap(memory->data, memory->bytes);
  else pt_free(memory->data);
  *memory = (pt_node_memory){0};
}
