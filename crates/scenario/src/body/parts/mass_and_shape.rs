//! What a body is made from, a model or a shape, and the mass of its root link.

use super::{BodyDraft, Part};
use crate::body::shapes::ShapeSpec;
use crate::checks::refuse;
use indexmap::IndexMap;
use lodestone_files::urdf::Urdf;
use lodestone_input::{AtKey, FORMAT_VERSION, KeyError, check_version};
use lodestone_model::{Visual, check};
use lodestone_physics::contact::Shape;
use lodestone_physics::{MassError, Mat3, Mechanism, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use std::rc::Rc;

/// A body is made from a `model`, a `shape`, or a URDF beside its model file.
#[derive(Deserialize, JsonSchema)]
pub struct MassAndShapeKeys {
    /// The version of the format of a model's file.
    #[schemars(extend("enum" = [FORMAT_VERSION]))]
    version: Option<u32>,
    /// One of `lodestone list models`, or the path of a URDF, xacro or model YAML file.
    #[serde(rename = "model")]
    #[schemars(with = "Option<String>")]
    #[schemars(extend("examples" = ["astrobee", "astrobee_rings", "astrobee_arm", "emff_sat"]))]
    _model: Option<IgnoredAny>,
    /// The arguments of the model's xacro file, by name.
    xacro_args: IndexMap<String, Value>,
    /// The body's shape, in place of a model. Its mass fills the shape evenly.
    shape: Option<ShapeSpec>,
    /// The mass, in kg, in place of the model's. On a body with joints it is the root link's.
    mass_kg: Option<f64>,
    /// The centre of mass in the root link's frame, in m, in place of the model's.
    #[schemars(with = "Option<[f64; 3]>")]
    com_m: Option<Vec3>,
    /// The inertia about the centre of mass, by rows, in kg·m², in place of the model's.
    inertia_kg_m2: Option<[[f64; 3]; 3]>,
    /// Whether the root link never moves, and so needs no mass. By default that holds only for a
    /// URDF whose root is a massless `world` link, or has no mass with all that is fixed to it.
    fixed: Option<bool>,
}

impl Part for MassAndShapeKeys {
    fn defaults() -> Value {
        json!({"xacro_args": {}})
    }

    fn add_links(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        draft.urdf = self.urdf(draft)?;
        check_version(self.version)?;
        draft.builder.warnings.extend(draft.urdf.warnings.clone());
        for (frame, link) in draft.urdf.links.iter().enumerate() {
            for visual in link.visuals.clone() {
                draft.body.visuals.push(Visual { frame, ..visual });
            }
        }
        Ok(())
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let mechanism = &mut draft.body.mechanism;
        let is_anchored = self.is_anchored(&draft.urdf, mechanism);
        let is_massless =
            self.shape.is_none() && self.mass_kg.is_none() && mechanism.root().mass.mass_kg == 0.0;
        mechanism.fixed = self.fixed.unwrap_or(is_anchored || is_massless);
        if is_massless && !is_anchored && self.fixed.is_none() {
            let root = &draft.urdf.links[0].name;
            let cause =
                "it has no mass, so the body is fixed; give mass_kg and inertia_kg_m2 to free it";
            draft
                .builder
                .warnings
                .insert(draft.urdf.warning("link", root, cause));
        }
        self.set_root_mass(mechanism)
    }

    fn refuse_unused_keys(&self, draft: &BodyDraft) -> Result<(), KeyError> {
        if self.shape.is_some() {
            let cause = "this body has a shape, and no xacro file";
            draft.refuse_keys(&["xacro_args"], &[], cause)?;
        }
        Ok(())
    }
}

impl MassAndShapeKeys {
    /// Returns the model's URDF, or one with a single link that has the body's shape.
    fn urdf(&self, draft: &mut BodyDraft) -> Result<Rc<Urdf>, KeyError> {
        let models = &mut draft.builder.models;
        let Some(spec) = &self.shape else {
            return match &draft.urdf_file {
                Some(file) => Ok(models.urdf(file, &self.xacro_args)?),
                None => refuse("", "a body needs a model or a shape"),
            };
        };
        let keys = draft.layers.at("shape");
        let shape = spec.build(&keys, &mut models.archive).at_key("shape")?;
        if spec.link.is_some() || spec.material.is_some() {
            let cause = "`link` and `material` go with an entry of `shapes`; \
                         a body's `material` stands beside its `shape`";
            return refuse("shape", cause);
        }
        if draft.urdf_file.is_some() {
            return refuse("shape", "a body has a URDF model or a shape, not both");
        }
        let is_plane = shape
            .colliders
            .iter()
            .any(|piece| piece.shape == Shape::Plane);
        if is_plane && self.fixed != Some(true) {
            return refuse("shape", "a plane has no end, so its body must be `fixed`");
        }
        let mass_kg = self.mass_kg.unwrap_or(0.0);
        let urdf = Urdf::from_shape(shape.colliders, shape.visuals, mass_kg);
        Ok(Rc::new(urdf))
    }

    /// Returns whether the root is ROS's `world` link, or a massless base that a joint hangs from.
    fn is_anchored(&self, urdf: &Urdf, mechanism: &Mechanism) -> bool {
        let root = &urdf.links[0];
        let is_world = root.name == "world" && root.mass.mass_kg == 0.0;
        let is_bare_base = mechanism.root().mass.mass_kg == 0.0 && mechanism.links.len() > 1;
        is_world || (is_bare_base && self.mass_kg.is_none())
    }

    fn set_root_mass(&self, mechanism: &mut Mechanism) -> Result<(), KeyError> {
        let has_joints = mechanism.links.len() > 1;
        let mass = &mut mechanism.links[0].mass;
        mass.mass_kg = self.mass_kg.unwrap_or(mass.mass_kg);
        mass.com_m = check::position("com_m", self.com_m.unwrap_or(mass.com_m))?;
        if let Some(rows) = self.inertia_kg_m2 {
            mass.inertia_kg_m2 = Mat3::from(rows).transpose();
        }
        let has_no_mass = self.mass_kg.is_none() && mass.mass_kg == 0.0;
        let checked = if has_joints {
            mass.check_part()
        } else {
            mass.check()
        };
        match checked {
            Ok(()) => Ok(()),
            Err(_) if has_no_mass && (mechanism.fixed || has_joints) => Ok(()),
            Err(_) if has_no_mass => refuse("", "a body that is not `fixed` needs mass_kg"),
            Err(cause @ MassError::Mass(_)) => refuse("mass_kg", cause),
            Err(cause) => refuse("inertia_kg_m2", cause),
        }
    }
}
