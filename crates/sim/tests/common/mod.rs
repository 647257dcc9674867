//! Shared set-up: loads scenarios, flies them while keeping every tick, and compares results.

use lodestone_model::Scenario;
use lodestone_physics::{BodyId, BodyState, Vec3};
use lodestone_scenario::ScenarioSource;
use lodestone_sim::{Answers, EmffAnswer, FinishedTick, Summary, Tick};
use std::ops::ControlFlow;

/// A whole run of a scenario.
pub struct Flight {
    /// The scenario that was run.
    pub scenario: Scenario,
    /// Every tick of the run, in order.
    pub ticks: Vec<FlownTick>,
    /// The results of the run.
    pub summary: Summary,
}

/// One tick of a [`Flight`].
pub struct FlownTick {
    /// The states, readings and contacts.
    pub tick: Tick,
    /// What the participants answered to the tick.
    pub answers: Answers,
}

/// Loads the text of a scenario. A URDF that stands before it becomes `robot.urdf` beside it.
pub fn load(text: &str) -> Scenario {
    let urdf_end = text.rfind("</robot>").map_or(0, |at| at + "</robot>".len());
    let (urdf, yaml) = text.split_at(urdf_end);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scenario.yaml");
    std::fs::write(&file, yaml).unwrap();
    std::fs::write(folder.path().join("robot.urdf"), urdf).unwrap();
    load_named(file.to_str().unwrap(), &[])
}

/// Loads a shipped scenario or a file, with settings as `--set` takes them.
pub fn load_named(name: &str, settings: &[&str]) -> Scenario {
    let source = ScenarioSource {
        scenario: Some(name.into()),
        settings: settings.iter().map(ToString::to_string).collect(),
        ..Default::default()
    };
    source.load().unwrap()
}

/// Runs a scenario, and keeps only its results.
pub fn summary_of(scenario: &Scenario) -> Summary {
    lodestone::run(scenario, None, |_| ControlFlow::Continue(()))
}

/// Runs the text of a scenario, as [`load`] takes it, and keeps every tick.
pub fn fly(text: &str) -> Flight {
    fly_scenario(load(text))
}

/// Runs a scenario, and keeps every tick.
pub fn fly_scenario(scenario: Scenario) -> Flight {
    let mut ticks = Vec::new();
    let summary = lodestone::run(&scenario, None, |finished| {
        ticks.push(FlownTick {
            tick: finished.tick.clone(),
            answers: finished.answers.clone(),
        });
        ControlFlow::Continue(())
    });
    Flight {
        scenario,
        ticks,
        summary,
    }
}

impl Flight {
    /// Returns a body's state in one tick.
    pub fn state(&self, tick: usize, body: usize) -> &BodyState {
        &self.ticks[tick].tick.states[body]
    }

    /// Returns a body's state in the last tick.
    pub fn last(&self, body: usize) -> &BodyState {
        self.state(self.ticks.len() - 1, body)
    }

    /// Returns a body's state in each tick.
    pub fn states(&self, body: usize) -> impl Iterator<Item = &BodyState> {
        self.ticks.iter().map(move |now| &now.tick.states[body])
    }

    /// Returns each tick together with its world.
    pub fn finished(&self) -> impl DoubleEndedIterator<Item = FinishedTick<'_>> + Clone {
        self.ticks
            .iter()
            .map(|FlownTick { tick, answers }| FinishedTick {
                world: &self.scenario.world,
                tick,
                answers,
            })
    }

    /// Returns the last tick together with its world.
    pub fn end(&self) -> FinishedTick<'_> {
        self.finished().next_back().unwrap()
    }

    /// Returns the response code of each goal.
    pub fn responses(&self) -> Vec<i32> {
        responses(&self.summary)
    }

    /// Returns the momentum, and the angular momentum about the origin. Impellers are left out.
    fn momenta(&self, tick: &Tick) -> (Vec3, Vec3) {
        let mut linear = Vec3::zeros();
        let mut angular = Vec3::zeros();
        for (body, state) in self.scenario.world.bodies.iter().zip(&tick.states) {
            let mechanism = &body.mechanism;
            for (link, motion) in mechanism.links.iter().zip(mechanism.link_states(state)) {
                let (com, velocity) = motion.point_motion(link.mass.com_m);
                let rotation = motion.pose.rotation;
                let spin =
                    rotation * (link.mass.inertia_kg_m2 * (rotation.inverse() * motion.omega));
                linear += velocity * link.mass.mass_kg;
                angular += com.cross(&velocity) * link.mass.mass_kg + spin;
            }
        }
        (linear, angular)
    }

    /// Asserts that neither momentum ever differs from its first value by `tolerance`, in SI units.
    #[track_caller]
    pub fn assert_momenta_kept(&self, tolerance: f64) {
        let (first_linear, first_angular) = self.momenta(&self.ticks[0].tick);
        let drift = greatest(self.ticks.iter().flat_map(|now| {
            let (linear, angular) = self.momenta(&now.tick);
            [linear - first_linear, angular - first_angular].map(|change| change.norm())
        }));
        println!("momenta drift by {drift:e}");
        assert!(drift < tolerance);
    }
}

/// Returns the response code of each goal of a run.
pub fn responses(summary: &Summary) -> Vec<i32> {
    summary.goals.iter().map(|goal| goal.response).collect()
}

/// Returns the total magnetic force on a body along the world's x.
pub fn magnetic_force_x_n(answer: &EmffAnswer, body: usize) -> f64 {
    let loads = answer.loads.iter().filter(|load| load.body == BodyId(body));
    loads.map(|load| load.wrench.force.x).sum()
}

/// Returns a URDF link with its centre of mass at `com`, and these principal moments of inertia.
pub fn link(name: &str, mass_kg: f64, com: &str, [ixx, iyy, izz]: [f64; 3]) -> String {
    let inertia =
        format!(r#"<inertia ixx="{ixx}" iyy="{iyy}" izz="{izz}" ixy="0" ixz="0" iyz="0"/>"#);
    format!(
        r#"<link name="{name}"><inertial><origin xyz="{com}"/><mass value="{mass_kg}"/>{inertia}</inertial></link>"#
    )
}

/// Returns the greatest of some values, or zero if that is greater.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

/// Asserts that `value` is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not {expected} ± {tolerance}"
    );
}

/// Asserts that `value` differs from `expected` by at most that `share` of it.
#[track_caller]
pub fn assert_relative(value: f64, expected: f64, share: f64) {
    assert_near(value, expected, share * expected.abs());
}
