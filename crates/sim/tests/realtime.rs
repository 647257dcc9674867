//! What the real-time clock promises, short of any figure for speed.

#[allow(dead_code)]
mod common;

use common::{load_named, summary_of};
use lodestone_model::Scenario;
use lodestone_sim::{Answers, Dynamics, Lockstep, Memory, Role};
use std::ops::ControlFlow;
use std::time::Instant;

fn load(name: &str, settings: &[&str]) -> Scenario {
    load_named(name, &[settings, &["clock=realtime"]].concat())
}

#[test]
fn no_step_allocates_from_the_first_on() {
    for name in [
        "car_lane_change",
        "arm_deploy",
        "four_bar_swing",
        "cantilever_bend",
        "rendezvous",
    ] {
        let scenario = load(name, &[]);
        let mut dynamics = Dynamics::new(&scenario).unwrap();
        let mut memories: Vec<Memory> = Role::roster(&scenario.world)
            .map(|role| role.first_memory(&scenario.world))
            .collect();
        for next in 1..=scenario.last_tick.unwrap().min(2500) {
            let answers: Answers = memories
                .iter_mut()
                .map(|memory| memory.answer(dynamics.world(), dynamics.tick()).unwrap())
                .collect();
            let allocations =
                allocation_counter::measure(|| dynamics.advance(&answers).unwrap()).count_total;
            let takes_a_command = scenario.script.iter().any(|line| line.tick == next);
            assert!(
                allocations == 0 || takes_a_command,
                "{name} allocated {allocations} times before tick {next}"
            );
        }
    }
}

#[test]
fn a_warm_tick_allocates_nothing_with_fans_filter_coils_joints_or_contact() {
    let on_filters = [
        "bodies.honey.navigation=filter",
        "bodies.bumble.navigation=filter",
    ];
    for (name, settings) in [
        ("rendezvous", &on_filters[..]),
        ("in_home_rings", &[]),
        ("four_bar_swing", &[]),
        ("facility_bounce", &["facility=null"]),
    ] {
        assert_eq!(
            allocations_once_warm(&load(name, settings), 200),
            0,
            "{name}"
        );
    }
}

#[test]
fn a_warm_tick_of_a_swarm_of_coils_allocates_nothing() {
    // Few enough for one thread, which is all that the counter sees.
    let fewer = Vec::from_iter((20..100).map(|number| format!("bodies.s{number}=null")));
    let settings = Vec::from_iter(fewer.iter().map(String::as_str).chain(["expect=[]"]));
    assert_eq!(allocations_once_warm(&load("swarm", &settings), 20), 0);
}

fn allocations_once_warm(scenario: &Scenario, ticks: u32) -> u64 {
    let mut simulation = Lockstep::new(scenario).unwrap();
    let mut fly = || {
        for _ in 0..ticks {
            simulation.answer().unwrap();
            simulation.advance().unwrap();
        }
    };
    fly();
    allocation_counter::measure(fly).count_total
}

#[test]
fn a_real_time_run_is_paced_reports_its_steps_and_has_the_same_states() {
    let scenario = load("car_step_steer", &["duration_s=0.3", "expect=[]"]);
    let started = Instant::now();
    let paced = summary_of(&scenario);
    assert!(started.elapsed().as_secs_f64() >= 0.3);
    let timing = paced.realtime.unwrap();
    assert!(
        0.0 < timing.step_median_s
            && timing.step_median_s <= timing.step_99_9_s
            && timing.step_99_9_s <= timing.step_worst_s
    );

    let mut free = scenario;
    free.world.clock = lodestone_model::Clock::Lockstep;
    let free = summary_of(&free);
    assert_eq!(
        (free.bodies[0].position_m, free.realtime),
        (paced.bodies[0].position_m, None)
    );
}

#[test]
fn a_tick_that_takes_too_long_is_counted() {
    let scenario = load("one_newton", &["duration_s=0.2", "expect=[]"]);
    let summary = lodestone::run(&scenario, None, |finished| {
        if finished.tick.index == 3 {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        ControlFlow::Continue(())
    });
    assert!(summary.realtime.unwrap().overruns >= 1);
}
