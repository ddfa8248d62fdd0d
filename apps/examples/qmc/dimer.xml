<?xml version="1.0"?>
<!-- Two atoms of a made-up element with a non-local pseudopotential. It shows Gaussian orbitals, a
     three-body Jastrow factor and T-moves. Run it in this folder, or in a copy. -->
<simulation>
  <project id="dimer" series="0"/>
  <random seed="1"/>

  <particleset name="ion0" size="2">
    <group name="X">
      <parameter name="charge">2</parameter>
      <parameter name="atomicnumber">4</parameter>
    </group>
    <attrib name="position" datatype="posArray">0 0 -1.8  0 0 1.8</attrib>
  </particleset>
  <particleset name="e" random="yes" randomsrc="ion0">
    <group name="u" size="2"><parameter name="charge">-1</parameter></group>
    <group name="d" size="2"><parameter name="charge">-1</parameter></group>
  </particleset>

  <wavefunction name="psi0" target="e">
    <sposet_collection type="MolecularOrbital" source="ion0" transform="no" key="GTO">
      <basisset name="LCAOBSet">
        <atomicBasisSet type="Gaussian" elementType="X" angular="spherical" normalized="no">
          <basisGroup rid="s" l="0" type="Gaussian">
            <radfunc exponent="0.9" contraction="-0.1"/>
            <radfunc exponent="0.3" contraction="0.7"/>
            <radfunc exponent="0.08" contraction="0.4"/>
          </basisGroup>
          <basisGroup rid="p" l="1" type="Gaussian"><radfunc exponent="0.4"/></basisGroup>
        </atomicBasisSet>
      </basisset>
      <sposet name="bonds" size="2">
        <coefficient id="c" size="2">
          1 0 0  0.1   1 0 0 -0.1
          1 0 0 -0.3  -1 0 0 -0.3
        </coefficient>
      </sposet>
    </sposet_collection>
    <determinantset>
      <slaterdeterminant>
        <determinant sposet="bonds"/>
        <determinant sposet="bonds"/>
      </slaterdeterminant>
    </determinantset>
    <jastrow name="J2" type="Two-Body" function="Bspline">
      <correlation speciesA="u" speciesB="u" rcut="7" size="5">
        <coefficients id="uu" type="Array">0.4 0.2 0.1 0.05 0.02</coefficients>
      </correlation>
      <correlation speciesA="u" speciesB="d" rcut="7" size="5">
        <coefficients id="ud" type="Array">0.7 0.3 0.15 0.06 0.02</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="J1" type="One-Body" function="Bspline" source="ion0">
      <correlation elementType="X" rcut="7" size="5">
        <coefficients id="eX" type="Array">-0.5 -0.4 -0.25 -0.1 -0.03</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="J3" type="eeI" function="polynomial" source="ion0">
      <correlation ispecies="X" especies1="u" especies2="u" isize="2" esize="2" rcut="7">
        <coefficients id="uuX" type="Array" optimize="yes">
          -1e-5 1e-5 2e-5 -1e-5 1e-5 -2e-5 1e-5 1e-5
        </coefficients>
      </correlation>
      <correlation ispecies="X" especies1="u" especies2="d" isize="2" esize="2" rcut="7">
        <coefficients id="udX" type="Array" optimize="yes">
          1e-5 -2e-5 1e-5 2e-5 -1e-5 1e-5 -1e-5 2e-5
        </coefficients>
      </correlation>
    </jastrow>
  </wavefunction>

  <hamiltonian name="h0" type="generic" target="e">
    <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>
    <constant name="IonIon" type="coulomb" source="ion0" target="ion0"/>
    <pairpot name="PseudoPot" type="pseudo" source="ion0" wavefunction="psi0" format="xml">
      <pseudo elementType="X" href="X.xml"/>
    </pairpot>
  </hamiltonian>

  <loop max="4">
    <qmc method="linear" move="pbyp">
      <parameter name="total_walkers">64</parameter>
      <parameter name="warmupsteps">50</parameter>
      <parameter name="blocks">100</parameter>
      <parameter name="steps">5</parameter>
      <parameter name="timestep">1</parameter>
    </qmc>
  </loop>
  <qmc method="dmc" move="pbyp">
    <parameter name="total_walkers">256</parameter>
    <parameter name="warmupsteps">200</parameter>
    <parameter name="blocks">100</parameter>
    <parameter name="steps">30</parameter>
    <parameter name="timestep">0.05</parameter>
    <parameter name="nonlocalmoves">v1</parameter>
  </qmc>
</simulation>
