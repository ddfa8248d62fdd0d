/* Runs the C compiler, without a shell, in a private folder. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/integers.h"
#include "io/reader.h"
#include "neuro/mechanisms/object.h"
#include "toolchain.h"

enum { MOST_AT_ONCE = 8 };

#define FLAGS_OF_(unit, unused) {PT_FLAGS_##unit NULL},
static const char *const COMMON_FLAGS[] = {PT_FLAGS_common NULL};
static const char *const TARGET_FLAGS[][PT_MOST_FLAGS] = {PT_EACH_VECTOR_UNIT(FLAGS_OF_, )
                                                              FLAGS_OF_(device, )};
static const char HEADERS[] = {PT_HEADER_BYTES 0};

/* The library's own are hidden from an object that is loaded into a program. */
static const char PREAMBLE[] = "#define pt_launch_begin (*pt_before_launch)\n"
                               "#define pt_launch_end (*pt_after_launch)\n";

typedef struct {
  pt_object *object;
  char *source, *output, *log;
  pid_t process; /* 0 if none is running */
} job;

static const char *compiler(void) {
  const char *chosen = getenv("PARTITA_CC");
  return chosen && *chosen ? chosen : PT_COMPILER;
}

void pt_object_name(pt_object *object) {
  const char *const texts[] = {compiler(), PT_COMPILER_VERSION, PREAMBLE, HEADERS, object->code};
  pt_hash hash = {0};
  for (const char *const *flag = COMMON_FLAGS; *flag; flag++) pt_hash_add(&hash, pt_span_of(*flag));
  for (const char *const *flag = TARGET_FLAGS[object->target]; *flag; flag++)
    pt_hash_add(&hash, pt_span_of(*flag));
  for (size_t k = 0; k < PT_COUNT_OF(texts); k++) pt_hash_add(&hash, pt_span_of(texts[k]));
  snprintf(object->key, sizeof object->key, "%016" PRIx64 "%016" PRIx64, hash.halves[0],
           hash.halves[1]);
}

static pt_status fail_on(const char *path) {
  return PT_FAIL(PT_ERR_OUTPUT, "cannot write %s: %s; set TMPDIR to another folder", path,
                 strerror(errno));
}

/* The key in the kernels' names keeps the devices' entries of two objects apart. */
static pt_status write_source(pt_arena *arena, const job *j) {
  char *text;
  PT_PASS(PT_PRINT(arena, text, "#define PT_NAMED(name) name##_%s\n%s%s%s", j->object->key,
                   PREAMBLE, HEADERS, j->object->code));
  const int descriptor = open(j->source, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return fail_on(j->source);
  const bool is_written = pt_write_fully(descriptor, pt_span_of(text));
  return close(descriptor) == 0 && is_written ? PT_OK : fail_on(j->source);
}

/* Gives 0 or an errno. */
static int spawn(job *j, const char *const *arguments) {
  posix_spawn_file_actions_t actions;
  int fault = posix_spawn_file_actions_init(&actions);
  if (fault) return fault;
  fault = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!fault)
    fault =
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, j->log, O_WRONLY | O_CREAT, 0600);
  if (!fault) fault = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!fault)
    fault =
        posix_spawnp(&j->process, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault) j->process = 0;
  return fault;
}

static pt_status start(pt_arena *arena, const char *folder, int number, job *j) {
  const char *arguments[2 * PT_MOST_FLAGS + 8] = {compiler()};
  char *naming;
  int count = 1;
  PT_PASS(PT_PRINT(arena, j->source, "%s/%d.c", folder, number));
  PT_PASS(PT_PRINT(arena, j->output, "%s/%d.so", folder, number));
  PT_PASS(PT_PRINT(arena, j->log, "%s/%d.log", folder, number));
  PT_PASS(PT_PRINT(arena, naming, "-Wl,-soname,partita-%s.so", j->object->key));
  PT_PASS(write_source(arena, j));
  for (const char *const *flag = COMMON_FLAGS; *flag; flag++) arguments[count++] = *flag;
  for (const char *const *flag = TARGET_FLAGS[j->object->target]; *flag; flag++)
    arguments[count++] = *flag;
  const char *const rest[] = {naming, "-o", j->output, j->source, "-lm"};
  memcpy((void *)(arguments + count), (const void *)rest, sizeof rest);
  const int fault = spawn(j, arguments);
  if (!fault) return PT_OK;
  return PT_REFUSE(j->object->path, 0,
                   "it is not in the cache, and the compiler %s cannot be run: %s; set PARTITA_CC, "
                   "or fill the cache where there is a compiler, with partita neuro --compile",
                   compiler(), strerror(fault));
}

/* If the program ignores SIGCHLD there is no status, and the output must tell. */
static bool wait_for(job *j) {
  int outcome = 0;
  while (waitpid(j->process, &outcome, 0) < 0 && errno == EINTR) continue;
  j->process = 0;
  return outcome == 0 && access(j->output, R_OK) == 0;
}

static pt_status finish(pt_arena *arena, job *j) {
  pt_span log = pt_span_of("");
  if (wait_for(j)) return pt_read_whole(arena, j->output, &j->object->bytes);
  pt_read_whole(arena, j->log, &log);
  log = pt_take_line(&log);
  return PT_REFUSE(j->object->path, 0,
                   "the compiler %s failed on its translation, saying '%.*s'; set PARTITA_CC to "
                   "one that works",
                   compiler(), (int)pt_min(pt_span_length(log), 500), log.begin);
}

static int processors(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return (int)pt_min(CPU_COUNT(&allowed), MOST_AT_ONCE);
}

static pt_status run_all(pt_arena *arena, const char *folder, job *jobs, int count) {
  const int at_once = processors();
  pt_status status = PT_OK;
  for (int k = 0; k < count + at_once; k++) {
    job *oldest = k >= at_once ? &jobs[k - at_once] : NULL;
    if (oldest && oldest->process) {
      if (status == PT_OK) status = finish(arena, oldest);
      else wait_for(oldest);
    }
    if (k < count && status == PT_OK) status = start(arena, folder, k, &jobs[k]);
  }
  return status;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
  (void)about, (void)kind, (void)place;
  remove(path);
  return 0;
}

pt_status pt_objects_compile(pt_arena *arena, pt_object *objects, int count) {
  const char *temporary = getenv("TMPDIR");
  char *folder;
  job *jobs;
  int missing = 0;
  PT_PASS(PT_TAKE(arena, jobs, count));
  for (int k = 0; k < count; k++)
    if (!objects[k].bytes.begin) jobs[missing++].object = &objects[k];
  if (!missing) return PT_OK;
  PT_PASS(
      PT_PRINT(arena, folder, "%s/partita-XXXXXX", temporary && *temporary ? temporary : "/tmp"));
  if (!mkdtemp(folder)) return fail_on(folder);
  const pt_status status = run_all(arena, folder, jobs, missing);
  nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  return status;
}
