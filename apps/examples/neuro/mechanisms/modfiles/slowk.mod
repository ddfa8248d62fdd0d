TITLE A made-up potassium current that opens during a spike and closes slowly

NEURON {
    SUFFIX slowk
    USEION k READ ek WRITE ik
    RANGE gbar
}

PARAMETER {
    gbar = 0.001 (S/cm2)
    vhalf = -25 (mV)
}

ASSIGNED {
    v (mV)
    ek (mV)
    ik (mA/cm2)
}

STATE { w }

INITIAL { w = opening(v) }

BREAKPOINT {
    SOLVE gate METHOD cnexp
    ik = gbar * w * (v - ek)
}

DERIVATIVE gate { w' = (opening(v) - w) / (4 + 60 * (1 - opening(v))) }

FUNCTION opening(v (mV)) { opening = 1 / (1 + exp((vhalf - v) / 6)) }
