/* Elements, attributes and parameters as QMCPACK writes them. All calls are local.
 *
 * The status is sticky, and the first message stays. After a failure each call gives its fallback,
 * so a reader checks only before it relies on a size or a pointer. Wherever a call takes `names`,
 * they are separated by blanks. A node may be NULL, which stands for an absent one. */
#pragma once

#include "base/log.h"
#include "io/tree.h"

/* Starts as {arena, log}. */
typedef struct {
  pt_arena *arena;
  FILE *log;
  pt_status status;
} pt_markup;

static inline bool pt_markup_ok(const pt_markup *m) { return m->status == PT_OK; }

/* Each does nothing after a failure. The first two say whether all is well. */
/* NOLINTBEGIN(bugprone-assignment-in-if-condition) */
#define PT_MARKUP_DO(m, call) (pt_markup_ok(m) && ((m)->status = (call)) == PT_OK)
#define PT_MARKUP_TAKE(m, pointer, count) PT_MARKUP_DO(m, PT_TAKE((m)->arena, pointer, count))
/* NOLINTEND(bugprone-assignment-in-if-condition) */
#define PT_MARKUP_TRY(m, call) ((void)PT_MARKUP_DO(m, call))
#define PT_MARKUP_REFUSE(m, node, ...) PT_MARKUP_TRY(m, PT_REFUSE_AT(node, __VA_ARGS__))

void pt_markup_warn(const pt_markup *m, const pt_tree *node, const char *format, ...)
    PT_PRINTF(3, 4);

/* The position of `word` among `names`, without regard to case; or -1. */
int pt_word_index(const char *word, const char *names);

pt_tree *pt_attribute(const pt_tree *element, const char *names);
const char *pt_attribute_text(const pt_tree *element, const char *names, const char *fallback);

/* The first element of such a name among `node` and those after it. */
pt_tree *pt_next_element(pt_tree *node, const char *names);

#define PT_EACH_ELEMENT(child, parent, names)                                                      \
  for (pt_tree * (child) = pt_next_element((parent) ? (parent)->first : NULL, names); (child);     \
       (child) = pt_next_element((child)->next, names))

/* Refuses a second one. */
pt_tree *pt_markup_only(pt_markup *m, const pt_tree *parent, const char *names);

/* An attribute or an only element, whose absence is refused. The message gives the first name. */
pt_tree *pt_markup_need(pt_markup *m, const pt_tree *parent, const char *names);

/* The last <parameter> with such a name, or element that is so named. */
pt_tree *pt_parameter(const pt_tree *parent, const char *names);

/* What an element may hold. NULL means nothing. */
typedef struct {
  const char *attributes, *elements, *parameters;
} pt_vocabulary;

void pt_markup_warn_unknown(const pt_markup *m, const pt_tree *element, const pt_tree *attribute);

/* Warns of other attributes, and refuses other elements and parameters. */
void pt_markup_check(pt_markup *m, const pt_tree *element, pt_vocabulary known);

/* The value of an attribute, a parameter or an element. */

double pt_markup_real(pt_markup *m, const pt_tree *node, double fallback);
double pt_markup_positive(pt_markup *m, const pt_tree *node, double fallback);
double pt_markup_not_negative(pt_markup *m, const pt_tree *node, double fallback);
int64_t pt_markup_count(pt_markup *m, const pt_tree *node, int64_t least, int64_t most,
                        int64_t fallback);
int pt_markup_choice(pt_markup *m, const pt_tree *node, const char *names, int fallback);
bool pt_markup_flag(pt_markup *m, const pt_tree *node, bool fallback);

/* Any number of them, in the arena. */
double *pt_markup_list(pt_markup *m, const pt_tree *node, int64_t *count);

/* Just `count` of them. An absent node leaves `numbers` alone. */
void pt_markup_numbers(pt_markup *m, const pt_tree *node, int64_t count, double *numbers);

/* Refuses any of these attributes that is on. */
void pt_markup_refuse_flags(pt_markup *m, const pt_tree *element, const char *names);

/* Refuses `units` other than bohr. */
void pt_markup_need_bohr(pt_markup *m, const pt_tree *element);
