//! A mechanism while it is put together, and the order in which that is done.

use super::LinkageKeys;
use lodestone_files::urdf::Urdf;
use lodestone_input::{Fault, Under};
use lodestone_model::{Frame, check, find_axis, find_frame};
use lodestone_physics::multibody::{Given, LinkageState, Unfit, prepare};
use lodestone_physics::step::MAX_SUBSTEPS;
use lodestone_physics::{BodyState, Mechanism, Pose};

/// A given joint value that assembly moves by more than this gets a warning.
const NOTICEABLE: f64 = 1e-3;

pub struct Assembly<'a> {
    pub(super) spec: LinkageKeys<'a>,
    pub(super) urdf: &'a Urdf,
    pub mechanism: Mechanism,
    /// These two have an entry for each of the URDF's links. The second is from the root, with every joint at zero.
    pub frames: Vec<Frame>,
    pub(super) zero_poses: Vec<Pose>,
    pub(super) state: LinkageState,
    pub(super) given: Vec<Given>,
    pub warnings: Vec<String>,
}

impl<'a> Assembly<'a> {
    /// Only the links and joints, so that the root's mass can be overridden before [`Self::finish`].
    pub fn new(spec: LinkageKeys<'a>, urdf: &'a Urdf) -> Result<Self, Fault> {
        let mut assembly = Self {
            spec,
            urdf,
            mechanism: Mechanism {
                fixed: false,
                links: Vec::new(),
                linkage: Default::default(),
                fittings: Default::default(),
            },
            frames: Vec::new(),
            zero_poses: Vec::new(),
            state: LinkageState::default(),
            given: Vec::new(),
            warnings: urdf.warnings.clone(),
        };
        assembly.add_links()?;
        Ok(assembly)
    }

    /// ROS's `world` link, or any other massless base that a joint hangs from.
    pub fn is_anchored(&self) -> bool {
        let root = &self.urdf.links[0];
        let is_bare_base =
            self.mechanism.root().mass.mass_kg == 0.0 && self.mechanism.links.len() > 1;
        root.name == "world" && root.mass.mass_kg == 0.0
            || is_bare_base && self.spec.mass_kg.is_none()
    }

    /// Adds the elements, and puts the joints' starting values into `state`.
    pub fn finish(&mut self, state: &mut BodyState, tick_s: f64) -> Result<(), Fault> {
        self.add_modes()?;
        self.choose_formalisms()?;
        self.equip_joints()?;
        self.add_elements()?;
        let stepping = &mut self.mechanism.linkage.stepping;
        stepping.max_step_s = check::between(
            "max_step_s",
            self.spec.max_step_s.unwrap_or(stepping.max_step_s),
            1e-7,
            1.0,
        )?;
        stepping.max_turn_rad = check::between(
            "max_turn_rad",
            self.spec.max_turn_rad.unwrap_or(stepping.max_turn_rad),
            1e-4,
            1.0,
        )?;
        stepping.tolerance = check::between(
            "step_tolerance",
            self.spec.step_tolerance.unwrap_or(stepping.tolerance),
            1e-12,
            1e-2,
        )?;
        if self.mechanism.linkage.is_empty() {
            return Ok(());
        }
        self.mechanism.linkage.stepping.is_adaptive = self.spec.adaptive_steps;
        state.linkage = std::mem::take(&mut self.state);
        let moved = prepare(&mut self.mechanism, state, &self.given)
            .map_err(|unfit| self.explain(unfit))?;
        if moved > NOTICEABLE {
            self.warnings.push(format!(
                "a joint's starting value was changed by {moved:.4} to close its loop or gear"
            ));
        }
        self.start_servos(&mut state.linkage);

        let step_s = self.mechanism.linkage.stepping.max_step_s;
        if tick_s > MAX_SUBSTEPS * step_s {
            let would_do = 10_f64.powf((MAX_SUBSTEPS * step_s).log10().floor());
            let cause = format!(
                "its stiffest coupling, spring or mode needs steps of {step_s:.1e} s, and a tick may have {MAX_SUBSTEPS} \
                 of them; soften it, or set tick_s: {would_do:e}"
            );
            return Err(Fault::new("", cause));
        }
        Ok(())
    }

    fn explain(&self, unfit: Unfit) -> Fault {
        match unfit {
            Unfit::NoInertia(link) => {
                let name = self
                    .frames
                    .iter()
                    .find(|frame| frame.link == link)
                    .map_or("", |frame| &frame.name);
                let advice = if link.0 == 0 {
                    "give it an <inertial>, or make the body `fixed`"
                } else {
                    "give it an <inertial>, or fix its joint"
                };
                self.urdf
                    .error(
                        "link",
                        name,
                        format!("it can move, but has no mass or inertia to move; {advice}"),
                    )
                    .into()
            }
            Unfit::Open(name, error) => {
                let cause = format!(
                    "'{name}' cannot be closed: it stays {error:.2e} off; start the joints nearer to where it closes"
                );
                let key = if self.spec.loops.contains_key(&name) {
                    "loops"
                } else {
                    "gears"
                };
                Fault {
                    keys: vec![key.into(), name],
                    ..Fault::new("", cause)
                }
            }
        }
    }

    /// A URDF link's place among `frames`.
    pub(super) fn frame(&self, name: &str) -> Result<usize, String> {
        find_frame(&self.frames, name)
    }

    pub(super) fn axis(&self, name: &str) -> Result<usize, Fault> {
        find_axis(&self.mechanism, name).under("")
    }
}
