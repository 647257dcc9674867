//! Computes a model's forward dynamics for a file of cases: its accelerations in each state.

use indexmap::IndexMap;
use lodestone_input::{InputError, read_yaml};
use lodestone_model::{Body, unit_quaternion};
use lodestone_physics::multibody::{DriveMode, Formalism, MultibodyDynamics, Road};
use lodestone_physics::{BodyState, Mechanism, Pose, Vec3, Wrench};
use lodestone_report::ReportError;
use lodestone_scenario::{ScenarioSource, load_model};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::io::Write;
use std::path::Path;

const NOT_FINITE: &str =
    "the accelerations are not finite here: the pose is singular, or the numbers too large";

#[derive(Deserialize)]
struct CasesFile {
    floating_base: bool,
    gravity: Vec3,
    cases: Vec<DynamicsCase>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DynamicsCase {
    base: Option<BaseCase>,
    #[serde(default)]
    joints: IndexMap<String, JointCase>,
    #[serde(rename = "expected")]
    _expected: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BaseCase {
    position: Vec3,
    orientation_xyzw: Option<[f64; 4]>,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JointCase {
    position: f64,
    velocity: f64,
    effort: f64,
}

/// Writes a JSON list with the accelerations of `model` in each of the file's cases. Gravity and
/// the joints' efforts are the only loads.
pub fn accelerations(
    model: &str,
    cases: &Path,
    formalism: Formalism,
    mut out: impl Write,
) -> Result<(), ReportError> {
    let file: CasesFile = read_yaml(cases)?;
    // With a tick this short no model is refused for its stiffness, which plays no part here.
    let world = ScenarioSource {
        settings: vec!["tick_s=1e-6".into()],
        ..Default::default()
    }
    .load()?
    .world;
    let (mut body, _) = load_model(&world, model, &[format!("fixed={}", !file.floating_base)])?;
    idealise(&mut body.mechanism, formalism);
    let mut engine = MultibodyDynamics::new(&body.mechanism);
    let mut results = Vec::new();
    for (index, case) in file.cases.iter().enumerate() {
        let place = format!("{}: cases.{index}", cases.display());
        let state = case.state(&body, &place)?;
        let result = forward_dynamics(&body.mechanism, &mut engine, &state, file.gravity);
        results.push(result.ok_or_else(|| InputError::new(place, NOT_FINITE))?);
    }
    Ok(writeln!(out, "{:#}", Value::from(results))?)
}

/// Strips a mechanism down to its joints, loops and rigid gears, solved by `formalism`.
fn idealise(mechanism: &mut Mechanism, formalism: Formalism) {
    let linkage = &mut mechanism.linkage;
    linkage.formalisms = vec![formalism; mechanism.links.len()];
    for joint in &mut linkage.joints {
        joint.coupling = None;
    }
    for closure in &mut linkage.loops {
        closure.coupling = None;
    }
    linkage.gears.retain(|gear| gear.capacity.is_none());
    for gear in &mut linkage.gears {
        gear.spring = None;
    }
    for axis in &mut linkage.axes {
        axis.limits = None;
        axis.motor = None;
        axis.servo.max_effort = None;
    }
    linkage.joint_springs.clear();
    linkage.line_springs.clear();
    linkage.bushings.clear();
    linkage.tyres.clear();
}

impl DynamicsCase {
    /// Returns the body's state in this case. An error names `place`, where the case is in its
    /// file.
    fn state(&self, body: &Body, place: &str) -> Result<BodyState, InputError> {
        let refuse = |cause: &dyn std::fmt::Display| InputError::new(place, cause);
        let mut state = BodyState::default();
        if let Some(base) = &self.base {
            if body.mechanism.fixed {
                return Err(refuse(&"it has a base, but floating_base is false"));
            }
            let xyzw = base.orientation_xyzw.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            let rotation = unit_quaternion(xyzw).map_err(|cause| refuse(&cause))?;
            state.pose = Pose::from_parts(base.position.into(), rotation);
            state.velocity_world = base.linear_velocity;
            state.angular_velocity_world = base.angular_velocity;
        }
        let linkage = &body.mechanism.linkage;
        state.linkage.joints = vec![Default::default(); linkage.axes.len()];
        state.linkage.drives = vec![Default::default(); linkage.axes.len()];
        state.linkage.strains = vec![0.0; linkage.gears.len()];
        for (name, joint) in &self.joints {
            let axis = body.axis(name).map_err(|cause| refuse(&cause))?;
            state.linkage.joints[axis].position = joint.position;
            state.linkage.joints[axis].velocity = joint.velocity;
            state.linkage.drives[axis].set(DriveMode::Effort, joint.effort);
        }
        body.mechanism.place_free_links(&mut state);
        Ok(state)
    }
}

/// Returns the accelerations of the base and the joints as JSON, or `None` if they are not finite.
fn forward_dynamics(
    mechanism: &Mechanism,
    engine: &mut MultibodyDynamics,
    state: &BodyState,
    gravity: Vec3,
) -> Option<Value> {
    let mut weights = Vec::new();
    for link in &mechanism.links {
        weights.push(Wrench::from_force(
            gravity * link.mass.mass_kg,
            Vec3::zeros(),
        ));
    }
    let mut packed = vec![0.0; engine.state_size()];
    let mut derivatives = packed.clone();
    engine.pack(mechanism, state, &mut packed);
    engine.derivatives(
        mechanism,
        &state.linkage,
        &Road::default(),
        &packed,
        &weights,
        &mut derivatives,
    );
    if derivatives.iter().any(|value| !value.is_finite()) {
        return None;
    }
    let mut joints = Map::new();
    for (index, axis) in mechanism.linkage.named_axes() {
        if let Some(velocity_index) = engine.axis_velocity(index) {
            joints.insert(axis.name.clone(), json!(derivatives[velocity_index]));
        }
    }
    if mechanism.fixed {
        return Some(json!({"joints": joints}));
    }
    let base = &derivatives[engine.velocities()];
    let base = json!({"linear_acceleration": base[..3], "angular_acceleration": base[3..6]});
    Some(json!({"base": base, "joints": joints}))
}
