import json
from types import SimpleNamespace

import pytest

from pilots.rules import lag_series
from tests.pilots import build


def report(lags):
    readings = [SimpleNamespace(pk=1000 + n) for n in range(len(lags))]
    series = lag_series.summarise(readings, lags)
    return {"lag_series": series, "thresholds": {"sync_tolerance_ms": 10}, "camera_lag": {}}


def test_each_episode_is_drawn_at_its_measured_lag(cast, web):
    pilot = build.inspected(cast, build.planned(cast, build.offer(cast)), camera_lag_ms=100)
    (chart,) = lag_series.charts(pilot.report).charts
    episodes = list(pilot.episodes.all())
    assert [dot.point["episode"] for dot in chart.dots] == [each.pk for each in episodes]
    for dot, episode in zip(chart.dots, episodes, strict=True):
        assert dot.point["ms"] == pytest.approx(100, abs=20)
        assert f"by {dot.point['ms']} ±" in episode.reading.findings["camera_sync"]["reason"]
    page = web(cast.lead).get(pilot.get_absolute_url()).text
    assert "Over the limit" in page
    assert f'href="{episodes[2].get_absolute_url()}"' in page


def test_many_episodes_make_a_small_series_that_keeps_the_worst():
    lags = [{"wrist": 4.0} for _ in range(60_000)]
    lags[31_234] = {"wrist": -180.0}
    series = report(lags)["lag_series"]
    assert len(series["cameras"]["wrist"]) == lag_series.MOST_POINTS
    assert len(json.dumps(series)) < 6000
    worst = {"first": 31_001, "last": 32_000, "ms": 4, "low": -180, "high": 4, "episode": 32_234}
    assert series["cameras"]["wrist"][31] == worst


def test_cameras_share_a_scale_that_holds_the_limit_and_untimed_episodes_are_gaps():
    drawn = lag_series.charts(report([{"head": 10.0, "wrist": 66.0}, {}, {"head": 0.0}, {}]))
    head, wrist = drawn.charts
    assert [dot.x for dot in head.dots] == ["12.50%", "62.50%"]
    assert head.dots[0].y == drawn.limit_top
    assert [ms for ms, _ in drawn.ticks] == [-20, 0, 20, 40, 60, 80]
    assert wrist.dots[0].y == "27.6"


@pytest.mark.parametrize("stored", [{}, {"camera_lag": {"wrist": None}}, report([{}, {}])])
def test_nothing_is_drawn_without_a_measurement(stored):
    assert lag_series.charts(stored) is None
