//! A body's keys. A model's YAML file takes the same ones, and a scenario overrides them.

mod builder;
mod needs;

pub use builder::BodyBuilder;

use super::fittings::{Chassis, LatchSpec, PortSpec, SensorSpec};
use super::hardware::{
    ArmSpec, MountSpec, checked_fans, checked_thrusters, checked_wheels, wheel_states,
};
use super::linkage::{
    Assembly, BushingSpec, CouplingSpec, FlexibleSpec, FormalismSpec, GearSpec, JointSpec,
    LinkageKeys, LoopSpec, SpringSpec, TyreSpec,
};
use super::magnetic::{CoilSpec, DriveSpec, MagnetSpec, MagnetometerSpec, checked_battery};
use super::manipulator::ManipulatorSpec;
use super::shapes::ShapeSpec;
use super::surfaces::{Built, Dresser};
use indexmap::IndexMap;
use lodestone_files::urdf::Urdf;
use lodestone_flight::{Allocator, Arm, FlightParams, Hull, Imu, Navigation, Vehicle, Zones};
use lodestone_input::{Fault, Under};
use lodestone_model::{
    Battery, Body, Devices, Frame, Start, Surfaces, Visual, World, check, check_flight,
    check_flight_for,
};
use lodestone_physics::contact::{Material, Shape};
use lodestone_physics::fans::Fans;
use lodestone_physics::{
    BodyState, MassError, MassProperties, Mat3, Mechanism, Pose, Quat, Thruster, Vec3, Wheel,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

const MAX_COILS: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BodySpec {
    version: Option<u32>,
    /// Followed before the rest is read.
    #[serde(rename = "model")]
    _model: Option<IgnoredAny>,
    shape: Option<ShapeSpec>,
    mass_kg: Option<f64>,
    com_m: Option<Vec3>,
    inertia_kg_m2: Option<[[f64; 3]; 3]>,
    fixed: Option<bool>,
    material: Option<String>,
    materials: IndexMap<String, Material>,
    /// By link.
    link_materials: IndexMap<String, String>,
    shapes: IndexMap<String, ShapeSpec>,
    ports: IndexMap<String, PortSpec>,
    latches: IndexMap<String, LatchSpec>,
    load_sensors: IndexMap<String, SensorSpec>,
    collide: bool,
    drag_area_m2: f64,
    coils: Vec<CoilSpec>,
    magnets: Vec<MagnetSpec>,
    magnetometer: Option<MagnetometerSpec>,
    battery: Option<Battery>,
    wheels: Vec<Wheel>,
    fans: Option<Fans>,
    thrusters: Vec<Thruster>,
    navigation: Option<Navigation>,
    imu: Option<MountSpec>,
    arm: Option<ArmSpec>,
    manipulator: Option<ManipulatorSpec>,
    mobility: FlightParams,
    position_m: [f64; 3],
    orientation: [f64; 4],
    /// A further turn, about the body's own z, y and x in that order.
    rpy_deg: [f64; 3],
    velocity_m_s: [f64; 3],
    body_rate_rad_s: [f64; 3],
    coil_current_a: Option<Vec<f64>>,
    coil_drive: Option<Vec<DriveSpec>>,
    wheel_momentum_n_m_s: Option<Vec<f64>>,
    propulsion: Option<Propulsion>,
    flight_mode: Option<String>,
    xacro_args: IndexMap<String, Value>,
    formalism: FormalismSpec,
    /// By the link that each begins at.
    subsystems: IndexMap<String, FormalismSpec>,
    /// For the joints of a subsystem of couplings.
    coupling: CouplingSpec,
    joints: IndexMap<String, JointSpec>,
    springs: IndexMap<String, SpringSpec>,
    bushings: IndexMap<String, BushingSpec>,
    loops: IndexMap<String, LoopSpec>,
    gears: IndexMap<String, GearSpec>,
    tyres: IndexMap<String, TyreSpec>,
    flexible: IndexMap<String, FlexibleSpec>,
    inputs: IndexMap<String, f64>,
    max_step_s: Option<f64>,
    max_turn_rad: Option<f64>,
    step_tolerance: Option<f64>,
    #[serde(default)]
    adaptive_steps: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Propulsion {
    Hold,
    Idle,
}

impl BodySpec {
    fn body(
        &self,
        world: &World,
        name: &str,
        urdf: &Urdf,
        shapes: Vec<Built>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Body, Fault> {
        lodestone_input::check_version(self.version)?;
        let mut assembly = Assembly::new(self.linkage_keys(), urdf)?;
        let fixed = self.fixed.unwrap_or(assembly.is_anchored());
        let links = &mut assembly.mechanism.links;
        links[0].mass = self.root_mass(links[0].mass, fixed, links.len() > 1)?;
        assembly.mechanism.fixed = fixed;
        let mut state = self.state(fixed, &urdf.start)?;
        assembly.finish(&mut state, world.tick_s())?;
        let Assembly {
            mut mechanism,
            frames,
            warnings: own_warnings,
            ..
        } = assembly;
        warnings.extend(own_warnings);

        if self.coils.len() + self.magnets.len() > MAX_COILS {
            return Err(Fault::new(
                "coils",
                format!("a body has at most {MAX_COILS} coils and magnets"),
            ));
        }
        let mut coils = Vec::new();
        for (index, spec) in self.coils.iter().enumerate() {
            let (coil, housing) = spec.mount(&frames).under(&format!("coils.{index}"))?;
            mechanism.links[coil.link.0].colliders.extend(housing);
            coils.push(coil);
        }
        let coil_current_a = self
            .coil_current_a
            .clone()
            .unwrap_or_else(|| vec![0.0; coils.len()]);
        check::currents(name, coils.len(), &coil_current_a).under("coil_current_a")?;
        let coil_drive = self.coil_drive.as_deref().map(DriveSpec::drives);
        if let Some(drives) = &coil_drive {
            let both = self.coil_current_a.as_ref().map_or(Ok(()), |_| {
                Err("give this or coil_current_a, not both".into())
            });
            both.and(check::drives(
                name,
                coils.len(),
                drives,
                world.settings.emff.circuits,
            ))
            .under("coil_drive")?;
        }
        let mut devices = self.devices(&frames, &mechanism)?;
        state.wheels = wheel_states(&devices.wheels, self.wheel_momentum_n_m_s.as_ref())
            .under("wheel_momentum_n_m_s")?;

        let surfaces = Surfaces {
            further: Vec::new(),
            materials: self.materials.clone(),
        };
        let mut dresser = Dresser {
            frames: &frames,
            mechanism: &mut mechanism,
            of_world: &world.settings.materials,
            surfaces,
        };
        let shapes = self
            .shapes
            .iter()
            .zip(shapes)
            .map(|((name, spec), built)| (name, spec, built));
        let (further_looks, surfaces) = (
            dresser.dress(self.material.as_ref(), &self.link_materials, shapes)?,
            dresser.surfaces,
        );
        let chassis = Chassis {
            urdf,
            frames: &frames,
            mechanism: &mechanism,
        };
        mechanism.fittings = chassis.fittings(&self.ports, &self.latches, &self.load_sensors)?;

        let environment = &world.settings.environment;
        if environment.air_bearing
            && !check::is_in_plane(state.velocity_world, state.angular_velocity_world)
        {
            return Err(Fault::new(
                "",
                "on an air bearing a body moves along x and y, and turns about z",
            ));
        }
        let root_from_imu = self
            .imu
            .as_ref()
            .map(MountSpec::pose)
            .transpose()
            .under("imu")?;
        let arm = self
            .arm
            .as_ref()
            .map(|arm| arm.axes(&mechanism))
            .transpose()
            .under("arm")?;
        let vehicle = self
            .vehicle(
                &mechanism,
                &state,
                environment.air_bearing,
                root_from_imu,
                arm,
            )?
            .filter(|_| !fixed);
        if vehicle.is_none() {
            check_flight(&self.mobility).under("mobility")?;
            devices.imu = root_from_imu.map(|root_from_sensor| Imu {
                root_from_sensor,
                sensors: self.mobility.sensors,
            });
        }
        let room = vehicle
            .as_ref()
            .map(|_| Hull::of(&mechanism, &state).bounds(&state.pose));
        let objection = room.and_then(|bounds| Zones::new(&environment.zones).objection(&bounds));
        warnings.extend(objection.map(|objection| format!("{name} {objection}")));
        let (flight_mode, gear) = self.start_mode(vehicle.is_some())?;
        state.fans = vehicle
            .as_ref()
            .map(|vehicle| vehicle.propulsion().steady(gear))
            .unwrap_or_default();
        let holding = gear > 0 && self.propulsion != Some(Propulsion::Idle);
        let links = urdf.links.iter().enumerate();
        let visuals = links.flat_map(|(frame, link)| {
            link.visuals.iter().map(move |own| Visual {
                frame,
                ..own.clone()
            })
        });
        Ok(Body {
            name: name.into(),
            mechanism,
            frames,
            coils,
            devices,
            vehicle,
            material: self.material.clone(),
            surfaces,
            collide: self.collide,
            drag_area_m2: check::not_negative("drag_area_m2", self.drag_area_m2)?,
            start: Start {
                state,
                rpy_deg: self.rpy_deg.into(),
                coil_current_a,
                coil_drive: coil_drive.unwrap_or_default(),
                flight_mode,
                holding,
            },
            is_deleted: false,
            visuals: visuals.chain(further_looks).collect(),
            origin: None,
        })
    }

    fn linkage_keys(&self) -> LinkageKeys<'_> {
        LinkageKeys {
            mass_kg: self.mass_kg,
            formalism: self.formalism,
            subsystems: &self.subsystems,
            coupling: self.coupling,
            joints: &self.joints,
            springs: &self.springs,
            bushings: &self.bushings,
            loops: &self.loops,
            gears: &self.gears,
            tyres: &self.tyres,
            flexible: &self.flexible,
            inputs: &self.inputs,
            max_step_s: self.max_step_s,
            max_turn_rad: self.max_turn_rad,
            step_tolerance: self.step_tolerance,
            adaptive_steps: self.adaptive_steps,
        }
    }

    fn devices(&self, frames: &[Frame], mechanism: &Mechanism) -> Result<Devices, Fault> {
        let magnets = self
            .magnets
            .iter()
            .enumerate()
            .map(|(index, own)| own.mount(frames).under(&format!("magnets.{index}")));
        Ok(Devices {
            magnets: magnets.collect::<Result<_, _>>()?,
            wheels: checked_wheels(self.wheels.clone()).under("wheels")?,
            magnetometer: self
                .magnetometer
                .as_ref()
                .map(MagnetometerSpec::mount)
                .transpose()
                .under("magnetometer")?,
            battery: self
                .battery
                .map(|battery| checked_battery(battery, &self.coils))
                .transpose()
                .under("battery")?,
            manipulator: self
                .manipulator
                .as_ref()
                .map(|own| own.build(frames, mechanism))
                .transpose()
                .under("manipulator")?,
            imu: None,
        })
    }

    fn links(&self, from_urdf: Option<Rc<Urdf>>, shape: Option<Built>) -> Result<Rc<Urdf>, Fault> {
        match (shape, from_urdf) {
            _ if self
                .shape
                .as_ref()
                .is_some_and(|own| own.link.is_some() || own.material.is_some()) =>
            {
                Err(Fault::new(
                    "shape",
                    "`link` and `material` go with an entry of `shapes`; a body's `material` stands beside its `shape`",
                ))
            }
            (None, Some(urdf)) => Ok(urdf),
            (Some(shape), None)
                if self.fixed != Some(true)
                    && shape.0.iter().any(|own| own.shape == Shape::Plane) =>
            {
                Err(Fault::new(
                    "shape",
                    "a plane has no end, so its body must be `fixed`",
                ))
            }
            (Some(shape), None) => Ok(Rc::new(Urdf::of_shape(shape, self.mass_kg.unwrap_or(0.0)))),
            (Some(_), Some(_)) => Err(Fault::new(
                "shape",
                "a body has a URDF model or a shape, not both",
            )),
            (None, None) => Err(Fault::new("", "a body needs a model or a shape")),
        }
    }

    fn root_mass(
        &self,
        own: MassProperties,
        fixed: bool,
        has_joints: bool,
    ) -> Result<MassProperties, Fault> {
        let mass = MassProperties {
            mass_kg: self.mass_kg.unwrap_or(own.mass_kg),
            com_m: check::position("com_m", self.com_m.unwrap_or(own.com_m))?,
            inertia_kg_m2: self
                .inertia_kg_m2
                .map_or(own.inertia_kg_m2, |rows| Mat3::from(rows).transpose()),
        };
        let unweighed = self.mass_kg.is_none() && mass.mass_kg == 0.0;
        match if has_joints {
            mass.check_part()
        } else {
            mass.check()
        } {
            Ok(()) => Ok(mass),
            Err(_) if (fixed || has_joints) && unweighed => Ok(mass),
            Err(_) if unweighed => Err(Fault::new("", "a body that is not `fixed` needs mass_kg")),
            Err(cause @ MassError::Mass(_)) => Err(Fault::new("mass_kg", cause)),
            Err(cause) => Err(Fault::new("inertia_kg_m2", cause)),
        }
    }

    fn has_propulsion(&self) -> bool {
        self.fans.is_some() || !self.thrusters.is_empty()
    }

    fn vehicle(
        &self,
        mechanism: &Mechanism,
        state: &BodyState,
        on_bearing: bool,
        root_from_imu: Option<Pose>,
        arm: Option<Arm>,
    ) -> Result<Option<Vehicle>, Fault> {
        if !self.has_propulsion() {
            return Ok(None);
        }
        let fans = self
            .fans
            .clone()
            .map(checked_fans)
            .transpose()
            .under("fans")?
            .unwrap_or_default();
        let (thrusters, mass) = (
            checked_thrusters(self.thrusters.clone()).under("thrusters")?,
            mechanism.locked_mass(state),
        );
        check_flight_for(&self.mobility, &fans).under("mobility")?;
        let normal = on_bearing.then(|| state.pose.rotation.inverse() * Vec3::z());
        let allocator = Allocator::new(
            lodestone_physics::Propulsion {
                fans: &fans,
                thrusters: &thrusters,
            },
            mass.com_m,
            normal,
        );
        Ok(Some(Vehicle {
            mass,
            allocator: allocator.under(if thrusters.is_empty() {
                "fans.modules"
            } else {
                "thrusters"
            })?,
            fans,
            thrusters,
            params: self.mobility.clone(),
            navigation: self.navigation.unwrap_or_default(),
            body_from_imu: root_from_imu.unwrap_or_default(),
            arm,
        }))
    }

    /// The flight mode at the start, and its gear.
    fn start_mode(&self, is_robot: bool) -> Result<(String, u8), Fault> {
        let idle = self
            .mobility
            .stopped_mode()
            .filter(|_| self.propulsion == Some(Propulsion::Idle));
        let name = self
            .flight_mode
            .as_ref()
            .or(idle)
            .unwrap_or(&self.mobility.default_mode);
        let gear = self.mobility.mode(name).under("flight_mode")?.gear;
        Ok((name.clone(), if is_robot { gear } else { 0 }))
    }

    fn state(&self, fixed: bool, offset: &Pose) -> Result<BodyState, Fault> {
        for (key, rate) in [
            ("velocity_m_s", self.velocity_m_s),
            ("body_rate_rad_s", self.body_rate_rad_s),
        ] {
            if fixed && rate != [0.0; 3] {
                return Err(Fault::new(key, "a fixed body cannot move"));
            }
            rate.iter()
                .try_for_each(|&part| check::between(key, part, -1e5, 1e5).map(drop))?;
        }
        let mut rotation = check::unit_quaternion(self.orientation).under("orientation")?;
        if self.rpy_deg != [0.0; 3] {
            self.rpy_deg
                .iter()
                .try_for_each(|&part| check::between("rpy_deg", part, -360.0, 360.0).map(drop))?;
            let [roll, pitch, yaw] = self.rpy_deg.map(f64::to_radians);
            rotation *= Quat::from_euler_angles(roll, pitch, yaw);
        }
        let pose = Pose::from_parts(
            check::position("position_m", self.position_m.into())?.into(),
            rotation,
        ) * offset;
        Ok(BodyState {
            pose,
            velocity_world: self.velocity_m_s.into(),
            angular_velocity_world: pose.rotation * Vec3::from(self.body_rate_rad_s),
            ..BodyState::default()
        })
    }
}
