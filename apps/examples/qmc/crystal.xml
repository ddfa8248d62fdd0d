<?xml version="1.0"?>
<!-- Three cells of a cubic crystal of helium, with spline orbitals. Run it in this folder, or in a
     copy. crystal.h5 has the lowest band of one electron among nuclei of charge 1.7, in 123 plane
     waves, and of an ESHDF file only what partita reads. -->
<simulation>
  <project id="crystal" series="0"/>
  <random seed="1"/>

  <simulationcell>
    <parameter name="lattice" units="bohr">12 0 0  0 4 0  0 0 4</parameter>
    <parameter name="bconds">p p p</parameter>
  </simulationcell>
  <particleset name="ion0" size="3">
    <group name="He"><parameter name="charge">2</parameter></group>
    <attrib name="position" datatype="posArray">0 0 0  4 0 0  8 0 0</attrib>
  </particleset>
  <particleset name="e" random="yes" randomsrc="ion0">
    <group name="u" size="3"><parameter name="charge">-1</parameter></group>
    <group name="d" size="3"><parameter name="charge">-1</parameter></group>
  </particleset>

  <wavefunction name="psi0" target="e">
    <sposet_collection type="bspline" href="crystal.h5" source="ion0" meshfactor="2"
                       tilematrix="3 0 0 0 1 0 0 0 1" twist="0 0 0">
      <sposet name="band" size="3" spindataset="0"/>
    </sposet_collection>
    <determinantset>
      <slaterdeterminant>
        <determinant sposet="band"/>
        <determinant sposet="band"/>
      </slaterdeterminant>
    </determinantset>
    <jastrow name="J2" type="Two-Body" function="Bspline">
      <correlation speciesA="u" speciesB="u" size="4">
        <coefficients id="uu" type="Array">0.1 0.05 0.02 0.01</coefficients>
      </correlation>
      <correlation speciesA="u" speciesB="d" size="4">
        <coefficients id="ud" type="Array">0.2 0.1 0.05 0.02</coefficients>
      </correlation>
    </jastrow>
    <jastrow name="J1" type="One-Body" function="Bspline" source="ion0">
      <correlation elementType="He" size="8" cusp="2">
        <coefficients id="eHe" type="Array">-0.3 -0.05 0 0 0 0 0 0</coefficients>
      </correlation>
    </jastrow>
  </wavefunction>

  <hamiltonian name="h0" type="generic" target="e">
    <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>
    <pairpot name="ElecIon" type="coulomb" source="ion0" target="e"/>
    <constant name="IonIon" type="coulomb" source="ion0" target="ion0"/>
  </hamiltonian>

  <loop max="4">
    <qmc method="linear" move="pbyp">
      <parameter name="total_walkers">64</parameter>
      <parameter name="warmupsteps">50</parameter>
      <parameter name="blocks">100</parameter>
      <parameter name="steps">5</parameter>
      <parameter name="timestep">0.3</parameter>
    </qmc>
  </loop>
  <qmc method="dmc" move="pbyp">
    <parameter name="total_walkers">256</parameter>
    <parameter name="warmupsteps">200</parameter>
    <parameter name="blocks">100</parameter>
    <parameter name="steps">40</parameter>
    <parameter name="timestep">0.02</parameter>
  </qmc>
</simulation>
