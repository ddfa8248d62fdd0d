/* From pair_coeff commands and potential files to the embedded-atom kernels' tables. */
#pragma once

#include "md/pairs/pair.h"

/* The members of pt_pair_style. */
pt_status pt_eam_assign_single(pt_md *md, pt_args *args);
pt_status pt_eam_assign_alloy(pt_md *md, pt_args *args);
pt_status pt_eam_assign_finnis_sinclair(pt_md *md, pt_args *args);
pt_status pt_eam_tabulate(const pt_md *md, pt_pair_tables *tables);
void pt_eam_release(void *files);
