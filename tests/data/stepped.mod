: A channel that steps its own states in a PROCEDURE, as files did before cnexp.

NEURON {
  SUFFIX stepped
  NONSPECIFIC_CURRENT i
  RANGE gbar, choice, picked, calls
  GLOBAL weights
}

DEFINE N 5

PARAMETER { gbar = 0.001  e = -80  choice = 1  x0 = 0.125 }
ASSIGNED { v i dt picked calls share weights[N] }
STATE { x[N] z START 0.25 }

LOCAL share, is_ready : hides the other share

INITIAL { calls = 0 }

BREAKPOINT {
  SOLVE move
  picked = x[choice]
  i = gbar * picked * z * (v - e)
  calls = calls + 1
}

PROCEDURE prepare() {
  LOCAL k
  k = 0
  while (k < N) {
    weights[k] = 1 / (k + 1)
    k = k + 1
  }
  is_ready = 1
}

PROCEDURE move() {
  if (!is_ready) { prepare() }
  v = v + 10 : stays within this call
  FROM k = 0 TO N - 1 BY 2 {
    share = 1 - exp(-dt * weights[k])
    x[k] = x[k] + share * (sigmoid_of(v) - x[k])
  }
  FROM k = 1 TO N / 2 { x[2 * k - 1] = x[k / 2 * 2] }
  if (v < -40) {
    VERBATIM
    /* z rests */
    return 0;
    ENDVERBATIM
  }
  z = z + dt * (1 - z) / 3
  VERBATIM
  return 0;
  ENDVERBATIM
}

FUNCTION sigmoid_of(u) {
  IF (u < -70 || u > 60) {
    sigmoid_of = 0
  } ELSE IF (u >= -70 && u <= -50) {
    sigmoid_of = (u + 70) / 200
  } else {
    sigmoid_of = 0.1 + 0.9 * tanh((u + 50) / 30)
  }
}
