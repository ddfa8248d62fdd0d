/* What the readers of potential files share. */
#pragma once

#include "io/shared.h"
#include "md/script/args.h"

/* Parses the open file. */
typedef pt_status pt_potential_parser(pt_md *md, pt_shared_file *text, void *result);

/* Collective. Also looks in $LAMMPS_POTENTIALS. */
pt_status pt_read_potential(pt_md *md, const char *name, pt_potential_parser *parse, void *result);

/* Local. What turns the file's energies into the script's, by the UNITS: tag of its first line. */
pt_status pt_energy_unit_of(const pt_md *md, const pt_shared_file *text, pt_span line,
                            double *unit);

/* Local. Takes the start of a pair_coeff command for all types, and gives the file's name. */
const char *pt_take_joint_file(const pt_md *md, pt_args *args);
