: Calcium in shells, with a buffer and a pump: a nonlinear scheme.

NEURON {
  SUFFIX shells
  USEION ca READ ica WRITE cai
  RANGE total, pumped, membrane
}

DEFINE SHELLS 3

UNITS { FARADAY = (faraday) (10000 coulomb) }

PARAMETER { total = 0.01  rest = 1e-4 }
ASSIGNED { diam area ica cai pumped membrane volume[SHELLS] }
STATE { ca[SHELLS] free bound }

INITIAL {
  membrane = area
  FROM k = 0 TO SHELLS - 1 {
    volume[k] = diam * (k + 1) / 100
    ca[k] = rest
  }
  cai = rest
  free = total / volume[0]
  SOLVE shells STEADYSTATE sparse
}

BREAKPOINT { SOLVE shells METHOD sparse }

KINETIC shells {
  COMPARTMENT k, volume[k] {ca}
  COMPARTMENT volume[0] {free bound}
  ~ ca[0] << (-ica / (2 * FARADAY))
  FROM k = 0 TO SHELLS - 2 {
    ~ ca[k] <-> ca[k + 1] (0.2, 0.2)
  }
  ~ 2ca[0] + free <-> bound (1e5, 0.05)
  ~ ca[0] <-> rest ((0.1 + 20 * cai), 0.1)
  pumped = f_flux - b_flux
  CONSERVE free + bound = total
  cai = ca[0]
}
