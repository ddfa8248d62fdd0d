#include "device/guard.h"

#include <partita/kernel.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

enum { SPACES = 9, HEADER = 64 }; /* the host, then devices; an allocation's size precedes it */
static const size_t ARENA_BYTES = (size_t)1 << 33;

static char *arenas;
static size_t used[SPACES];
static bool is_open[SPACES];

bool pt_guard_active(void) { return arenas != NULL; }

static char *arena_of(int space) { return arenas + (size_t)(space + 1) * ARENA_BYTES; }

static void protect(int space, bool open) {
  if (!arenas) return;
  is_open[space + 1] = open;
  mprotect(arena_of(space), used[space + 1], open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void pt_guard_open(int space) { protect(space, true); }
void pt_guard_close(int space) { protect(space, false); }

void *pt_guard_alloc(int space, size_t bytes) {
  if (space + 1 >= SPACES || bytes > ARENA_BYTES) return NULL;
  const size_t taken = HEADER + (bytes + HEADER - 1) / HEADER * HEADER;
  if (taken > ARENA_BYTES - used[space + 1]) return NULL;
  char *memory = arena_of(space) + used[space + 1] + HEADER;
  used[space + 1] += taken;
  protect(space, is_open[space + 1]);
  return memory;
}

static void *host_resize(void *old, size_t bytes) {
  size_t *memory = pt_guard_alloc(PT_HOST, bytes);
  if (!memory) return NULL;
  memory[-1] = bytes;
  if (old) memcpy(memory, old, ((size_t *)old)[-1] < bytes ? ((size_t *)old)[-1] : bytes);
  return memory;
}

static void *host_zeroed(size_t count, size_t size) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? NULL : host_resize(NULL, bytes);
}

static void host_release(void *memory) { (void)memory; }

static const char *describe_access(size_t arena) {
  if (arena == 0) return "partita: guard: a kernel touched host memory\n";
  if (is_open[0]) return "partita: guard: host code touched device memory\n";
  return "partita: guard: a kernel touched another device's memory\n";
}

static void on_fault(int number, siginfo_t *info, void *context) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  const size_t arena = ((uintptr_t)info->si_addr - (uintptr_t)arenas) / ARENA_BYTES;
  (void)context;
  if (arena >= SPACES || is_open[arena]) {
    signal(number, SIG_DFL); /* not the guard's doing: the access repeats, unhandled */
    return;
  }
  while (atomic_flag_test_and_set(&reported)) pause();
  const char *text = describe_access(arena);
  _exit(write(STDERR_FILENO, text, strlen(text)) < 0 ? 2 : 1);
}

/* At load, so that no allocation precedes the change of allocator. */
__attribute__((constructor)) static void start_guard(void) {
  const char *wanted = getenv("PARTITA_GUARD");
  if (!wanted || strcmp(wanted, "1") != 0) return;
  arenas = mmap(NULL, SPACES * ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
  if (arenas == MAP_FAILED) abort(); /* a test must not pass unguarded */
  is_open[0] = true;
  pt_heap = (pt_allocator){host_zeroed, host_resize, host_release};
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
}
