//! Grippers that hold by contact and friction alone. The shipped scenarios have their own
//! expectations too.

use crate::common::{fly_scenario, load_named, summary_of};

const LIFT: usize = 2;

#[test]
fn a_perched_robot_is_held_against_a_push_that_an_open_gripper_lets_it_leave_by() {
    let pushed = |gripper: &str| {
        let script = format!(
            "script=[{{arm: -open}}, {{at_s: 4, teleop: '-move -pos \"0.3775 0 0\" -mode precision -nocollision'}}, \
             {{at_s: 25, arm: {gripper}}}, {{at_s: 27, teleop: -idle -mode off}}, \
             {{at_s: 32, push: {{body: honey, force_n: [0.2, 0, 0]}}}}]"
        );
        summary_of(&load_named(
            "perch",
            &[&script, "expect=[]", "duration_s=60"],
        ))
        .bodies
        .swap_remove(0)
    };
    // The push passes below the fingers, so the robot swings on them before it comes to rest.
    let held = pushed("-close");
    let loose = pushed("-open");
    assert!(
        held.position_m.x < 0.45 && held.velocity_m_s.norm() < 1e-3 && loose.position_m.x > 5.0
    );
}

#[test]
fn a_cube_in_the_scaras_grip_creeps_as_the_smooth_law_says_and_stays_under_the_anchored_one() {
    let sinking_m_s = |law: &str| {
        let law = format!("materials.gripper.friction_law={law}");
        let mut scenario = load_named(
            "scara_cubes",
            &[&law, "expect=[]", "duration_s=8", "bodies.second=null"],
        );
        scenario
            .script
            .retain(|line| scenario.world.time_s(line.tick) < 5.0);
        let flight = fly_scenario(scenario);
        let cube = flight.scenario.world.find("first").unwrap();
        let [before, after] = [51, 1].map(|back| {
            let states = &flight.ticks[flight.ticks.len() - back].tick.states;
            states[0].linkage.joints[LIFT].position - states[cube].position().z
        });
        after - before
    };
    let [smooth, anchored] = ["smooth", "anchored"].map(|law| sinking_m_s(law) / 0.8);
    println!("it sinks at {smooth:e} and at {anchored:e} m/s");
    assert!((smooth / 5.324e-6 - 1.0).abs() < 0.05 && anchored.abs() < 1e-8);
}
