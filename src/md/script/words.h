/* From a line to its words: comments, variables and quotes. */
#pragma once

#include "base/memory.h"
#include "md/script/args.h"

/* Stands for a variable's text where a rehearsal cannot know it. */
#define PT_UNKNOWN_TEXT "\x01"

/* Local. */
void pt_cut_comment(char *line);

/* Collective. Sets `out` to the string `text`, with each $ outside quotes replaced. */
pt_status pt_substitute(pt_md *md, const char *text, pt_list *out);

/* Local. Splits a line in place. The words stop short of the first unknown one. */
pt_status pt_split_words(char *line, pt_args *args);

/* Local. Frees what pt_split_words made. */
void pt_args_destroy(pt_args *args);

/* Local. Checks the formulas in a text that will be substituted later. */
pt_status pt_check_uses(const char *text);
