//! Finds the values in a model or a scenario that are allowed, but are probably mistakes.

use lodestone_input::{degrees_warning, looks_like_degrees};
use lodestone_model::{Body, Command, PlantCommand, Scenario, World};
use lodestone_physics::multibody::{DriveMode, JointKind};
use lodestone_physics::{LinkId, Vec3};

/// A body that needs more sub-steps in a tick than this is reported as slow.
const MANY_SUBSTEPS: f64 = 200.0;

/// Returns a link's name: the names of the URDF links that were merged into it.
pub fn link_name(body: &Body, link: LinkId) -> String {
    let frames = body.frames.iter().filter(|frame| frame.link == link);
    let names: Vec<&str> = frames.map(|frame| frame.name.as_str()).collect();
    if names.is_empty() {
        "(the mass of a flexible link)".into()
    } else {
        names.join(" + ")
    }
}

/// Returns the indices of a body's axes whose positions are angles.
fn angular_axes(body: &Body) -> Vec<usize> {
    let linkage = &body.mechanism.linkage;
    let mut angular = Vec::new();
    for joint in &linkage.joints {
        match &joint.kind {
            JointKind::Floating => {}
            JointKind::Ball => angular.extend(joint.axes()),
            JointKind::Series(freedoms) => {
                for (index, freedom) in joint.axes().zip(freedoms) {
                    if freedom.turn != Vec3::zeros() && !linkage.axes[index].is_modal() {
                        angular.push(index);
                    }
                }
            }
        }
    }
    angular
}

/// Returns a warning for each joint goal, in the script or in a state, that looks like degrees.
pub fn goals_in_degrees(scenario: &Scenario) -> Vec<String> {
    let scripted = scenario.script.iter().map(|line| &line.command);
    let states = scenario.logic.states.iter();
    let mut warnings = Vec::new();
    for command in scripted.chain(states.flat_map(|state| &state.commands)) {
        let Command::Plant {
            body: name,
            command: PlantCommand::Joints(goals),
        } = command
        else {
            continue;
        };
        let Some(body) = scenario.world.bodies.iter().find(|body| body.name == *name) else {
            continue;
        };
        let axes = &body.mechanism.linkage.axes;
        for goal in goals {
            if goal.mode == Some(DriveMode::Position)
                && looks_like_degrees(goal.target)
                && angular_axes(body)
                    .iter()
                    .any(|&index| axes[index].name == goal.name)
            {
                let what = format!("{name}: a goal of joint '{}'", goal.name);
                warnings.push(degrees_warning(&what, goal.target));
            }
        }
    }
    warnings
}

/// Returns a warning for each suspect inertia or angle of a body, and one if it is very stiff.
pub fn body_warnings(body: &Body, world: &World) -> Vec<String> {
    let linkage = &body.mechanism.linkage;
    let mut warnings = inertia_warnings(body);
    for index in angular_axes(body) {
        let axis = &linkage.axes[index];
        let start = body.start.state.linkage.joints[index].position;
        let (what, angle) = match axis.limits {
            Some([lower, _]) if looks_like_degrees(lower) => ("a limit", lower),
            Some([_, upper]) if looks_like_degrees(upper) => ("a limit", upper),
            _ if looks_like_degrees(start) => ("the start", start),
            _ => continue,
        };
        let what = format!("{what} of joint '{}'", axis.name);
        warnings.push(degrees_warning(&what, angle));
    }
    let substeps = linkage.stepping.substeps(world.tick_s(), true, 0.0);
    if !linkage.is_empty() && substeps > MANY_SUBSTEPS {
        warnings.push(format!(
            "a stiff element or a very light link needs {substeps} sub-steps in a tick, which will \
             be slow"
        ));
    }
    warnings
}

fn inertia_warnings(body: &Body) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, link) in body.mechanism.links.iter().enumerate() {
        if link.mass.mass_kg <= 0.0 || (index == 0 && body.mechanism.fixed) {
            continue;
        }
        let name = link_name(body, LinkId(index));
        // This is the root mean square distance of the link's matter from its centre of mass.
        let spread_m = (0.5 * link.mass.inertia_kg_m2.trace() / link.mass.mass_kg).sqrt();
        if spread_m == 0.0 {
            warnings.push(format!("{name} is a point mass: it has no inertia"));
        } else if let Some(reach_m) = link.reach_m()
            && spread_m > 1.5 * reach_m
        {
            warnings.push(format!(
                "{name} has the inertia of matter {spread_m:.3} m out, but its shapes reach only \
                 {reach_m:.3} m"
            ));
        }
    }
    warnings
}
