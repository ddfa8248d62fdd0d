/* A test harness for collective code. A failed check is recorded and the test goes on, so that all
 * ranks reach the same collective calls; the verdicts are joined after each test.
 *
 *   partita_tests GROUP [THREADS [DEVICES]]     GROUP is a test file's name without .c */
#pragma once

#include <string.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "numeric/bits.h"

typedef void test_function(pt_context *ctx);

void test_register(const char *file, const char *name, test_function *run);
bool test_check(bool holds, const char *file, int line, const char *text);

#define TEST(name)                                                                                 \
  static void name(pt_context *ctx);                                                               \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    test_register(__FILE__, #name, name);                                                          \
  }                                                                                                \
  static void name(__attribute__((unused)) pt_context *ctx)

#define CHECK(condition) test_check(condition, __FILE__, __LINE__, #condition)

/* For what the rest of a test cannot do without. Ends the run on all ranks. */
#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) test_abort(__FILE__, __LINE__, #condition);                                  \
  } while (0)
#define MUST(call) REQUIRE((call) == PT_OK)
_Noreturn void test_abort(const char *file, int line, const char *text);

static inline bool message_has(const char *text) {
  return strstr(pt_error_message(), text) != NULL;
}
static inline bool same_bits(double a, double b) { return pt_bits_of(a) == pt_bits_of(b); }

/* Zeroed memory that lasts until the test ends. */
void *test_memory(int64_t count, size_t size);
#define ARRAY(type, count) ((type *)test_memory(count, sizeof(type)))

/* Collective. The path of an empty file that rank 0 makes, and that lasts until the test ends. */
const char *test_file(pt_context *ctx);

/* A stream that starts alike for each test, and on each rank. */
uint64_t random_bits(void);
int64_t random_below(int64_t bound);
double random_between(double low, double high);

/* The library's allocation number `after`, counted from 0 and from now, will fail; -1 for none. */
void fail_allocation(int64_t after);
bool allocation_failed(void);
