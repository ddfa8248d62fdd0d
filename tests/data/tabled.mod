TITLE A potassium channel whose rates come from tables
? Also holds all that should have no effect.
COMMENT
  Neither SUFFIX other nor VERBATIM counts here.
ENDCOMMENT

INDEPENDENT { t FROM 0 TO 1 WITH 1 (ms) }

NEURON {
  SUFFIX tabled
  USEION k READ ek WRITE ik
  RANGE gbar, shift, g
  GLOBAL steady, tau, speed
}

UNITS { (mV) = (millivolt) }

DEFINE GATES 2

PARAMETER {
  gbar = 0.001 (mho/cm2) <0, 1e9>
  shift = 0 (mV)
  slope = 9.87654321 (mV) : NEURON keeps six digits of it
  low = -70 (mV)
  high = 20 (mV)
  celsius = 99 (degC) : ignored
}

CONSTANT { HALF = -31.23456789 (mV) }

ASSIGNED { v (mV) ek (mV) ik (mA/cm2) g steady[GATES] tau[GATES] (ms) speed }

STATE { m FROM 0 TO 1  h <1e-4> }

INITIAL {
  rates(v + shift)
  m = steady[0]
  h = steady[1]
}

BREAKPOINT {
  SOLVE gates METHOD cnexp
  g = speed * gbar * m^2 * h * block(v)
  ik = g * (v - ek)
  if (g < 0) { printf("g is %g: {\n", g) }
}

DERIVATIVE gates {
  rates(v + shift)
  m' = (steady[0] - m) / tau[0]
  h' = steady[1] / tau[1] * (1 - h) - h * (1 - steady[1]) / tau[1]
}

UNITSOFF
PROCEDURE rates(u (mV)) {
  TABLE steady, tau DEPEND celsius FROM low TO high WITH 17
  speed = 2.3^((celsius - 3) / 10 (degC)) : not in the table, and still set
  FROM k = 0 TO GATES - 1 {
    steady[k] = 1 / (1 + exp((2 * k - 1) * (u - HALF) / slope))
    tau[k] = (1 + 4 * k + block(u)) / speed
  }
  VERBATIM
  ENDVERBATIM
}

FUNCTION block(u (mV)) (1) {
  TABLE FROM -90 TO 0 WITH 7
  block = 1 / (1 + exp(u / 25))
}
UNITSON
