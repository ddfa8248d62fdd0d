/* Kernel launches: one body for a device, for host threads and for a SIMD loop.
 *
 * UNSTABLE: this header may change until it has been tuned on a real GPU.
 *
 * Compile and link with the CMake target partita::offload. A body sees only copies of scalars and
 * of structs, and the device pointers in them: a result leaves through device memory, never through
 * a variable. It may call static inline functions, sqrt and fma. A launch returns when it is done;
 * to keep several devices busy, give each a host thread. */
#pragma once

#include <math.h>
#include <partita/base.h>
#include <partita/maths.h>

/** Where a kernel runs. */
typedef struct {
  int device;  /**< an OpenMP device number, or PT_HOST */
  int threads; /**< on the host */
} pt_exec;

enum { PT_HOST = -1 };

/** Local. Where one of this rank's parts runs; see partita/parts.h. */
struct pt_context;
PT_API pt_exec pt_part_exec(const struct pt_context *ctx, int part);

/** Local. The launch macros call these around a device's kernel, for the memory guard. */
PT_API void pt_launch_begin(int device);
PT_API void pt_launch_end(int device);

#define PT_PRAGMA(...) _Pragma(#__VA_ARGS__)

#define PT_EXPANDED_PRAGMA_(...) PT_PRAGMA(__VA_ARGS__)

/* On host devices, LLVM 19's runtime aborts when a pooled thread starts teams without a size
 * clause. It takes 0 for its default, which clang accepts only if it is no constant. */
#if PT_HAVE_HOST_DEVICES
#define PT_TEAM_SIZE_(number) thread_limit((number) < 0)
#else
#define PT_TEAM_SIZE_(number)
#endif

/* With `defaultmap`, pointers pass as they are, and nothing is mapped. */
#if PT_HAVE_OFFLOAD && defined(PT_OFFLOAD_FLAGS)
#define PT_ON_DEVICE_(number, construct, ...)                                                      \
  pt_launch_begin(number);                                                                         \
  PT_EXPANDED_PRAGMA_(omp target teams construct device(number) PT_TEAM_SIZE_(number)              \
                          defaultmap(firstprivate))                                                \
  __VA_ARGS__                                                                                      \
  pt_launch_end(number);
#elif PT_HAVE_OFFLOAD
#define PT_ON_DEVICE_(...)                                                                         \
  _Static_assert(0, "this kernel would run on the host with device pointers; "                     \
                    "compile it with the flags of partita::offload");
#else
#define PT_ON_DEVICE_(...)
#endif

/** After the declaration of a large local variable in a function that a kernel calls. Where clang
 * cannot prove that no other thread sees it, a GPU would take it from its small heap. */
#if defined(__NVPTX__) || defined(__AMDGPU__)
#include <omp.h>
#define PT_THREAD_PRIVATE(name) PT_PRAGMA(omp allocate(name) allocator(omp_thread_mem_alloc))
#else
#define PT_THREAD_PRIVATE(name)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the index arguments are names to declare. */

/** Runs the body for each int64_t `i` from 0 to n - 1, in any order and at once. */
#define PT_FOR(exec, i, n, ...)                                                                    \
  do {                                                                                             \
    const int pt_device_ = (exec)->device, pt_threads_ = (exec)->threads;                          \
    const int64_t pt_count_ = (n);                                                                 \
    if (pt_count_ <= 0) break;                                                                     \
    if (pt_device_ != PT_HOST) {                                                                   \
      PT_ON_DEVICE_(pt_device_, distribute parallel for,                                        \
                    for (int64_t i = 0; i < pt_count_; i++){__VA_ARGS__})                          \
    } else if (pt_threads_ > 1) {                                                                  \
      PT_PRAGMA(omp parallel for simd schedule(static) num_threads(pt_threads_))                   \
      for (int64_t i = 0; i < pt_count_; i++) {                                                    \
        __VA_ARGS__                                                                                \
      }                                                                                            \
    } else {                                                                                       \
      PT_PRAGMA(omp simd)                                                                          \
      for (int64_t i = 0; i < pt_count_; i++) {                                                    \
        __VA_ARGS__                                                                                \
      }                                                                                            \
    }                                                                                              \
  } while (0)

/** Runs the body once for each int64_t `team` from 0 to n - 1. An array of fixed size declared in
 * the body is the team's scratch memory. Do all work in PT_TEAM_FOR loops: what stands between them
 * should only name values. On the host a team is one thread. */
#define PT_TEAMS(exec, team, n, ...)                                                               \
  do {                                                                                             \
    const int pt_device_ = (exec)->device, pt_threads_ = (exec)->threads;                          \
    const int64_t pt_count_ = (n);                                                                 \
    if (pt_count_ <= 0) break;                                                                     \
    if (pt_device_ != PT_HOST) {                                                                   \
      PT_ON_DEVICE_(                                                                               \
          pt_device_, distribute, for (int64_t team = 0; team < pt_count_; team++) {               \
            enum { pt_team_is_wide_ = 1 };                                                         \
            __VA_ARGS__                                                                            \
          })                                                                                       \
    } else {                                                                                       \
      PT_PRAGMA(omp parallel for schedule(static) num_threads(pt_threads_))                        \
      for (int64_t team = 0; team < pt_count_; team++) {                                           \
        enum { pt_team_is_wide_ = 0 };                                                             \
        __VA_ARGS__                                                                                \
      }                                                                                            \
    }                                                                                              \
  } while (0)

/** Inside PT_TEAMS: shares `lane` from 0 to n - 1 among the team, and ends in a barrier. */
#define PT_TEAM_FOR(lane, n, ...)                                                                  \
  do {                                                                                             \
    if (pt_team_is_wide_) {                                                                        \
      PT_PRAGMA(omp parallel for)                                                                  \
      for (int lane = 0; lane < (n); lane++) {                                                     \
        __VA_ARGS__                                                                                \
      }                                                                                            \
    } else {                                                                                       \
      for (int lane = 0; lane < (n); lane++) {                                                     \
        __VA_ARGS__                                                                                \
      }                                                                                            \
    }                                                                                              \
  } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */
