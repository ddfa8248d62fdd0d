# An fcc metal expands as it is heated from 300 K to 900 K at zero pressure. It has 4 * cells^3
# atoms. Run it in this folder.
#
#   partita md -in in.metal [-var cells 20] [-var steps 10000]
variable cells index 6
variable steps index 1000

units metal
lattice fcc 3.61
region cube block 0 ${cells} 0 ${cells} 0 ${cells}
create_box 1 cube
create_atoms 1 box

pair_style eam/alloy
pair_coeff * * metal.eam.alloy M
neighbor 1 bin
neigh_modify delay 0

velocity all create 600 1984 loop geom
timestep 0.004
fix heat all npt temp 300 900 0.1 iso 0 0 1

variable spacing equal lx/${cells}
thermo_style custom step temp pe press v_spacing
thermo 100
run ${steps}
