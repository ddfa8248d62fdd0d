<?xml version="1.0"?>
<!-- No physics: every kind of term and of basis function, with electrons at given places. -->
<simulation>
  <project id="all" series="4"/>
  <random seed="5"/>
  <particleset name="ion0" size="3">
    <group name="X">
      <parameter name="charge">2</parameter>
      <parameter name="atomicnumber">4</parameter>
    </group>
    <group name="H">
      <parameter name="charge">1</parameter>
      <parameter name="atomicnumber">1</parameter>
    </group>
    <attrib name="position" datatype="posArray">0.1 0 -1.8  1.9 0.4 0  0 0.2 1.8</attrib>
    <attrib name="ionid" datatype="stringArray">X H X</attrib>
  </particleset>
  <particleset name="e">
    <group name="u" size="3">
      <parameter name="charge">-1</parameter>
      <attrib name="position" datatype="posArray">0.5 0.3 -1.2  -0.4 0.7 2.2  1.4 -0.3 0.5</attrib>
    </group>
    <group name="d" size="2">
      <parameter name="charge">-1</parameter>
      <attrib name="position" datatype="posArray">-0.6 -0.5 -2.1  0.8 0.1 1.1</attrib>
    </group>
  </particleset>
  <wavefunction name="psi0" target="e">
    <sposet_collection type="MolecularOrbital" source="ion0" transform="no" key="GTO">
      <basisset name="LCAOBSet">
        <atomicBasisSet type="Gaussian" elementType="X" angular="spherical" normalized="no">
          <basisGroup rid="s" l="0" type="Gaussian">
            <radfunc exponent="0.3" contraction="0.7"/>
            <radfunc exponent="0.08" contraction="0.4"/>
          </basisGroup>
          <basisGroup rid="d" l="2" type="Gaussian"><radfunc exponent="0.4"/></basisGroup>
        </atomicBasisSet>
        <atomicBasisSet type="Gaussian" elementType="H" angular="spherical" normalized="no">
          <basisGroup rid="s" l="0" type="Gaussian"><radfunc exponent="0.3"/></basisGroup>
          <basisGroup rid="p" l="1" type="Gaussian"><radfunc exponent="0.5"/></basisGroup>
        </atomicBasisSet>
      </basisset>
      <sposet name="orbitals" size="3">
        <coefficient id="c" size="3">
          1   0.01 0.02 0.03 0.04 0.05   0.5  0.01 0.02 0.03    1   0.05 0.04 0.03 0.02 0.01
          1   0.03 0.01 0.05 0.02 0.04   0.1 -0.02 0.03 0.01   -1   0.02 0.05 0.01 0.04 0.03
         -0.3 0.02 0.04 0.01 0.05 0.03   1    0.03 0.01 0.02   -0.3 0.01 0.03 0.05 0.02 0.04
        </coefficient>
      </sposet>
    </sposet_collection>
    <determinantset>
      <slaterdeterminant>
        <determinant sposet="orbitals"/>
        <determinant sposet="orbitals"/>
      </slaterdeterminant>
    </determinantset>
    <jastrow name="J2" type="Two-Body" function="Bspline">
      <correlation speciesA="u" speciesB="u" rcut="7" size="4">
        <coefficients id="uu" type="Array">0.4 0.2 0.1 0.02</coefficients>
      </correlation>
      <correlation speciesA="u" speciesB="d" rcut="6" size="4">
        <coefficients id="ud" type="Array">0.7 0.3 0.15 0.02</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="J1" type="One-Body" function="Bspline" source="ion0">
      <correlation elementType="X" rcut="5" size="4">
        <coefficients id="eX" type="Array">-0.5 -0.4 -0.25 -0.03</coefficients>
      </correlation>
      <correlation elementType="H" rcut="3" size="4" cusp="1">
        <coefficients id="eH" type="Array">-0.2 -0.1 -0.05 -0.01</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="Pade" type="Two-Body" function="pade">
      <correlation speciesA="u" speciesB="d">
        <var id="a" name="A">-0.05</var>
        <var id="b" name="B">0.8</var>
      </correlation>
    </jastrow>
    <jastrow name="J3" type="eeI" function="polynomial" source="ion0">
      <correlation ispecies="X" especies1="u" especies2="u" isize="2" esize="2" rcut="8">
        <coefficients id="uuX" type="Array">-1e-5 1e-5 2e-5 -1e-5 1e-5 -2e-5 1e-5 1e-5</coefficients>
      </correlation>
      <correlation ispecies="X" especies1="u" especies2="d" isize="2" esize="2" rcut="8">
        <coefficients id="udX" type="Array">1e-5 -2e-5 1e-5 2e-5 -1e-5 1e-5 -1e-5 2e-5</coefficients>
      </correlation>
    </jastrow>
  </wavefunction>
  <hamiltonian name="h0" type="generic" target="e">
    <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>
    <constant name="IonIon" type="coulomb" source="ion0" target="ion0"/>
    <pairpot name="PseudoPot" type="pseudo" source="ion0" wavefunction="psi0" format="xml">
      <pseudo elementType="X" href="../../../apps/examples/qmc/X.xml" nrule="8"/>
    </pairpot>
  </hamiltonian>
  <qmc method="vmc" move="pbyp">
    <parameter name="total_walkers">11</parameter>
    <parameter name="warmupsteps">3</parameter>
    <parameter name="blocks">2</parameter>
    <parameter name="steps">2</parameter>
  </qmc>
  <qmc method="linear" move="pbyp">
    <parameter name="minwalkers">0.9</parameter>
    <parameter name="shift_i">100</parameter>
  </qmc>
  <qmc method="dmc" move="pbyp">
    <parameter name="warmupsteps">2</parameter>
    <parameter name="steps">4</parameter>
    <parameter name="nonlocalmoves">v3</parameter>
  </qmc>
</simulation>
