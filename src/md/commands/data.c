#include "md/commands/command.h"
#include "md/formats/data_file.h"

static pt_status run_read_data(pt_md *md, pt_args *args) { return pt_read_data(md, pt_peek(args)); }

static pt_status check_write_data(pt_args *args) { return pt_check_text_file(pt_peek(args)); }

static pt_status run_write_data(pt_md *md, pt_args *args) {
  return pt_write_data(md, pt_peek(args), pt_option_is(args, "pair", "ij"));
}

const pt_command PT_DATA_COMMANDS[] = {{"read_data", "$FILE", PT_BEFORE_BOX, run_read_data},
                                       {"write_data", "$FILE [ pair ii|ij ]", PT_AFTER_BOX,
                                        run_write_data, check_write_data, .only_moves_atoms = true},
                                       {0}};
