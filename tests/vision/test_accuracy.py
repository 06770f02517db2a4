"""Floors on public footage, with default settings."""

import pytest

from bench.support import accuracy

pytestmark = pytest.mark.usefixtures("shared_data")


def test_people_in_the_street_are_tracked():
    scores = accuracy.score("mot", accuracy.STREET_TRUTH.read_text(), accuracy.street_tracks())
    assert scores["mota"] >= accuracy.LEAST_MOTA
    assert scores["idf1"] >= accuracy.LEAST_IDF1


def test_people_in_the_street_are_counted():
    assert dict(accuracy.street_crossings()) == pytest.approx(accuracy.TRUE_CROSSINGS, abs=accuracy.CROSSINGS_MARGIN)


def test_each_car_is_one_track_despite_exposure_swings():
    assert accuracy.count_cars() == accuracy.TRUE_CARS


@pytest.mark.parametrize(("model", "reference"), accuracy.REFERENCE_AP50.items())
def test_each_model_family_is_decoded_as_well_as_by_the_reference(model, reference):
    assert accuracy.detector_ap50(model) >= reference - accuracy.AP50_MARGIN
