<?xml version="1.0"?>
<!-- 38 electrons of the uniform gas at rs = 2, in a periodic cube. -->
<simulation>
  <project id="gas" series="0"/>
  <random seed="1"/>

  <qmcsystem>
    <simulationcell>
      <parameter name="rs" condition="38">2</parameter>
      <parameter name="bconds">p p p</parameter>
      <parameter name="LR_dim_cutoff">15</parameter>
    </simulationcell>
  </qmcsystem>
  <particleset name="e" random="yes">
    <group name="u" size="19"><parameter name="charge">-1</parameter></group>
    <group name="d" size="19"><parameter name="charge">-1</parameter></group>
  </particleset>

  <wavefunction name="psi0" target="e">
    <sposet_collection type="free">
      <sposet name="waves" size="19"/>
    </sposet_collection>
    <determinantset>
      <slaterdeterminant>
        <determinant sposet="waves"/>
        <determinant sposet="waves"/>
      </slaterdeterminant>
    </determinantset>
    <jastrow name="J2" type="Two-Body" function="Bspline">
      <correlation speciesA="u" speciesB="u" size="6">
        <coefficients id="uu" type="Array">0.4 0.25 0.15 0.08 0.04 0.01</coefficients>
      </correlation>
      <correlation speciesA="u" speciesB="d" size="6">
        <coefficients id="ud" type="Array">0.6 0.35 0.2 0.1 0.05 0.02</coefficients>
      </correlation>
    </jastrow>
  </wavefunction>

  <hamiltonian name="h0" type="generic" target="e">
    <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>
  </hamiltonian>

  <loop max="3">
    <qmc method="linear" move="pbyp">
      <parameter name="total_walkers">64</parameter>
      <parameter name="warmupsteps">20</parameter>
      <parameter name="blocks">100</parameter>
      <parameter name="steps">2</parameter>
      <parameter name="timestep">1</parameter>
    </qmc>
  </loop>
  <qmc method="vmc" move="pbyp">
    <parameter name="total_walkers">128</parameter>
    <parameter name="warmupsteps">20</parameter>
    <parameter name="blocks">100</parameter>
    <parameter name="steps">2</parameter>
    <parameter name="timestep">1</parameter>
  </qmc>
  <qmc method="dmc" move="pbyp">
    <parameter name="total_walkers">128</parameter>
    <parameter name="warmupsteps">100</parameter>
    <parameter name="blocks">100</parameter>
    <parameter name="steps">15</parameter>
    <parameter name="timestep">0.05</parameter>
  </qmc>
</simulation>
