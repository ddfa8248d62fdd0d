/* What the fixes that average share: when they sample, and the files that they write. */
#pragma once

#include "md/modules/module.h"

/* `samples` steps that lie `interval` apart, and end at a multiple of `every`. */
typedef struct {
  int64_t interval, samples, every;
  int64_t next_step, last_step, taken;
} pt_sampling;

#define PT_SAMPLING_USAGE "%EVERY %REPEAT %FREQUENCY"

/* Local, as are the next two. */
pt_status pt_take_sampling(const pt_md *md, pt_args *args, pt_module *fix, pt_sampling *sampling);
bool pt_sample_is_due(const pt_md *md, pt_sampling *sampling);
/* After a sample. Says whether it was the last of a mean. */
bool pt_count_sample(pt_sampling *sampling);

#define PT_REPORT_USAGE "file|append $FILE | format $FORMAT | title1|title2|title3 $TEXT"

/* Opens the file that the option file or append names, if there is one. */
pt_status pt_open_report(pt_md *md, const pt_args *args, pt_journal *file);

/* Local. Writes the line that the script gives for an option, and says whether there is one. */
bool pt_write_own_title(const pt_journal *file, const pt_args *args, const char *option);

/* Local. The option format, for one value with the blank before it. */
pt_status pt_take_report_format(const pt_args *args, pt_format *format);
