//! The keys `springs`, `bushings`, `loops`, `gears`, `tyres` and `inputs`.

use super::Assembly;
use super::joints::or_automatic;
use super::keys::{BushingSpec, CouplingSpec, EndSpec, GearSpec, SpringSpec, TyreSpec};
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::check;
use lodestone_model::check::{each, matches, not_negative, positive};
use lodestone_physics::multibody::{
    Attachment, Bushing, Gear, LineSpring, Loop, SpringDamper, Tyre,
};
use lodestone_physics::{Pose, Quat, Vec3};

/// Constraints cost the cube of their number in every step.
const MAX_ELEMENTS: usize = 200;

fn rates(prefix: &str, stiffness: f64, damping: f64) -> Result<SpringDamper, Fault> {
    Ok(SpringDamper {
        stiffness: not_negative(&format!("{prefix}stiffness"), stiffness)?,
        damping: not_negative(&format!("{prefix}damping"), damping)?,
    })
}

/// The shortest turn from x to `axis`.
fn facing(axis: Vec3) -> Result<Quat, Fault> {
    let axis = check::direction("axis", axis)?;
    Ok(Quat::rotation_between(&Vec3::x(), &axis)
        .unwrap_or(Quat::new(Vec3::z() * std::f64::consts::PI)))
}

impl Assembly<'_> {
    pub(super) fn add_elements(&mut self) -> Result<(), Fault> {
        let (spec, most) = (self.spec, ("a model", MAX_ELEMENTS));
        let line_springs = each("springs", spec.springs, most, |_, spring| {
            self.spring(spring)
        })?;
        let bushings = each("bushings", spec.bushings, most, |_, bushing| {
            self.bushing(bushing)
        })?;
        let loops = each("loops", spec.loops, most, |name, closure| {
            let coupling = closure
                .coupling
                .map(CouplingSpec::coupling)
                .transpose()
                .under("coupling")?;
            Ok(Loop {
                name: name.into(),
                ends: self.ends(&closure.from, &closure.to)?.0,
                kind: closure.kind,
                coupling,
            })
        })?;
        let gears = each("gears", spec.gears, most, |name, gear| {
            self.gear(name, gear)
        })?;
        let tyres = each("tyres", spec.tyres, most, |pattern, tyre| {
            self.tyres(pattern, tyre)
        })?
        .concat();
        if let Some(name) = spec.inputs.keys().find(|name| self.axis(name).is_ok()) {
            return Err(Fault::new(
                &format!("inputs.{name}"),
                "duplicate name: a joint is called this too",
            ));
        }

        let linkage = &mut self.mechanism.linkage;
        (
            linkage.line_springs,
            linkage.bushings,
            linkage.loops,
            linkage.tyres,
        ) = (line_springs, bushings, loops, tyres);
        linkage.gears.extend(gears);
        (linkage.inputs, self.state.inputs) = spec.inputs.clone().into_iter().unzip();
        Ok(())
    }

    /// What `to` leaves out is taken so that the frames coincide with every joint at zero.
    /// Also returns how far apart they are then.
    fn ends(&self, from: &EndSpec, to: &EndSpec) -> Result<([Attachment; 2], f64), Fault> {
        let (a, b) = (
            self.frame(&from.link).under("from.link")?,
            self.frame(&to.link).under("to.link")?,
        );
        if self.frames[a].link == self.frames[b].link {
            return Err(Fault::new(
                "to.link",
                format!("'{}' and '{}' are one rigid part", from.link, to.link),
            ));
        }
        let place = |end: &EndSpec, otherwise: Pose| -> Result<Pose, Fault> {
            let position = check::position(
                "position_m",
                end.position_m.unwrap_or(otherwise.translation.vector),
            )?;
            Ok(Pose::from_parts(
                position.into(),
                end.axis.map_or(Ok(otherwise.rotation), facing)?,
            ))
        };
        let on_a = place(from, Pose::identity()).under("from")?;
        let coincident = self.zero_poses[b].inverse() * self.zero_poses[a] * on_a;
        let on_b = place(to, coincident).under("to")?;
        Ok((
            [self.attach(a, on_a), self.attach(b, on_b)],
            (on_b.translation.vector - coincident.translation.vector).norm(),
        ))
    }

    fn attach(&self, frame: usize, pose: Pose) -> Attachment {
        Attachment {
            link: self.frames[frame].link,
            link_from_frame: self.frames[frame].link_from_frame * pose,
        }
    }

    fn spring(&self, spec: &SpringSpec) -> Result<LineSpring, Fault> {
        for (key, end) in [("from.axis", &spec.from), ("to.axis", &spec.to)] {
            if end.axis.is_some() {
                return Err(Fault::new(
                    key,
                    "a spring acts along the line between its ends; a bushing has axes",
                ));
            }
        }
        let to = EndSpec {
            link: spec.to.link.clone(),
            position_m: Some(spec.to.position_m.unwrap_or_default()),
            axis: None,
        };
        let (ends, length_m) = self.ends(&spec.from, &to)?;
        let rest_length_m = match (spec.rest_length_m, spec.preload_n) {
            (Some(_), Some(_)) => {
                return Err(Fault::new(
                    "preload_n",
                    "give rest_length_m or preload_n, not both",
                ));
            }
            (_, Some(preload_n)) => length_m + preload_n / positive("stiffness", spec.stiffness)?,
            (given, None) => not_negative("rest_length_m", given.unwrap_or(length_m))?,
        };
        Ok(LineSpring {
            ends,
            rest_length_m,
            rates: rates("", spec.stiffness, spec.damping)?,
        })
    }

    fn bushing(&self, spec: &BushingSpec) -> Result<Bushing, Fault> {
        let [x, y, z] = [0, 1, 2].map(|axis| rates("", spec.stiffness[axis], spec.damping[axis]));
        Ok(Bushing {
            ends: self.ends(&spec.from, &spec.to)?.0,
            linear: [x?, y?, z?],
            twist: rates("twist_", spec.twist_stiffness, spec.twist_damping)?,
            swing: rates("swing_", spec.swing_stiffness, spec.swing_damping)?,
        })
    }

    fn gear(&self, name: &str, spec: &GearSpec) -> Result<Gear, Fault> {
        let term = |(joint, &ratio): (&String, &f64)| {
            Ok((self.axis(joint).under(joint).under("joints")?, ratio))
        };
        let terms: Vec<(usize, f64)> =
            spec.joints.iter().map(term).collect::<Result<_, Fault>>()?;
        let inputs = self.spec.inputs;
        let input = |key: &str, name: &Option<String>| {
            let find = |name: &String| {
                inputs
                    .get_index_of(name)
                    .ok_or_else(|| unknown("input", name, inputs.keys().map(String::as_str)))
            };
            name.as_ref().map(find).transpose().under(key)
        };
        if terms.iter().all(|term| term.1 == 0.0) {
            return Err(Fault::new(
                "joints",
                "a gear needs a joint whose factor is not zero",
            ));
        } else if spec.capacity.is_none()
            && (spec.engaged_by.is_some() || spec.shifted_by.is_some())
        {
            return Err(Fault::new(
                "",
                "a gear that is engaged or shifted needs a capacity, to slip at",
            ));
        } else if spec.shifted_by.is_some() == spec.ratios.is_empty() {
            return Err(Fault::new("", "shifted_by and ratios go together"));
        }
        let given = SpringDamper {
            stiffness: or_automatic("stiffness", spec.stiffness)?,
            damping: or_automatic("damping", spec.damping)?,
        };
        Ok(Gear {
            name: name.into(),
            terms,
            offset: spec.offset,
            rates: (given != SpringDamper::default() || spec.capacity.is_some()).then_some(given),
            capacity: spec
                .capacity
                .map(|capacity| positive("capacity", capacity))
                .transpose()?,
            engaged_by: input("engaged_by", &spec.engaged_by)?,
            shifted_by: input("shifted_by", &spec.shifted_by)?
                .map(|input| (input, spec.ratios.clone())),
        })
    }

    fn tyres(&self, pattern: &str, spec: &TyreSpec) -> Result<Vec<Tyre>, Fault> {
        let wheels: Vec<usize> = (0..self.frames.len())
            .filter(|&frame| matches(pattern, &self.frames[frame].name))
            .collect();
        if wheels.is_empty() {
            self.frame(pattern).under("")?;
        }
        let tyre = |frame: usize| {
            Ok(Tyre {
                hub: self.attach(
                    frame,
                    Pose::from_parts(Vec3::zeros().into(), facing(spec.axis)?),
                ),
                radius_m: check::length("radius_m", spec.radius_m)?,
                vertical: rates("", positive("stiffness", spec.stiffness)?, spec.damping)?,
                slip_stiffness_n: [
                    positive("slip_stiffness_n", spec.slip_stiffness_n)?,
                    positive("cornering_stiffness_n_rad", spec.cornering_stiffness_n_rad)?,
                ],
                relaxation_m: check::length("relaxation_m", spec.relaxation_m)?,
                friction: not_negative("friction", spec.friction)?,
            })
        };
        wheels.into_iter().map(tyre).collect()
    }
}
