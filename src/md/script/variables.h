/* A script's variables. */
#pragma once

#include "base/memory.h"
#include "md/script/args.h"

typedef enum { PT_INDEX, PT_LOOP, PT_EQUAL, PT_STRING, PT_PER_ATOM } pt_variable_style;

typedef struct {
  pt_name name;
  pt_variable_style style;
  char *texts;      /* the values or the formula, each ended by a null character */
  size_t size;      /* of all those */
  int64_t at, last; /* a loop's number, or the offset of the present text */
  int width;        /* to which a loop's number is padded */
  bool unknown;     /* to a rehearsal */
} pt_variable;

/* Local, as are the next four. NULL if there is none. */
pt_variable *pt_find_variable(const pt_list *variables, const char *name);

/* Adds or replaces `model`, with these texts. An index or loop variable leaves an old one alone. */
pt_status pt_define_variable(pt_list *variables, pt_variable model, const char *const *texts,
                             int count);

void pt_remove_variable(pt_list *variables, pt_variable *variable);
pt_status pt_variables_copy(pt_list *copy, const pt_list *variables);
void pt_variables_destroy(pt_list *variables);

/* Local. Fails for a variable that does not exist; a rehearsal that cannot be sure gets NULL. */
pt_status pt_need_variable(pt_md *md, const char *name, const pt_variable **variable);

/* Collective. What ${name} stands for. `*text` may point into `room`. */
pt_status pt_variable_text(pt_md *md, const char *name, pt_name *room, const char **text);
