//! Faults that take thousands of seconds to grow.

use lodestone_scenario::ScenarioSource;
use lodestone_sim::Lockstep;

#[test]
fn a_robot_on_its_filter_holds_its_place_for_an_hour() {
    let robot = "bodies.honey={model: astrobee, navigation: filter}";
    let source = ScenarioSource {
        settings: vec![robot.into()],
        ..Default::default()
    };
    let mut simulation = Lockstep::new(&source.load().unwrap()).unwrap();
    for _ in 0..225_000 {
        simulation.answer().unwrap();
        simulation.advance().unwrap();
        assert!(
            simulation.tick().states[0].position().norm() < 0.04,
            "in tick {}",
            simulation.tick().index
        );
    }
}
