"""report.html, in a real browser."""

import json
import subprocess

import bags
import pytest
from browser import middle_of
from graph import HOSTILE, ROOT

PER_VEHICLE = ["Position", "Attitude", "rates", "Tracking error", "Fan use", "Coil current", "Coil force", "Contact"]


def charts(page):
    """The lines of each chart, by its section and its title."""
    found = page.tab.evaluate("""[...document.querySelectorAll("figure")].map((figure) => [
        figure.closest("section").querySelector("h2").textContent, figure.querySelector("figcaption").textContent,
        JSON.parse(figure.querySelector("script").textContent)])""")
    return {(section, title): {line["label"]: line for line in lines} for section, title, lines in found}


def value_at(line, time_s):
    after = next(index for index, sample_s in enumerate(line["times"]) if sample_s > time_s)
    t0, t1 = line["times"][after - 1 : after + 1]
    v0, v1 = line["values"][after - 1 : after + 1]
    return v0 + (v1 - v0) * (time_s - t0) / (t1 - t0)


@pytest.mark.parametrize("command", [["run"], ["up", "--speed=max"]], ids=["run", "up"])
def test_every_run_leaves_a_report_that_draws_what_its_bag_says(graph, open_page, command):
    assert "live/report.html" in graph.run("lodestone", *command, "rendezvous", "--out=live")
    page = open_page("live/report.html")
    drawn = charts(page)
    for vehicle in ("honey", "bumble"):
        titles = " | ".join(title for section, title in drawn if section == vehicle)
        assert [wanted for wanted in PER_VEHICLE if wanted not in titles] == []
    assert {"Separation", "Drift in energy", "Drift in momentum"} <= {title for _, title in drawn}
    assert page.tab.locator("figure canvas").count() == len(drawn)
    assert page.tab.locator(".status").inner_text() == "done" and page.tab.locator("tr.met").count() == 3

    states = dict(bags.decoded(graph.folder / "live")["/gazebo/model_states"])
    line = drawn["honey", "Position"]["x"]
    assert len(line["times"]) > 1000
    for time_s, value in zip(line["times"], line["values"], strict=True):
        assert value == pytest.approx(states[round(time_s * 1e9)].pose[0].position.x, abs=1e-7)
    page.tab.locator("figure").first.scroll_into_view_if_needed()
    assert middle_of(page.picture(), lambda red, green, blue: red > 190 and green < 100 and blue < 120)


def test_runs_are_laid_over_one_another_and_their_words_stay_text(graph, open_page):
    graph.run("lodestone", "run", "in_home_coils", "--out=exact", f"--set=description={json.dumps(HOSTILE)}")
    graph.run("lodestone", "rerun", "exact", "--set=emff.model=dipole", "--out=<b>dipole")
    graph.run("lodestone", "report", "exact", "<b>dipole", "-o", "both.html")
    page = open_page("both.html")
    lines = charts(page)["All bodies", "Separation"]
    assert list(lines) == ["exact: honey to bumble", "<b>dipole: honey to bumble"]
    assert value_at(lines["<b>dipole: honey to bumble"], 7.544) == pytest.approx(0.35, abs=0.002)
    assert page.tab.locator(".description").all_inner_texts() == [HOSTILE] * 2
    assert page.tab.locator("img, b").count() == 0 and page.tab.locator("tr.unmet").count() == 1


def test_the_demo_ends_at_the_five_figures_and_they_meet_their_analytic_curves(graph, open_page):
    report = graph.run("python3", ROOT / "scripts/demo.py").split()[-1]
    figures = {title.split(":")[0]: lines for (_, title), lines in charts(open_page(report)).items()}
    assert list(figures) == [f"Figure {number}" for number in range(9, 14)]
    # On fans the bound is the controller's; the others are free flight.
    for figure, label, until_s, within in [
        ("Figure 9", "stock", 19, 1e-3),
        ("Figure 9", "with RINGS", 19, 1e-3),
        ("Figure 10", "stock", 11, 1e-2),
        ("Figure 11", "simulated", 10.5, 1e-4),
        ("Figure 12", "simulated", 13.5, 1e-4),
        ("Figure 13", "simulated", 14.5, 1e-4),
    ]:
        for time_s in [until_s * step / 20 for step in range(21)]:
            ours, analytic = (value_at(figures[figure][curve], time_s) for curve in (label, "analytic"))
            assert ours == pytest.approx(analytic, abs=within), (figure, label, time_s)


def run_in_200_mb(graph, *words):
    limited = ["prlimit", "--data=200000000", "lodestone", *words]
    subprocess.run(limited, cwd=graph.folder, stdout=subprocess.DEVNULL, check=True)


@pytest.mark.timeout(600)
def test_hours_of_flight_are_streamed_and_keep_their_peaks(graph, open_page):
    # One tick's push, an hour in, beside two robots that hold out against their coils.
    graph.scenario("""
        duration_s: 8000
        bodies:
          honey: {model: astrobee_rings, coil_current_a: [5]}
          bumble: {model: astrobee_rings, position_m: [1.5, 0.3, 0], coil_current_a: [5]}
          puck: {shape: {sphere: 0.1}, mass_kg: 1, position_m: [0, 9, 0], body_rate_rad_s: [1, 2, 3]}
        script:
          - {at_s: 3600, push: {body: puck, force_n: [100, 0, 0], for_s: 0.016}}
          - {at_s: 3600.016, push: {body: puck, force_n: [-100, 0, 0], for_s: 0.016}}
    """)
    bag = graph.folder / "long/bag/bag_0.mcap"
    try:
        run_in_200_mb(graph, "run", "scenario.yaml", "--out=long", "--no-report", "--set=record.compress=false")
        assert bag.stat().st_size > 2e9
        run_in_200_mb(graph, "report", "long")
        run_in_200_mb(graph, "export", "long")
        run_in_200_mb(graph, "export", "long", "--topic=/honey/odom", "--format=parquet")
    finally:
        bag.unlink(missing_ok=True)
    assert (graph.folder / "long/report.html").stat().st_size < 15e6
    line = charts(open_page("long/report.html"))["puck", "Velocity, world axes"]["x"]
    assert max(zip(line["values"], line["times"], strict=True)) == pytest.approx((1.6, 3600.016))
