/* Checks a command's words against its usage, which needs no simulation and so can be done early.
 *
 * A usage is a list of terms, with blanks between them and around brackets:
 *   word            that word
 *   $NAME           any word                  #NAME   a number
 *   %NAME           a whole number            ~NAME   a number, or v_ and a variable
 *   ?yes/no         yes or no                 ...     all the rest
 *   &NAME           c_ID, f_ID or v_NAME
 *   a|#B            either term
 *   ( a b | c )     one of the lists          [ a b | c ]   at most one
 *   { a b | c }     any number of them
 * A list is chosen by its first term. In [ ] and { } that word then counts as an option. */
#pragma once

#include "md/script/args.h"

/* Local. Matches the words from args->next on, and leaves that where it is. */
pt_status pt_match_usage(pt_args *args, const char *usage);

/* Local. A line with a command, its style unless that is "", and the usage as messages show it. */
void pt_print_usage(FILE *out, const char *command, const char *style, const char *usage);

/* Local. Refuses all the remaining words that are not known, in one message. */
pt_status pt_check_words(pt_args *args, bool (*is_known)(const char *word), const char *what);
