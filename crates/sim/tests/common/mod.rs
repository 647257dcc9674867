//! Runs scenario text, and keeps every tick.

use lodestone_model::Scenario;
use lodestone_physics::{BodyState, Link, Vec3};
use lodestone_scenario::ScenarioSource;
use lodestone_sim::{Answers, Summary, Tick};
use std::ops::ControlFlow;

pub struct Flight {
    pub scenario: Scenario,
    pub ticks: Vec<(Tick, Answers)>,
    pub summary: Summary,
}

/// A URDF that stands before the scenario becomes `robot.urdf` beside it.
pub fn load(text: &str) -> Scenario {
    let (folder, (urdf, text)) = (
        tempfile::tempdir().unwrap(),
        text.split_inclusive("</robot>")
            .fold(("", ""), |last, part| (last.1, part)),
    );
    let file = folder.path().join("scenario.yaml");
    std::fs::write(&file, text).unwrap();
    std::fs::write(folder.path().join("robot.urdf"), urdf).unwrap();
    ScenarioSource {
        scenario: Some(file.display().to_string()),
        ..Default::default()
    }
    .load()
    .unwrap()
}

pub fn fly(text: &str) -> Flight {
    fly_scenario(load(text))
}

pub fn fly_scenario(scenario: Scenario) -> Flight {
    let mut ticks = Vec::new();
    let summary = lodestone::run(&scenario, None, |finished| {
        ticks.push((finished.tick.clone(), finished.answers.clone()));
        ControlFlow::Continue(())
    });
    Flight {
        scenario,
        ticks,
        summary,
    }
}

impl Flight {
    pub fn last(&self, body: usize) -> &BodyState {
        &self.ticks.last().unwrap().0.states[body]
    }

    /// Momentum, and angular momentum about the origin, at each tick. Impellers are left out.
    pub fn momenta(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.ticks.iter().map(|(tick, _)| {
            let mut totals = [Vec3::zeros(); 2];
            for (body, state) in self.scenario.world.bodies.iter().zip(&tick.states) {
                for (Link { mass, .. }, link) in body
                    .mechanism
                    .links
                    .iter()
                    .zip(body.mechanism.link_states(state))
                {
                    let (com, velocity) = link.point(mass.com_m);
                    let spin = link.pose.rotation
                        * (mass.inertia_kg_m2 * (link.pose.rotation.inverse() * link.omega));
                    totals[0] += velocity * mass.mass_kg;
                    totals[1] += com.cross(&velocity) * mass.mass_kg + spin;
                }
            }
            totals
        })
    }

    #[track_caller]
    pub fn assert_momenta_kept(&self, tolerance: f64) {
        let first = self.momenta().next().unwrap();
        let drift = self
            .momenta()
            .map(|now| (now[0] - first[0]).norm().max((now[1] - first[1]).norm()))
            .fold(0.0, f64::max);
        println!("momenta drift by {drift:e}");
        assert!(drift < tolerance);
    }
}
