<?xml version="1.0"?>
<simulation>
  <project id="helium" series="0"/>
  <random seed="1"/>
  <particleset name="ion0" size="1">
    <group name="He"><parameter name="charge">2</parameter></group>
    <attrib name="position" datatype="posArray">0 0 0</attrib>
  </particleset>
  <particleset name="e" random="yes" randomsrc="ion0">
    <group name="u" size="1"><parameter name="charge">-1</parameter></group>
    <group name="d" size="1"><parameter name="charge">-1</parameter></group>
  </particleset>
  <wavefunction name="psi0" target="e">
    <sposet_collection type="MolecularOrbital" source="ion0" transform="no" key="STO">
      <basisset name="LCAOBSet">
        <atomicBasisSet type="STO" elementType="He" normalized="no">
          <basisGroup rid="1s" n="1" l="0" m="0" type="Slater"><radfunc exponent="2"/></basisGroup>
        </atomicBasisSet>
      </basisset>
      <sposet name="core" size="1"><coefficient id="c" size="1">1</coefficient></sposet>
    </sposet_collection>
    <determinantset>
      <slaterdeterminant>
        <determinant sposet="core"/>
        <determinant sposet="core"/>
      </slaterdeterminant>
    </determinantset>
    <jastrow name="J2" type="Two-Body" function="Bspline">
      <correlation speciesA="u" speciesB="d" rcut="5" size="6">
        <coefficients id="ud" type="Array">0 0 0 0 0 0</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="J1" type="One-Body" function="Bspline" source="ion0">
      <correlation elementType="He" rcut="5" size="6">
        <coefficients id="eHe" type="Array">0 0 0 0 0 0</coefficients>
      </correlation>
    </jastrow>
  </wavefunction>
  <hamiltonian name="h0" type="generic" target="e">
    <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>
    <pairpot name="ElecIon" type="coulomb" source="ion0" target="e"/>
  </hamiltonian>
<qmc method="vmc" move="pbyp" >
<parameter name="total_walkers">4</parameter>
<parameter name="warmupsteps">1</parameter>
<parameter name="blocks">2</parameter>
<parameter name="steps">1</parameter>
<parameter name="timestep">0.3</parameter>
</qmc>
<qmc method="dmc" move="pbyp" >
<parameter name="warmupsteps">1</parameter>
<parameter name="blocks">3</parameter>
<parameter name="steps">2</parameter>
<parameter name="timestep">0.05</parameter>
</qmc>
</simulation>
