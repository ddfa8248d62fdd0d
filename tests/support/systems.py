"""Writes small QMCPACK inputs."""

import itertools
import random

import h5py
import numpy as np

from support.qmc import EXAMPLES, section, with_sections

AT_REST = section(total_walkers=1, timestep=0, usedrift="no")


def words(numbers):
    return " ".join(f"{number:.17g}" for number in np.ravel(numbers))


def scattered(count, size, seed=1):
    stream = random.Random(seed)
    return np.array([[size * (stream.random() - 0.5) for _ in "xyz"] for _ in range(count)])


def group(name, charge, size, positions=None):
    place = (
        ""
        if positions is None
        else f'<attrib name="position" datatype="posArray">{words(positions)}</attrib>'
    )
    charged = f'<parameter name="charge">{charge}</parameter>'
    return f'<group name="{name}" size="{size}">{charged}{place}</group>'


def simulation(
    collection, up, down, *, lattice=None, bconds="p p p", ions=(), electrons=None, sections=AT_REST
):
    """`collection` defines the orbitals 'set'. The ions have the charge 2."""
    cell = ion_set = ion_terms = ""
    if lattice is not None:
        cell = f"""<simulationcell><parameter name="lattice">{words(lattice)}</parameter>
            <parameter name="bconds">{bconds}</parameter></simulationcell>"""
    if len(ions):
        ion_set = f'<particleset name="ion0">{group("He", 2, len(ions), ions)}</particleset>'
        ion_terms = """<pairpot name="ElecIon" type="coulomb" source="ion0" target="e"/>
            <pairpot name="IonIon" type="coulomb" source="ion0" target="ion0"/>"""
    places = (None, None) if electrons is None else (electrons[:up], electrons[up:])
    groups = group("u", -1, up, places[0]) + (group("d", -1, down, places[1]) if down else "")
    determinants = '<determinant sposet="set"/>' * (2 if down else 1)
    return f"""<simulation><project id="test" series="0"/>
        <qmcsystem>{cell}{ion_set}
        <particleset name="e">{groups}</particleset>
        <wavefunction name="psi0" target="e">{collection}
        <determinantset><slaterdeterminant>{determinants}</slaterdeterminant></determinantset>
        </wavefunction>
        <hamiltonian name="h0" target="e">
        <pairpot name="ElecElec" type="coulomb" source="e" target="e"/>{ion_terms}
        </hamiltonian></qmcsystem>
        {sections}</simulation>"""


def waves(size):
    return f'<sposet_collection type="free"><sposet name="set" size="{size}"/></sposet_collection>'


def shells_up_to_g(kind, attributes):
    """One electron in a mix of all functions on two ions."""
    groups = "".join(
        f"""<basisGroup rid="r{l}" n="{l}" l="{l}" type="{kind}">
        <radfunc exponent="0.4" contraction="0.8" node="{l + 1}"/>
        <radfunc exponent="0.9" contraction="0.3" node="{l + 2}"/></basisGroup>"""
        for l in range(5)  # noqa: E741
    )
    size = 2 * (35 if "cartesian" in attributes else 25)
    key = "GTO" if kind == "Gaussian" else "STO"
    row = words(np.sin(np.arange(size) ** 2 + 1))
    collection = f"""
        <sposet_collection type="MolecularOrbital" source="ion0" transform="no" key="{key}">
        <basisset name="LCAOBSet">
        <atomicBasisSet type="{kind}" elementType="He" {attributes}>{groups}</atomicBasisSet>
        </basisset>
        <sposet name="set" size="1"><coefficient id="c" size="1">{row}</coefficient></sposet>
        </sposet_collection>"""
    return simulation(collection, 1, 0, ions=scattered(2, 2), electrons=scattered(1, 2, seed=2))


PRIMITIVE = np.array([[4.0, 0.5, 0], [-1, 5, 0.3], [0.2, 1, 4.5]])
TILES = np.array([[3, 0, 0], [1, 2, 0], [0, 0, 1]])


def write_empty_lattice(path):
    """An ESHDF file of free electrons on a 6 x 12 x 1 mesh of k-points, each state with a phase."""
    duals = 2 * np.pi * np.linalg.inv(PRIMITIVE).T
    indices = np.array(list(itertools.product(range(-2, 3), repeat=3)))
    points = [np.array([x / 6, y / 12, 0]) for x in range(-2, 4) for y in range(-5, 7)]
    with h5py.File(path, "w") as file:
        file["supercell/primitive_vectors"] = PRIMITIVE
        file["electrons/number_of_spins"] = [1]
        file["electrons/number_of_kpoints"] = [len(points)]
        file["electrons/kpoint_0/gvectors"] = indices
        for number, k in enumerate(points):
            energies = np.sum(((indices + k) @ duals) ** 2, axis=1) / 2
            lowest = np.argsort(energies, kind="stable")[:4]
            own = file.require_group(f"electrons/kpoint_{number}")
            own["reduced_k"], own["spin_0/eigenvalues"] = k, energies[lowest]
            for band, wave in enumerate(lowest):
                state = (np.arange(len(indices)) == wave).astype(complex)
                # Where -k is k, a state is a cosine or a sine.
                opposite = np.all(np.abs(indices + indices[wave] + 2 * k) < 1e-9, axis=1)
                if not opposite[wave]:
                    state += opposite * (1 if np.argmax(opposite) > wave else -1)
                state *= np.exp(1j * (number + band))
                own[f"spin_0/state_{band}/psi_g"] = np.column_stack([state.real, state.imag])


def empty_lattice(up, down, attributes, **options):
    collection = f"""<sposet_collection type="bspline" href="empty.h5" tilematrix="{words(TILES)}"
        {attributes}><sposet name="set" size="{up}" spindataset="0"/></sposet_collection>"""
    return simulation(collection, up, down, lattice=TILES @ PRIMITIVE, **options)


def all_terms(*sections):
    text = (EXAMPLES.parents[2] / "tests/data/qmc/all_terms.xml").read_text()
    text = text.replace("../../../apps/examples/qmc", str(EXAMPLES)).replace('series="4"', "")
    return with_sections(text, *sections)


def example(name, *sections):
    text = (EXAMPLES / f"{name}.xml").read_text().replace('"X.xml"', f'"{EXAMPLES}/X.xml"')
    return with_sections(text, *sections) if sections else text
