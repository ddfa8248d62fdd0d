: An ion of its own, whose concentration follows coupled, nonlinear equations.

NEURON {
  SUFFIX implicit
  USEION zn READ ezn WRITE zni, izn VALENCE 2
  RANGE gbar
}

PARAMETER { gbar = 0.0001 }
ASSIGNED { v ezn izn copy }
STATE { zni gate root }

INITIAL {
  zni = 0.5
  copy = zni
  root = 1
  SOLVE start
  gate = root / 10
}

BREAKPOINT {
  SOLVE change METHOD derivimplicit
  izn = gbar * gate * (v - ezn)
}

DERIVATIVE change {
  zni' = 0.3 * sqrt(gate) - pow(zni, 1.5) / (1 + zni) - 0.1 * copy
  gate' = (1 / (1 + exp(-(v + 30 + 5 * log(zni)) / 8)) - gate) / 2
  copy = zni
}

NONLINEAR start { ~ root * root + cos(root) = 2 }
