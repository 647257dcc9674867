//! The joints of a body and all that acts on them: from a URDF's tree to a mechanism that can run.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use axes::JointSpec;
use elements::{BushingSpec, GearSpec, LoopSpec, SpringSpec, TyreSpec};
use flexible::FlexibleSpec;
use formalisms::{CouplingSpec, FormalismSpec};
use indexmap::IndexMap;
use lodestone_files::urdf::Urdf;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::between;
use lodestone_model::{LinkFrame, find_axis, find_frame};
use lodestone_physics::multibody::{
    DriveMode, LinkageState, MechanismError, NOMINAL_INERTIA, SpecifiedValues, prepare,
};
use lodestone_physics::step::MAX_SUBSTEPS;
use lodestone_physics::{BodyState, Mechanism, Pose};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

mod axes;
mod elements;
mod flexible;
mod formalisms;
mod inertia;
mod mimic;
mod tree;

/// Closing a loop may move a joint's starting value by this much without a warning.
const MAX_SILENT_CHANGE: f64 = 1e-3;

/// The keys that say how to solve a tree of links. A tree whose joints are all fixed may have them.
const TREE_KEYS: &[&str] = &["formalism", "subsystems", "coupling"];
/// The keys that only a body with moving joints or tyres reads.
const MOVING_JOINT_KEYS: &[&str] = &[
    "inputs",
    "max_step_s",
    "max_turn_rad",
    "step_tolerance",
    "adaptive_steps",
    "self_collide",
];

/// What a URDF cannot say of a body's joints, what acts on them, and how they are solved.
#[derive(Deserialize, JsonSchema)]
pub struct JointKeys {
    /// The settings of joints, by joint, by axis or by a pattern with one `*`. Later entries win.
    joints: IndexMap<String, JointSpec>,
    /// The method by which the joints' equations of motion are solved.
    formalism: FormalismSpec,
    /// Another formalism for a link and all that hangs from it, by the link's name.
    subsystems: IndexMap<String, FormalismSpec>,
    /// The stiffness and damping of the joints whose formalism is `couplings`.
    coupling: CouplingSpec,
    /// The springs and dampers between two points, by name.
    springs: IndexMap<String, SpringSpec>,
    /// The bushings between two frames, by name.
    bushings: IndexMap<String, BushingSpec>,
    /// The joints that close a kinematic loop, by name.
    loops: IndexMap<String, LoopSpec>,
    /// The gears, differentials, clutches and brakes, by name.
    gears: IndexMap<String, GearSpec>,
    /// The tyres, by the name of the wheel's link or by a pattern with one `*`.
    tyres: IndexMap<String, TyreSpec>,
    /// The vibration modes of flexible links, by the link's name.
    flexible: IndexMap<String, FlexibleSpec>,
    /// The starting values of the inputs that work clutches and gearboxes, by name.
    inputs: IndexMap<String, f64>,
    /// The longest integration step of a jointed body in free flight, in s. The default is 0.004.
    max_step_s: Option<f64>,
    /// The most that a link may turn in one integration step, in rad. The default is 0.02.
    max_turn_rad: Option<f64>,
    /// The error allowed in one step of a jointed body in free flight, relative to its motion.
    step_tolerance: Option<f64>,
    /// Whether the body always takes the adaptive steps of a body in contact.
    #[serde(default)]
    adaptive_steps: bool,
}

impl Part for JointKeys {
    fn defaults() -> Value {
        json!({
            "joints": {}, "formalism": "auto", "subsystems": {}, "coupling": {}, "springs": {},
            "bushings": {}, "loops": {}, "gears": {}, "tyres": {}, "flexible": {}, "inputs": {},
        })
    }

    fn add_links(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        self.build_tree(draft)?;
        inertia::check_merged_links(draft)
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let mut assembly = Assembly {
            keys: self,
            urdf: &draft.urdf,
            frames: &draft.body.frames,
            zero_poses: &draft.zero_poses,
            mechanism: &mut draft.body.mechanism,
            warnings: &mut draft.builder.warnings,
            start: LinkageState::default(),
            prescribed: Vec::new(),
        };
        assembly.add_modes()?;
        assembly.choose_formalisms()?;
        assembly.configure_axes()?;
        assembly.add_elements()?;
        assembly.set_step_limits()?;
        if !assembly.mechanism.linkage.is_empty() {
            assembly.solve_starting_state(&mut draft.body.start.state)?;
            check_step_fits_tick(&draft.body.mechanism, draft.world.tick_s())?;
        }
        Ok(())
    }

    fn refuse_unused_keys(&self, draft: &BodyDraft) -> Result<(), KeyError> {
        if draft.body.mechanism.linkage.is_empty() {
            let switches = ["joints", "tyres", "xacro_args"];
            let cause = "this body has no joint that moves";
            draft.refuse_keys(MOVING_JOINT_KEYS, &switches, cause)?;
            if draft.body.frames.len() == 1 {
                draft.refuse_keys(TREE_KEYS, &switches, cause)?;
            }
        }
        let mut formalisms = self.subsystems.values().chain([&self.formalism]);
        if !formalisms.any(|formalism| *formalism == FormalismSpec::Couplings) {
            let cause =
                "this is for `formalism: couplings`; a single joint takes its own, under `joints`";
            draft.refuse_keys(&["coupling"], &["formalism", "subsystems"], cause)?;
        }
        Ok(())
    }
}

/// A tree of links while its modes, axes and elements are added.
struct Assembly<'a> {
    keys: &'a JointKeys,
    urdf: &'a Urdf,
    /// The frame of each URDF link.
    frames: &'a [LinkFrame],
    /// The pose of each URDF link in the root's frame, with every joint at zero.
    zero_poses: &'a [Pose],
    mechanism: &'a mut Mechanism,
    warnings: &'a mut BTreeSet<String>,
    /// The starting values, before loops and gears are closed.
    start: LinkageState,
    /// Which starting values of each axis the user chose. Closing a loop moves the others first.
    prescribed: Vec<SpecifiedValues>,
}

impl Assembly<'_> {
    /// Returns the index of a URDF link among the frames.
    fn frame_index(&self, name: &str) -> Result<usize, KeyError> {
        find_frame(self.frames, name).at_key("")
    }

    fn axis_index(&self, name: &str) -> Result<usize, KeyError> {
        find_axis(self.mechanism, name).at_key("")
    }

    fn set_step_limits(&mut self) -> Result<(), KeyError> {
        let stepping = &mut self.mechanism.linkage.stepping;
        if let Some(step_s) = self.keys.max_step_s {
            stepping.max_step_s = between("max_step_s", step_s, 1e-7, 1.0)?;
        }
        if let Some(turn_rad) = self.keys.max_turn_rad {
            stepping.max_turn_rad = between("max_turn_rad", turn_rad, 1e-4, 1.0)?;
        }
        if let Some(tolerance) = self.keys.step_tolerance {
            stepping.tolerance = between("step_tolerance", tolerance, 1e-12, 1e-2)?;
        }
        Ok(())
    }

    /// Closes the loops and gears, and puts the joints' starting values into `state`.
    fn solve_starting_state(mut self, state: &mut BodyState) -> Result<(), KeyError> {
        self.mechanism.linkage.stepping.is_adaptive = self.keys.adaptive_steps;
        state.linkage = std::mem::take(&mut self.start);
        let prepared = prepare(self.mechanism, state, &self.prescribed);
        let adjustments = prepared.map_err(|error| self.explain(error))?;
        if let Some((&first, others)) = adjustments.massless_axes.split_first() {
            let name = &self.mechanism.linkage.axes[first].name;
            let and_others = match others.len() {
                0 => String::new(),
                count => format!("; so are {count} more"),
            };
            let cause = format!(
                "it moves no mass, so it is given an inertia of {NOMINAL_INERTIA:e}{and_others}"
            );
            self.warnings
                .insert(self.urdf.warning("joint", name, cause));
        }
        let change = adjustments.start_change;
        if change > MAX_SILENT_CHANGE {
            self.warnings.insert(format!(
                "a joint's starting value was changed by {change:.4} to close its loop or gear"
            ));
        }
        // The servos start last, since closing a loop may have moved the values that they hold.
        for (drive, joint) in state.linkage.drives.iter_mut().zip(&state.linkage.joints) {
            let holds_velocity = drive.mode == DriveMode::Velocity;
            let target = if holds_velocity {
                joint.velocity
            } else {
                joint.position
            };
            drive.set(drive.mode, target);
        }
        Ok(())
    }

    fn explain(&self, error: MechanismError) -> KeyError {
        match error {
            MechanismError::NoInertia(link) => {
                let frame = self.frames.iter().find(|frame| frame.link == link);
                let name = frame.map_or("", |frame| &frame.name);
                let remedy = if link.0 == 0 {
                    "make the body `fixed`"
                } else {
                    "fix its joint"
                };
                let cause = format!(
                    "it can move, but has no mass or inertia to move; \
                     give it an <inertial>, or {remedy}"
                );
                self.urdf.error("link", name, cause).into()
            }
            MechanismError::CannotClose(name, _)
                if !self.keys.loops.contains_key(&name) && !self.keys.gears.contains_key(&name) =>
            {
                let cause = "its <mimic> or its equal limits contradict those of another joint";
                self.urdf.error("joint", &name, cause).into()
            }
            MechanismError::CannotClose(name, gap) => {
                let cause = format!(
                    "'{name}' cannot be closed: it stays {gap:.2e} off; \
                     start the joints nearer to where it closes"
                );
                let is_loop = self.keys.loops.contains_key(&name);
                let mut fault = KeyError::new(if is_loop { "loops" } else { "gears" }, cause);
                fault.keys.push(name);
                fault
            }
        }
    }
}

fn check_step_fits_tick(mechanism: &Mechanism, tick_s: f64) -> Result<(), KeyError> {
    let step_s = mechanism.linkage.stepping.max_step_s;
    if tick_s > MAX_SUBSTEPS * step_s {
        let suggested_tick_s = 10_f64.powf((MAX_SUBSTEPS * step_s).log10().floor());
        let cause = format!(
            "its stiffest coupling, spring or mode needs steps of {step_s:.1e} s, and a tick may \
             have {MAX_SUBSTEPS} of them; soften it, or set tick_s: {suggested_tick_s:e}"
        );
        return refuse("", cause);
    }
    Ok(())
}
