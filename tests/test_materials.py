import numpy as np
import pytest

from sofcview import CGO, InputError, Microscope, Phase, Specimen
from sofcview.sem.backscatter import flat_yields
from sofcview.sem.materials import parse_material


def flat_yield(material, kv):
    return flat_yields(Specimen.named(nickel=material), Microscope(kv))[Phase.NICKEL]


@pytest.mark.parametrize(
    ("material", "z"),
    [("C:2.0", 6), ("Si:2.33", 14), ("Ag:10.5", 47), ("Au:19.3", 79)],
)
def test_contrast_between_elements_follows_reuters_fit_to_measurements(material, z):
    # Contrast only: Nebula's absolute yields, and so ours, lie above the measured ones.
    measured, copper = np.polyval([8.3e-7, -1.86e-4, 0.016, -0.0254], [z, 29])
    ours = flat_yield(material, 20) / flat_yield("Cu:8.96", 20)
    assert ours == pytest.approx(measured / copper, rel=0.08)


@pytest.mark.parametrize("kv", [1, 30])
def test_the_ends_of_the_voltage_range_keep_the_materials_in_order(kv):
    assert 0.02 < flat_yield("resin", kv) < flat_yield("NiO", kv) < flat_yield("Ni", kv) < 0.5


def test_slow_electrons_still_slow_down_in_gold():
    assert 0.35 < flat_yield("Au:19.3", 1) < 0.6


@pytest.mark.parametrize("text", ["cgo", "Ce4GdO10:7.2", " Ce0,8 Gd0,2 O2 : 7,2"])
def test_one_material_however_it_is_typed(text):
    assert parse_material(text).electrons_per_nm3 == pytest.approx(CGO.electrons_per_nm3)


@pytest.mark.parametrize(
    "text", ["", "steel", "Xx2O:5", "Al2O3", "Al2O3:3950", "Al2O3:nan", ":5", "Al(:4"]
)
def test_unclear_materials_are_refused(text):
    with pytest.raises(InputError):
        parse_material(text)
