//! Two RINGS vehicles dock on their coils.

use crate::common::fly_scenario;
use crate::{latch_events, shipped, summary_of};
use lodestone_physics::BodyId;
use lodestone_physics::step::EventKind::{Capture, Release};

#[test]
fn they_close_on_coils_alone_touch_below_a_centimetre_a_second_fly_as_one_and_part() {
    let flight = fly_scenario(shipped("rings_dock", &[]));
    let (summary, captured_s) = (&flight.summary, flight.summary.latches[0].time_s);
    println!("{summary}");
    assert!(summary.failures.is_empty() && latch_events(summary) == [Capture, Release]);
    assert!(summary.contacts[0].touch_speed_m_s.unwrap() < 0.01);

    let mut coils_n_s = 0.0;
    for (tick, answers) in flight
        .ticks
        .iter()
        .take_while(|tick| 0.016 * (tick.0.index as f64) < captured_s - 0.1)
    {
        let emff = &answers.emff;
        // Whatever momentum bumble has along the line, the coils gave it.
        assert!(
            (24.578 * tick.states[1].velocity_world.x - coils_n_s).abs() < 2e-3,
            "at tick {}",
            tick.index
        );
        coils_n_s += 0.016
            * emff
                .loads
                .iter()
                .filter(|own| own.body == BodyId(1))
                .map(|own| own.wrench.force.x)
                .sum::<f64>();
    }
    let as_one = flight
        .ticks
        .iter()
        .filter(|tick| !tick.0.contacts.holds.is_empty());
    let mut relative = as_one.map(|tick| tick.0.states[0].pose.inverse() * tick.0.states[1].pose);
    let first = relative.next().unwrap();
    assert!(relative.all(|own| (own.translation.vector - first.translation.vector).norm() < 2e-4));
}

#[test]
fn a_pair_that_is_turned_and_aside_lines_up_first_and_one_with_no_latch_is_refused() {
    let docking = [
        "script=[{formation: {dock: true}}]",
        "expect=[]",
        "duration_s=300",
    ];
    let askew = [
        "bodies.bumble.position_m=[0.9, 0.5, 5.2]",
        "bodies.bumble.orientation=[0.2, 0.1, 0.5, 1]",
    ];
    let summary = summary_of(&shipped("rings_dock", &[&docking[..], &askew].concat()));
    assert!(
        summary.failures.is_empty() && latch_events(&summary) == [Capture],
        "{summary}"
    );
    let plain = [
        docking[0],
        docking[1],
        "duration_s=1",
        "bodies.honey.model=astrobee_rings",
    ];
    assert!(summary_of(&shipped("rings_dock", &plain)).failures[0].contains("has a latch"));
}
