//! Two RINGS vehicles dock on their coils.

use crate::common::{FlownTick, fly_scenario, load_named, magnetic_force_x_n, summary_of};
use crate::latch_events;
use lodestone_physics::step::ContactEventKind::{Capture, Release};

#[test]
fn they_close_on_coils_alone_touch_below_a_centimetre_a_second_fly_as_one_and_part() {
    let flight = fly_scenario(load_named("rings_dock", &[]));
    let summary = &flight.summary;
    let captured_s = flight.summary.latches[0].time_s;
    println!("{summary}");
    assert!(summary.failures.is_empty() && latch_events(summary) == [Capture, Release]);
    assert!(summary.contacts[0].touch_speed_m_s.unwrap() < 0.01);

    let mut coils_n_s = 0.0;
    for FlownTick { tick, answers } in &flight.ticks {
        if 0.016 * tick.index as f64 >= captured_s - 0.1 {
            break;
        }
        // Whatever momentum bumble has along the line, the coils gave it.
        assert!(
            (24.578 * tick.states[1].velocity_world.x - coils_n_s).abs() < 2e-3,
            "at tick {}",
            tick.index
        );
        coils_n_s += 0.016 * magnetic_force_x_n(&answers.emff, 1);
    }
    let as_one = flight
        .ticks
        .iter()
        .filter(|now| !now.tick.last_step.closed_latches.is_empty());
    let mut relative =
        as_one.map(|now| now.tick.states[0].pose.inverse() * now.tick.states[1].pose);
    let first = relative.next().unwrap();
    assert!(
        relative.all(|pose| (pose.translation.vector - first.translation.vector).norm() < 2e-4)
    );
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
    let summary = summary_of(&load_named("rings_dock", &[&docking[..], &askew].concat()));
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
    assert!(summary_of(&load_named("rings_dock", &plain)).failures[0].contains("has a latch"));
}
