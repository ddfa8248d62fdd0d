: A calcium channel as a linear scheme, which starts from a LINEAR block.

NEURON {
  THREADSAFE
  SUFFIX markov
  USEION ca READ eca WRITE ica
  RANGE gbar
  GLOBAL visits
}

PARAMETER { gbar = 0.001 }
ASSIGNED { v eca ica opening closing visits }
STATE { shut open tired spent }

INITIAL {
  rates(v)
  SOLVE rest
  spent = 1
}

BREAKPOINT {
  SOLVE scheme METHOD sparse
  ica = gbar * open * (v - eca)
  PROTECT visits = visits + 1
}

KINETIC scheme {
  rates(v)
  ~ shut <-> open (opening, closing)
  ~ open <-> tired (0.4, 0.01)
  ~ tired <-> shut (0.05, 0.001)
  ~ spent -> (0.1)
  CONSERVE shut + open + tired = 1
}

: The first equation lacks the first state, so rows must be swapped.
LINEAR rest {
  ~ 0 * shut + tired = 0.1 * open
  ~ shut + open + tired = 1
  ~ opening * shut = closing * open
}

PROCEDURE rates(u) {
  opening = 2 / (1 + exp(-(u + 25) / 7))
  closing = 0.5 * exp(-(u + 40) / 30)
}
