#include "support/harness.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

enum { MAX_TESTS = 256, MAX_FILES = 16 };

static struct {
  const char *file, *name;
  test_function *run;
} tests[MAX_TESTS];
static int test_count, rank;
static atomic_int failures;
static uint64_t random_state;
static void **newest_memory;
static char files[MAX_FILES][512];
static int file_count;

void test_register(const char *file, const char *name, test_function *run) {
  if (test_count == MAX_TESTS) abort();
  tests[test_count].file = strrchr(file, '/') + 1;
  tests[test_count].name = name;
  tests[test_count++].run = run;
}

bool test_check(bool holds, const char *file, int line, const char *text) {
  if (!holds && failures++ < 5)
    fprintf(stderr, "%s:%d: rank %d: failed: %s\n  last error: %s\n", file, line, rank, text,
            pt_error_message());
  return holds;
}

void test_abort(const char *file, int line, const char *text) {
  failures = 0;
  test_check(false, file, line, text);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

void *test_memory(int64_t count, size_t size) {
  void **block = (void **)calloc(2 * sizeof(void *) + (size_t)count * size, 1);
  REQUIRE(block);
  block[0] = (void *)newest_memory;
  newest_memory = block;
  return (void *)(block + 2);
}

static void free_test_memory(void) {
  while (newest_memory) {
    void **block = newest_memory;
    newest_memory = (void **)block[0];
    free((void *)block);
  }
}

const char *test_file(pt_context *ctx) {
  REQUIRE(file_count < MAX_FILES);
  char *path = files[file_count++];
  if (rank == 0) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof *files, "%s/partita-XXXXXX", folder ? folder : "/tmp");
    const int descriptor = mkstemp(path);
    REQUIRE(descriptor >= 0);
    close(descriptor);
  }
  pt_broadcast(ctx, path, sizeof *files);
  return path;
}

static void remove_test_files(void) {
  for (int k = 0; k < file_count && rank == 0; k++) remove(files[k]);
  file_count = 0;
}

uint64_t random_bits(void) { return pt_mix(random_state += 0x9e3779b97f4a7c15U); }
int64_t random_below(int64_t bound) { return (int64_t)(random_bits() % (uint64_t)bound); }

double random_between(double low, double high) {
  return low + (high - low) * ldexp((double)(random_bits() >> 11), -53);
}

static pt_allocator real_heap;
static _Atomic int64_t allocations_left = -1, live_allocations;
static atomic_bool refused;

static bool refuses(void) {
  if (allocations_left-- != 0) return false;
  refused = true;
  return true;
}

static void *counted_zeroed(size_t count, size_t size) {
  void *memory = refuses() ? NULL : real_heap.zeroed(count, size);
  live_allocations += memory != NULL;
  return memory;
}

static void *counted_resize(void *old, size_t bytes) {
  void *memory = refuses() ? NULL : real_heap.resize(old, bytes);
  live_allocations += memory && !old;
  return memory;
}

static void counted_release(void *memory) {
  live_allocations -= memory != NULL;
  real_heap.release(memory);
}

void fail_allocation(int64_t after) {
  allocations_left = after;
  refused = false;
}

bool allocation_failed(void) { return refused; }

/* Each test has a context of its own, and must leave none of the library's memory behind. */
static bool passes(test_function *run, const pt_context_options *options) {
  pt_context *ctx = NULL;
  failures = 0;
  random_state = 0;
  live_allocations = 0;
  MUST(pt_context_create(MPI_COMM_WORLD, options, &ctx));
  run(ctx);
  fail_allocation(-1);
  pt_context_destroy(ctx);
  free_test_memory();
  remove_test_files();
  CHECK(live_allocations == 0);
  int failed = failures;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return !failed;
}

static bool is_in_group(const char *file, const char *group) {
  return strlen(file) == strlen(group) + 2 && strncmp(file, group, strlen(group)) == 0;
}

int main(int argc, char **argv) {
  int thread_support = 0, ran = 0, failed = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  real_heap = pt_heap;
  pt_heap = (pt_allocator){counted_zeroed, counted_resize, counted_release};
  const int devices = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
  const pt_context_options options =
      PT_CONTEXT_OPTIONS(.threads = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1,
                         .devices = devices ? devices : PT_HOST_ONLY);

  for (int k = 0; k < test_count && argc > 1; k++) {
    if (!is_in_group(tests[k].file, argv[1])) continue;
    const bool passed = passes(tests[k].run, &options);
    if (rank == 0) printf("%s %s\n", passed ? "ok    " : "FAILED", tests[k].name);
    ran++;
    failed += !passed;
  }
  MPI_Finalize();
  return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
