/* Launches whose iterations write to shared words. On a device they use atomics. On the host a part
 * is one thread, which runs them in order and needs none.
 *
 * UNSTABLE, as partita/kernel.h is. */
#pragma once

#include <partita/kernel.h>
#include <stdbool.h>

#include <partita/exact.h>

/* NOLINTBEGIN(readability-non-const-parameter): the check does not see atomic writes. */

static inline int32_t pt_take_ticket(bool shared, int32_t *counter) {
  if (!shared) return (*counter)++;
  int32_t ticket;
#pragma omp atomic capture
  ticket = (*counter)++;
  return ticket;
}

static inline int32_t pt_exchange_(bool shared, int32_t *word, int32_t value) {
  int32_t old;
  if (shared) {
#pragma omp atomic capture
    {
      old = *word;
      *word = value;
    }
  } else {
    old = *word;
    *word = value;
  }
  return old;
}

static inline void pt_raise(bool shared, int64_t *word, int64_t value) {
  if (!shared) {
    if (value > *word) *word = value;
    return;
  }
  /* Most values are no record, and a read is far cheaper than a contended write. */
  int64_t seen;
#pragma omp atomic read
  seen = *word;
  if (value <= seen) return;
#pragma omp atomic compare
  if (*word < value) {
    *word = value;
  }
}

static inline void pt_add_atomic(uint64_t *word, uint64_t value) {
#pragma omp atomic update
  *word += value;
}

static inline void pt_add_word(bool shared, uint64_t *word, uint64_t value) {
  if (shared) pt_add_atomic(word, value);
  else *word += value;
}
/* NOLINTEND(readability-non-const-parameter) */

static inline void pt_add_term_(bool shared, pt_exact *sum, double value) {
  if (shared) pt_exact_add_atomic(sum, value);
  else pt_exact_add(sum, value);
}

/* Inside PT_EACH and PT_SUM. A ticket is the counter's value before it goes up by one. Raising a
 * word keeps the larger of it and the value. */
#define PT_TAKE_TICKET(counter) pt_take_ticket(pt_shared_, counter)
#define PT_EXCHANGE(word, value) pt_exchange_(pt_shared_, word, value)
#define PT_ADD_WORD(word, value) pt_add_word(pt_shared_, word, value)
#define PT_RAISE(word, value) pt_raise(pt_shared_, word, value)

/* Inside PT_SUM. Adds to its accumulator number `which`. */
#define PT_ADD(which, value) pt_add_term_(pt_shared_, &pt_sums_[which], value)

enum { PT_SUM_LIMIT = 8, PT_SUM_TEAM = 256, PT_SUM_BLOCK = 16 * PT_SUM_TEAM };

/* NOLINTBEGIN(bugprone-macro-parentheses): the index arguments are names to declare. */

/* As PT_FOR, on a part's place. The body may `continue`. */
#define PT_EACH(exec, i, n, ...)                                                                     \
  do {                                                                                               \
    const int pt_device_ = (exec)->device;                                                           \
    const int64_t pt_count_ = (n);                                                                   \
    if (pt_device_ == PT_HOST) {                                                                     \
      for (int64_t i = 0; i < pt_count_; i++) {                                                      \
        enum { pt_shared_ = 0 };                                                                     \
        __VA_ARGS__                                                                                  \
      }                                                                                              \
    } else if (pt_count_ > 0) {                                                                      \
      PT_ON_DEVICE_(                                                                               \
          pt_device_, distribute parallel for, for (int64_t i = 0; i < pt_count_; i++) {           \
            enum { pt_shared_ = 1 };                                                               \
            __VA_ARGS__                                                                            \
          })                                                                                         \
    }                                                                                                \
  } while (0)

/* As PT_EACH, with up to PT_SUM_LIMIT exact accumulators at `sums`. On a device each team adds into
 * copies of its own first. */
#define PT_SUM(exec, sums, i, n, ...)                                                              \
  do {                                                                                             \
    pt_exact *const pt_totals_ = (sums);                                                           \
    const int64_t pt_terms_ = (n);                                                                 \
    if ((exec)->device == PT_HOST) {                                                               \
      pt_exact *const pt_sums_ = pt_totals_;                                                       \
      for (int64_t i = 0; i < pt_terms_; i++) {                                                    \
        enum { pt_shared_ = 0 };                                                                   \
        __VA_ARGS__                                                                                \
      }                                                                                            \
      break;                                                                                       \
    }                                                                                              \
    PT_TEAMS(exec, pt_block_, (pt_terms_ + PT_SUM_BLOCK - 1) / PT_SUM_BLOCK, {                     \
      pt_exact pt_sums_[PT_SUM_LIMIT];                                                             \
      PT_TEAM_FOR(pt_word_, PT_SUM_LIMIT *PT_EXACT_WORDS,                                          \
                  pt_sums_[pt_word_ / PT_EXACT_WORDS].words[pt_word_ % PT_EXACT_WORDS] = 0;);      \
      PT_TEAM_FOR(pt_lane_, PT_SUM_BLOCK, {                                                        \
        enum { pt_shared_ = 1 };                                                                   \
        const int64_t i = pt_block_ * PT_SUM_BLOCK + pt_lane_;                                     \
        if (i >= pt_terms_) continue;                                                              \
        __VA_ARGS__                                                                                \
      });                                                                                          \
      PT_TEAM_FOR(pt_word_, PT_SUM_LIMIT *PT_EXACT_WORDS,                                          \
                  pt_exact_move_word(pt_totals_, pt_sums_, pt_word_););                            \
    });                                                                                            \
  } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void pt_exact_move_word(pt_exact *to, const pt_exact *from, int word) {
  const int64_t value = from[word / PT_EXACT_WORDS].words[word % PT_EXACT_WORDS];
  if (value)
    pt_add_atomic((uint64_t *)&to[word / PT_EXACT_WORDS].words[word % PT_EXACT_WORDS],
                  (uint64_t)value);
}
