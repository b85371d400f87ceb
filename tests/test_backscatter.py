"""The built-in engine against Nebula's results, and against what physics demands."""

import numpy as np
import pytest
from support import ANODE, NEBULA_REFERENCE

from sofcview import (
    CGO,
    NICKEL,
    RESIN,
    InputError,
    Microscope,
    Phase,
    Specimen,
    Volume,
    generate,
    simulate,
)
from sofcview.core import threads
from sofcview.sem import cross_sections
from sofcview.sem.backscatter import flat_yields


def cases(pattern):
    return sorted(path.stem for path in NEBULA_REFERENCE.glob(f"{pattern}.npz"))


def both_yields(name, electrons):
    """Ours and Nebula's, on the pixels that Nebula exposed."""
    reference = np.load(NEBULA_REFERENCE / f"{name}.npz")
    mask = reference["mask"]
    microscope = Microscope(float(reference["energy_ev"]) / 1000, electrons // int(mask.sum()))
    counts = simulate(Volume(reference["labels"], 50.0), microscope, exposed=mask).pixels
    return counts[mask] / microscope.electrons, reference["counts"][mask] / reference[
        "electrons_per_pixel"
    ]


@pytest.mark.parametrize("name", cases("flat_*") + cases("film_*"))
def test_flat_samples_and_films(name):
    ours, nebulas = both_yields(name, 1_000_000)
    assert ours == pytest.approx(nebulas, rel=0.03)


def test_each_pixel_across_an_edge():
    ours, nebulas = both_yields("edge_ni_cgo", 6_000_000)
    assert ours == pytest.approx(nebulas, rel=0.03)


@pytest.mark.parametrize("name", cases("pit_*"))
def test_pits(name):
    ours, nebulas = both_yields(name, 400_000)
    assert ours.mean() == pytest.approx(nebulas.mean(), rel=0.08, abs=0.003)


def test_three_phase_image_is_within_nebulas_noise():
    ours, nebulas = both_yields("three_phase_64", 64 * 64 * 20_000)
    assert np.sqrt(np.mean((ours - nebulas) ** 2)) < 1.2 * 0.0165


@pytest.mark.parametrize("electrons", [50, 1000])
def test_shot_noise_is_nebulas(electrons):
    volume = Volume(np.load(NEBULA_REFERENCE / "three_phase_64.npz")["labels"], 50.0)
    first, second = (simulate(volume, Microscope(5, electrons), seed=s).pixels for s in (1, 2))
    assert np.mean((first - second) ** 2) / 2 / first.mean() == pytest.approx(0.79, rel=0.15)


@pytest.mark.parametrize(("material", "name"), [(NICKEL, "nickel"), (CGO, "cgo")])
def test_transport_lengths_match_elsepa(material, name):
    table = np.loadtxt(NEBULA_REFERENCE / f"transport_{name}.csv", delimiter=",", skiprows=1)
    energies_ev, expected_nm = table[table[:, 0] > 800][:, [0, 2]].T
    free_paths_nm, cosines = cross_sections.elastic_tables(material, 1 << 14)
    lengths_nm = free_paths_nm / (1 - cosines.mean(axis=1))
    assert np.interp(energies_ev, cross_sections.ENERGIES_EV, lengths_nm) == pytest.approx(
        expected_nm, rel=0.07
    )


def test_resin_is_dark_and_shows_what_lies_just_beneath():
    def yield_under(resin_voxels):
        labels = np.full((60, 8, 8), Phase.NICKEL)
        labels[:resin_voxels] = Phase.PORE
        image = simulate(Volume(labels, 50.0), specimen=Specimen(pore_filling=RESIN))
        return image.pixels.mean() / 1400

    # Carbon backscatters 6 to 9 % at 5 keV.
    assert 0.04 < yield_under(50) < 0.1
    assert yield_under(50) + 0.05 < yield_under(2) < yield_under(0)


def test_a_hole_right_through_is_black():
    assert not simulate(Volume(np.zeros((5, 4, 4), int), 50.0)).pixels.any()


def test_mirror_walls_equal_a_mirrored_volume():
    labels = generate(ANODE, (30, 12, 12)).labels
    mirrored = np.pad(labels, ((0, 0), (0, 12), (0, 12)), "symmetric")
    alone, inside = (simulate(Volume(v, 50.0), Microscope(5, 20_000)) for v in (labels, mirrored))
    assert np.abs(alone.pixels - inside.pixels[:12, :12]).max() / 20_000 < 0.025


def test_yield_does_not_depend_on_the_voxel_size():
    solid = np.ones((120, 6, 6), int)
    yields = [simulate(Volume(solid, nm), Microscope(5, 8000)).pixels.mean() for nm in (2, 20, 500)]
    assert yields == pytest.approx([yields[0]] * 3, rel=0.015)


def test_the_seed_alone_decides_the_image(monkeypatch):
    volume = generate(ANODE, 32)
    first = simulate(volume, seed=5).pixels
    monkeypatch.setattr(threads, "core_count", lambda: 5)
    assert np.array_equal(first, simulate(volume, seed=5).pixels)
    assert not np.array_equal(first, simulate(volume, seed=6).pixels)


def test_the_image_names_its_brighter_solid_only_when_there_is_one():
    volume = generate(ANODE, 8)
    assert simulate(volume).brighter is Phase.CERAMIC
    assert simulate(volume, Microscope(2)).brighter is None


@pytest.mark.parametrize("degrees", [(0, 45), (30, 70)])
def test_detector_angles_take_nebulas_share(degrees):
    reference = np.load(NEBULA_REFERENCE / "flat_ni_5kev.npz")
    below = np.cumsum([0, *reference["cos_hist"]]) / reference["electrons_per_pixel"]
    nearest, widest = np.interp(np.cos(np.radians(degrees)), reference["cos_edges"], below)
    ours = flat_yields(Specimen(), Microscope(detector_degrees=degrees))[Phase.NICKEL]
    assert ours == pytest.approx(nearest - widest, rel=0.06)


@pytest.mark.parametrize("threshold_ev", [200, 500, 2500, 4000])
def test_energy_threshold_takes_nebulas_share(threshold_ev):
    reference = np.load(NEBULA_REFERENCE / "flat_cgo_5kev.npz")
    above = reference["energy_hist"][threshold_ev // 100 :].sum() / reference["electrons_per_pixel"]
    ours = flat_yields(Specimen(), Microscope(threshold_ev=threshold_ev))[Phase.CERAMIC]
    assert ours == pytest.approx(above, rel=0.08)


def test_a_wide_spot_blurs_an_edge_by_its_width():
    labels = np.ones((4, 40, 24), int)
    labels[..., 12:] = Phase.PORE
    sharp, wide = (
        simulate(Volume(labels, 100.0), Microscope(2, 2000, spot)).pixels.mean(axis=0)
        for spot in (0, 471)
    )
    assert sharp[13] == 0
    # 1.5 pixels past the edge, with a standard deviation of 2 pixels.
    assert wide[13] / wide[0] == pytest.approx(0.227, abs=0.02)


@pytest.mark.parametrize(
    "settings", [{"kv": 0.5}, {"kv": np.nan}, {"electrons": 0}, {"threshold_ev": 6000}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        Microscope(**settings)
