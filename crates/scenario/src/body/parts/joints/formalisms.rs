//! Chooses the formalism that solves each subtree of links, and the joints that are couplings.

use super::Assembly;
use crate::checks::{optional, refuse};
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::positive;
use lodestone_physics::multibody::{Formalism, JointAxis, JointCoupling, JointKind, SpringDamper};
use schemars::JsonSchema;
use serde::Deserialize;

/// A method of solving the equations of motion of a tree of links.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormalismSpec {
    /// The solver chooses between `recursive` and `minimal`.
    Auto,
    /// The articulated-body algorithm.
    Recursive,
    /// The mass matrix in joint coordinates.
    Minimal,
    /// The mass matrix in joint coordinates, without the Coriolis and centrifugal terms.
    MinimalWithoutVelocityTerms,
    /// Each link is a free body, and each joint a stiff spring and damper.
    Couplings,
}

/// A bushing in the directions that a joint blocks. What is left out is derived from the inertia.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CouplingSpec {
    /// The stiffness against displacement, in N/m.
    stiffness: Option<f64>,
    /// The damping against displacement, in N·s/m.
    damping: Option<f64>,
    /// The stiffness against rotation, in N·m/rad.
    angular_stiffness: Option<f64>,
    /// The damping against rotation, in N·m·s/rad.
    angular_damping: Option<f64>,
}

impl CouplingSpec {
    /// Returns the checked coupling. Its faults lie under the key `coupling`.
    pub fn coupling(self) -> Result<JointCoupling, KeyError> {
        let rate = |key, value| positive_or_automatic(key, value).at_key("coupling");
        Ok(JointCoupling {
            linear: SpringDamper {
                stiffness: rate("stiffness", self.stiffness)?,
                damping: rate("damping", self.damping)?,
            },
            angular: SpringDamper {
                stiffness: rate("angular_stiffness", self.angular_stiffness)?,
                damping: rate("angular_damping", self.angular_damping)?,
            },
        })
    }
}

/// Returns a positive value, or if it is left out the zero that asks the solver to choose one.
pub fn positive_or_automatic(key: &str, value: Option<f64>) -> Result<f64, KeyError> {
    Ok(optional(key, value, positive)?.unwrap_or(0.0))
}

impl Assembly<'_> {
    /// Gives each link its formalism, which holds from the link that names it downward. Floating
    /// joints and couplings cut the body into trees, each of which can have only one.
    pub(super) fn choose_formalisms(&mut self) -> Result<(), KeyError> {
        let mut link_formalisms = vec![None; self.mechanism.links.len()];
        link_formalisms[0] = Some(self.keys.formalism);
        for (name, &formalism) in &self.keys.subsystems {
            let frame = self.frame_index(name).at_key(name).at_key("subsystems")?;
            link_formalisms[self.frames[frame].link.0] = Some(formalism);
        }
        let default_coupling = self.keys.coupling.coupling()?;
        let couplings = Some(FormalismSpec::Couplings);

        let linkage = &mut self.mechanism.linkage;
        // For each link, the root of its tree; and for each such root, the tree's formalism.
        let mut tree_roots = vec![0];
        let mut tree_formalisms = link_formalisms.clone();
        for (joint, link) in linkage.joints.iter_mut().zip(1..) {
            let formalism = link_formalisms[link].or(link_formalisms[joint.parent.0]);
            link_formalisms[link] = formalism;
            let is_modal = linkage.axes[joint.axes()].iter().any(JointAxis::is_modal);
            if !is_modal && joint.kind != JointKind::Floating {
                if let Some((pattern, spec)) =
                    self.keys.last_value(&joint.name, |spec| spec.coupling)
                {
                    joint.coupling = Some(spec.coupling().at_key(pattern).at_key("joints")?);
                } else if formalism == couplings {
                    joint.coupling = Some(default_coupling);
                }
            }
            let root = if joint.has_free_child() {
                link
            } else {
                tree_roots[joint.parent.0]
            };
            tree_roots.push(root);
            if is_modal {
                continue;
            }
            if root != link && ![formalism, couplings].contains(&tree_formalisms[root]) {
                let cause = format!(
                    "a subsystem must begin at a floating joint or a coupling; \
                     give joint '{}' a `coupling`",
                    joint.name
                );
                return refuse("subsystems", cause);
            }
            tree_formalisms[root] = formalism;
        }
        let solver = |&root: &usize| match tree_formalisms[root] {
            Some(FormalismSpec::Recursive) => Formalism::Recursive,
            Some(FormalismSpec::Minimal) => Formalism::Minimal,
            Some(FormalismSpec::MinimalWithoutVelocityTerms) => {
                Formalism::MinimalWithoutVelocityTerms
            }
            Some(FormalismSpec::Auto | FormalismSpec::Couplings) | None => Formalism::Auto,
        };
        linkage.formalisms = tree_roots.iter().map(solver).collect();
        Ok(())
    }
}
