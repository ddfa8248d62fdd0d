: A synapse that keeps its resources with the connection, and is blocked at rest.

NEURON {
  POINT_PROCESS depressing
  RANGE tau, recovery, e
  NONSPECIFIC_CURRENT i
}

PARAMETER { tau = 3 (ms)  recovery = 20 (ms)  e = 0 (mV) }
ASSIGNED { v i }
STATE { g }

BREAKPOINT {
  SOLVE fall METHOD cnexp
  i = g * (v - e) / (1 + 0.3 * exp(-v / 40))
}

DERIVATIVE fall { g' = -g / tau }

NET_RECEIVE(weight (uS), left, last (ms), count) {
  INITIAL {
    left = 0.8
    last = t
  }
  if (flag == 0) {
    left = 1 - (1 - left) * exp((last - t) / recovery)
    count = count + 1
    state_discontinuity(g, g + weight * left * (1 + count / 10))
    left = left / 2
    last = t
  }
}
