: One end of a linear gap junction. ParallelContext keeps vgap at the other end's voltage.
NEURON {
    POINT_PROCESS Gap
    NONSPECIFIC_CURRENT i
    RANGE g, vgap
}
PARAMETER { g = 0 (microsiemens) }
ASSIGNED {
    v (millivolt)
    vgap (millivolt)
    i (nanoamp)
}
BREAKPOINT { i = g * (v - vgap) }
