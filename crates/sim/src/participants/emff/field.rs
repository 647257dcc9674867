//! The magnetic field at a point, and the magnetometers that read it.
//!
//! Where a field has no value, the error is the body in whose coil or magnet the point lies.

use super::induced::InducedStart;
use super::sources::PlacedSources;
use super::summation::try_each;
use super::{EmffReport, HeldLoads};
use crate::sensors::{MountedSensor, SensorError, SensorInputs, sampled_by_emff};
use lodestone_model::World;
use lodestone_physics::magnetics::{Coil, CoilModel};
use lodestone_physics::{BodyId, BodyState, LinkId, Vec3, with_body_ids};

/// The world's magnetometers, each with its latest reading.
#[derive(Clone, Debug)]
pub struct Magnetometers(Vec<(MountedSensor, Option<Vec3>)>);

impl Magnetometers {
    /// Mounts the magnetometer of each body that has one.
    pub fn new(world: &World) -> Result<Self, SensorError> {
        let mut magnetometers = Vec::new();
        for (id, body) in world.present() {
            if let Some(sensor) = sampled_by_emff(body)? {
                magnetometers.push((MountedSensor::new(world, id, sensor)?, None));
            }
        }
        Ok(Self(magnetometers))
    }

    /// Samples each magnetometer where it would coast to by mid-tick, into its body's report.
    /// `held` must have the mean currents of these sources, and be arranged for them.
    pub(super) fn read(
        &mut self,
        sources: &PlacedSources,
        held: &HeldLoads,
        induced: Option<&InducedStart>,
        reports: &mut [EmffReport],
    ) -> Result<(), SensorError> {
        let PlacedSources { world, tick, .. } = *sources;
        let field_t = |body: BodyId, point_m: Vec3| {
            Ok(reports[body].field.mid_tick_t + field_of_sources_t(sources, held, body, point_m)?)
        };
        let is_parallel = held.summation.is_parallel();
        try_each(is_parallel, &mut self.0, |_, (sensor, reading)| {
            let inputs = SensorInputs {
                world,
                frame: world.settings.environment.frame(world.time_s(tick.index)),
                tick: tick.index,
                step_s: world.tick_s(),
                states: &tick.states,
                contacts: &tick.last_step,
                answers: None,
                thrust_n: &|_| Vec3::zeros(),
                field_t: &field_t,
            };
            let mechanism = &world.bodies[sensor.body].mechanism;
            let com_m = mechanism.links[sensor.mount.link.0].mass.com_m;
            let mut link = sensor.link_state(world, &tick.states);
            let at_start = link.pose * sensor.mount.link_from_frame;
            link.pose = link.extrapolated_pose(com_m, 0.5 * inputs.step_s);
            *reading = sensor.sample_at(&inputs, &link)?.magnetic_field_t();
            // Iron and eddy currents are known only as the tick begins.
            if let (Some(reading), Some(induced)) = (reading, induced) {
                *reading +=
                    at_start.rotation.inverse() * induced.field_t(at_start.translation.vector);
            }
            Ok::<_, SensorError>(())
        })?;
        for (sensor, reading) in &self.0 {
            reports[sensor.body].field_t = *reading;
        }
        Ok(())
    }
}

/// Returns the field of the placed sources at a point on the body `observer`.
fn field_of_sources_t(
    sources: &PlacedSources,
    held: &HeldLoads,
    observer: BodyId,
    point_m: Vec3,
) -> Result<Vec3, BodyId> {
    let mut near = FieldSum::new(sources.world, observer, point_m);
    let mut add_near = |index: usize| {
        let source = &sources.list[index];
        near.add(source.body, source.coil(), held.mean_currents_a[index]);
    };
    let mut far_t = Vec3::zeros();
    if let Some(multipoles) = held.summation.multipoles() {
        far_t = multipoles.far_field(point_m, add_near);
    } else {
        for index in 0..sources.list.len() {
            add_near(index);
        }
    }
    Ok(near.field_t? + far_t)
}

/// Returns the field of the world, the coils and the magnets at a point on the body `observer`, with the bodies as a tick has them.
/// Each coil has the mean current that `reports` give it, or none if they lack it.
pub fn magnetic_field_t(
    world: &World,
    tick: u64,
    states: &[BodyState],
    reports: &[EmffReport],
    observer: BodyId,
    point_m: Vec3,
) -> Result<Vec3, BodyId> {
    let mut sum = FieldSum::new(world, observer, point_m);
    for (id, body) in with_body_ids(&world.bodies) {
        let placed = |link: LinkId, coil: &Coil| {
            coil.transformed(&body.mechanism.link_state(&states[id], link).pose)
        };
        if let Some(report) = reports.get(id.0) {
            for (mounted, reading) in body.coils.iter().zip(&report.coils) {
                sum.add(
                    id,
                    &placed(mounted.link, &mounted.coil),
                    reading.mean_current_a,
                );
            }
        }
        for (link, coil) in &body.magnets {
            sum.add(id, &placed(*link, coil), 1.0);
        }
    }
    Ok(world
        .settings
        .environment
        .field_t(world.time_s(tick), point_m)
        + sum.field_t?)
}

/// A sum of the fields of coils at one point on the body `observer`.
struct FieldSum {
    model: CoilModel,
    observer: BodyId,
    point_m: Vec3,
    field_t: Result<Vec3, BodyId>,
}

impl FieldSum {
    fn new(world: &World, observer: BodyId, point_m: Vec3) -> Self {
        Self {
            model: world.settings.emff.model,
            observer,
            point_m,
            field_t: Ok(Vec3::zeros()),
        }
    }

    /// Adds the field of a coil of `body`. The coil is in world axes.
    #[inline]
    fn add(&mut self, body: BodyId, coil: &Coil, current_a: f64) {
        // A point model would be far out among a body's own coils.
        let model = if body == self.observer {
            CoilModel::Exact
        } else {
            self.model
        };
        if current_a != 0.0
            && let Ok(sum_t) = self.field_t
        {
            self.field_t = match model.field(coil, self.point_m) {
                Ok(per_ampere_t) => Ok(sum_t + per_ampere_t * current_a),
                Err(_) => Err(body),
            };
        }
    }
}
