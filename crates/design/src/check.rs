//! What a model or a scenario is made of, and anything suspect in it.

use lodestone_input::{degrees_warning, is_scenario, looks_like_degrees};
use lodestone_model::{Body, Command, PlantCommand, Scenario, World};
use lodestone_physics::multibody::{
    DriveMode, Formalism, Joint, JointKind, independent_constraints, subsystems,
};
use lodestone_physics::{LinkId, Vec3};
use lodestone_report::ReportError;
use lodestone_scenario::{ScenarioSource, body_of_model};
use std::io::{self, Write};

/// Deeper links are not indented further, or a long chain would run off the screen.
const MAX_INDENT: usize = 12;

/// `source` names a model or a scenario. For a model, its settings start at the model's own keys.
pub fn check(source: &ScenarioSource, mut out: impl Write) -> Result<(), ReportError> {
    let name = source.scenario.as_deref().unwrap_or_default();
    let (world, mut suspect) = if is_scenario(name) {
        let scenario = source.load()?;
        let goals = goals_in_degrees(&scenario);
        (scenario.world, [scenario.warnings, goals].concat())
    } else {
        let mut world = ScenarioSource {
            params: source.params.clone(),
            ..Default::default()
        }
        .load()?
        .world;
        let (mut body, warnings) = body_of_model(&world, name, &source.settings)?;
        body.name = name.into();
        world.bodies.push(body);
        (world, warnings)
    };
    for body in &world.bodies {
        describe(body, &world, &mut out)?;
        suspect.extend(
            suspicions(body, &world)
                .into_iter()
                .map(|what| format!("{}: {what}", body.name)),
        );
    }
    writeln!(
        out,
        "suspect: {}",
        if suspect.is_empty() { "nothing" } else { "" }
    )?;
    Ok(suspect
        .iter()
        .try_for_each(|what| writeln!(out, "  {what}"))?)
}

fn three(vector: Vec3) -> String {
    format!(
        "{:.6} {:.6} {:.6}",
        vector.x + 0.0,
        vector.y + 0.0,
        vector.z + 0.0
    )
}

/// The URDF links that were merged into one.
fn link_name(body: &Body, link: LinkId) -> String {
    let names: Vec<&str> = body
        .frames
        .iter()
        .filter(|frame| frame.link == link)
        .map(|frame| frame.name.as_str())
        .collect();
    if names.is_empty() {
        "(the mass of a flexible link)".into()
    } else {
        names.join(" + ")
    }
}

fn substeps(body: &Body, world: &World) -> [f64; 2] {
    let stepping = &body.mechanism.linkage.stepping;
    [false, true].map(|is_driven| stepping.substeps(world.tick_s(), is_driven, 0.0))
}

fn describe(body: &Body, world: &World, out: &mut impl Write) -> io::Result<()> {
    let (mechanism, linkage) = (&body.mechanism, &body.mechanism.linkage);
    let (mass, trees) = (
        mechanism.locked_mass(&body.start.state),
        subsystems(mechanism),
    );
    let constraints = independent_constraints(mechanism, &body.start.state);
    let coordinates = trees.last().map_or(0, |tree| tree.dofs.end);
    let base = if mechanism.fixed { "fixed" } else { "floating" };
    writeln!(
        out,
        "{}: {base} base, {} degrees of freedom, {:.6} kg",
        body.name,
        coordinates - constraints.independent,
        mass.mass_kg
    )?;
    writeln!(out, "  centre of mass  {} m", three(mass.com_m))?;
    let rows = [0, 1, 2].map(|row| three(mass.inertia_kg_m2.column(row).into()));
    writeln!(out, "  inertia         {} kg·m²", rows.join("; "))?;

    let counts = [
        (body.coils.len(), "coils"),
        (body.devices.magnets.len(), "magnets"),
        (body.devices.wheels.len(), "wheels"),
        (
            body.vehicle
                .as_ref()
                .map_or(0, |vehicle| vehicle.fans.nozzles().count()),
            "nozzles",
        ),
        (
            body.vehicle
                .as_ref()
                .map_or(0, |vehicle| vehicle.thrusters.len()),
            "thrusters",
        ),
        (
            mechanism
                .links
                .iter()
                .map(|link| link.colliders.len())
                .sum(),
            "collision shapes",
        ),
        (linkage.line_springs.len(), "springs"),
        (linkage.bushings.len(), "bushings"),
        (linkage.loops.len(), "loops"),
        (
            linkage
                .gears
                .iter()
                .filter(|gear| !gear.name.is_empty())
                .count(),
            "gears",
        ),
        (linkage.tyres.len(), "tyres"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|count| count.0 > 0)
        .map(|(count, what)| format!("{what} {count}"))
        .collect();
    writeln!(
        out,
        "  elements        {}",
        if counts.is_empty() {
            "none".into()
        } else {
            counts.join(", ")
        }
    )?;
    if constraints.total > 0 {
        writeln!(
            out,
            "  constraints     {} on {coordinates} coordinates, {} of them redundant",
            constraints.total,
            constraints.total - constraints.independent
        )?;
    }
    if !linkage.is_empty() {
        let [passive, driven] = substeps(body, world);
        writeln!(
            out,
            "  sub-steps       {passive} in a tick of {} s; {driven} with every servo on",
            world.tick_s()
        )?;
        for tree in trees.iter().filter(|tree| !tree.dofs.is_empty()) {
            let is_coupled = tree.root.0 > 0 && linkage.joints[tree.root.0 - 1].coupling.is_some();
            let formalism = match tree.formalism {
                _ if is_coupled && tree.links.len() == 1 => "dynamical couplings",
                Formalism::Recursive => "recursive",
                Formalism::MinimalWithoutVelocityTerms => {
                    "minimal coordinates without velocity terms"
                }
                Formalism::Minimal | Formalism::Auto => "minimal coordinates",
            };
            let bodies = tree
                .links
                .iter()
                .filter(|link| mechanism.links[link.0].mass.mass_kg > 0.0)
                .count();
            writeln!(
                out,
                "  subsystem       from {}: {formalism}, {bodies} bodies, {} DOF",
                link_name(body, tree.root),
                tree.dofs.len()
            )?;
        }
    }
    print_tree(body, out)
}

fn print_tree(body: &Body, out: &mut impl Write) -> io::Result<()> {
    let joints = &body.mechanism.linkage.joints;
    let mut waiting = vec![(LinkId::ROOT, 1)];
    while let Some((link, depth)) = waiting.pop() {
        let joint = link.0.checked_sub(1).map(|index| {
            format!(
                "{} ({}) → ",
                joints[index].name,
                joint_type(body, &joints[index])
            )
        });
        let (indent, mass_kg) = (
            "  ".repeat(depth.min(MAX_INDENT)),
            body.mechanism.links[link.0].mass.mass_kg,
        );
        writeln!(
            out,
            "{indent}{}{}: {mass_kg:.6} kg",
            joint.unwrap_or_default().trim_start(),
            link_name(body, link)
        )?;
        waiting.extend(
            (0..joints.len())
                .rev()
                .filter(|&index| joints[index].parent == link)
                .map(|index| (LinkId(index + 1), depth + 1)),
        );
    }
    Ok(())
}

fn joint_type(body: &Body, joint: &Joint) -> String {
    let axes = &body.mechanism.linkage.axes[joint.axes()];
    let kind = match &joint.kind {
        JointKind::Floating => "floating",
        JointKind::Ball => "ball",
        JointKind::Series(_) if axes[0].is_modal() => return format!("{} modes", axes.len()),
        JointKind::Series(freedoms) => match freedoms[..] {
            [only] if only.turn == Vec3::zeros() => "prismatic",
            [_] if axes[0].limits.is_none() => "continuous",
            [_] => "revolute",
            [_, _] => "cardan",
            _ => "planar",
        },
    };
    let limits = axes
        .iter()
        .filter_map(|axis| axis.limits)
        .map(|[lower, upper]| format!(", {lower} to {upper}"));
    format!(
        "{kind}{}{}",
        limits.collect::<String>(),
        if joint.coupling.is_some() {
            ", as a coupling"
        } else {
            ""
        }
    )
}

/// The places of a body's axes whose positions are angles.
fn turning_axes(body: &Body) -> Vec<usize> {
    let linkage = &body.mechanism.linkage;
    let mut turning = Vec::new();
    for joint in &linkage.joints {
        match &joint.kind {
            JointKind::Floating => {}
            JointKind::Ball => turning.extend(joint.axes()),
            JointKind::Series(freedoms) => {
                let turns = joint
                    .axes()
                    .zip(freedoms)
                    .filter(|(_, freedom)| freedom.turn != Vec3::zeros());
                turning.extend(
                    turns
                        .map(|(index, _)| index)
                        .filter(|&index| !linkage.axes[index].is_modal()),
                );
            }
        }
    }
    turning
}

/// The joint goals of the script and of the states that look like degrees.
fn goals_in_degrees(scenario: &Scenario) -> Vec<String> {
    let of_states = scenario
        .logic
        .states
        .iter()
        .flat_map(|state| &state.commands);
    let mut found = Vec::new();
    for command in scenario
        .script
        .iter()
        .map(|line| &line.command)
        .chain(of_states)
    {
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
        for goal in goals.iter().filter(|goal| {
            goal.mode == Some(DriveMode::Position) && looks_like_degrees(goal.target)
        }) {
            if turning_axes(body)
                .into_iter()
                .any(|index| axes[index].name == goal.name)
            {
                found.push(degrees_warning(
                    &format!("{name}: a goal of joint '{}'", goal.name),
                    goal.target,
                ));
            }
        }
    }
    found
}

fn suspicions(body: &Body, world: &World) -> Vec<String> {
    let mut found = Vec::new();
    for (index, link) in body
        .mechanism
        .links
        .iter()
        .enumerate()
        .filter(|(_, link)| link.mass.mass_kg > 0.0)
    {
        let (name, mass) = (link_name(body, LinkId(index)), &link.mass);
        // The root mean square distance of its matter from its centre.
        let spread_m = (0.5 * mass.inertia_kg_m2.trace() / mass.mass_kg).sqrt();
        match link.reach_m() {
            _ if index == 0 && body.mechanism.fixed => {}
            _ if spread_m == 0.0 => {
                found.push(format!("{name} is a point mass: it has no inertia"))
            }
            Some(reach_m) if spread_m > 1.5 * reach_m => {
                found.push(format!(
                    "{name} has the inertia of matter {spread_m:.3} m out, but its shapes reach only {reach_m:.3} m"
                ));
            }
            _ => {}
        }
    }
    for index in turning_axes(body) {
        let axis = &body.mechanism.linkage.axes[index];
        let start = ("the start", body.start.state.linkage.joints[index].position);
        let limits = axis
            .limits
            .into_iter()
            .flatten()
            .map(|limit| ("a limit", limit));
        let angle = limits
            .chain([start])
            .find(|(_, angle)| looks_like_degrees(*angle));
        found.extend(angle.map(|(what, angle)| {
            degrees_warning(&format!("{what} of joint '{}'", axis.name), angle)
        }));
    }
    let [_, driven] = substeps(body, world);
    if !body.mechanism.linkage.is_empty() && driven > 200.0 {
        found.push(format!(
            "a stiff element or a very light link needs {driven} sub-steps in a tick, which will be slow"
        ));
    }
    found
}
