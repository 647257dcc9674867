//! A stored body, with its coils, devices and flight hardware.

use crate::convert::{Stores, stored};
use crate::mechanism::{StoredBodyState, StoredMassProperties, StoredMechanism};
use crate::shape::StoredVisual;
use crate::world::StoredSpawnOrigin;
use indexmap::IndexMap;
use lodestone_flight::{Allocator, Arm, FlightParams, Manipulator, Navigation, Sensors, Vehicle};
use lodestone_model::{
    Battery, Body, Devices, Frame, MountedCoil, MountedImu, SensorSpecs, Start, Surfaces,
};
use lodestone_physics::contact::Material;
use lodestone_physics::fans::Fans;
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{Coil, Drive};
use lodestone_physics::{Pose, Thruster, Vec3, Wheel, Wrench};

stored! {
    /// One body, in a world or in the command that spawns it.
    struct StoredBody for Body {
        name = name: String,
        mechanism = mechanism: StoredMechanism,
        frames = frames: Vec<StoredFrame>,
        coils = coils: Vec<StoredMountedCoil>,
        devices = devices: StoredDevices,
        vehicle = vehicle: Option<StoredVehicle>,
        material = material: Option<String>,
        surfaces = surfaces: StoredSurfaces,
        collide = collide: bool,
        drag_area_m2 = drag_area_m2: f64,
        start = start: StoredStart,
        is_deleted = is_deleted: bool,
        visuals = visuals: Vec<StoredVisual>,
        origin = origin: Option<Box<StoredSpawnOrigin>>,
    }

    /// A named frame on a link.
    struct StoredFrame for Frame {
        name = name: String,
        link = link: usize,
        link_from_frame = link_from_frame: Pose,
    }

    /// The materials of a body's surfaces.
    struct StoredSurfaces for Surfaces {
        further = further: Vec<String>,
        materials = materials: IndexMap<String, Material>,
    }

    /// The state and modes in which a body enters the simulation.
    struct StoredStart for Start {
        state = state: StoredBodyState,
        rpy_deg = rpy_deg: Vec3,
        coil_current_a = coil_current_a: Vec<f64>,
        coil_drive = coil_drive: Vec<StoredCoilDrive>,
        flight_mode = flight_mode: String,
        holding = holding: bool,
    }

    /// A coil on a link, with its limit and its circuit.
    struct StoredMountedCoil for MountedCoil {
        link = link: usize,
        coil = coil: StoredCoil,
        max_current_a = max_current_a: Option<f64>,
        circuit = circuit: Option<StoredCircuit>,
    }

    /// The geometry and turns of a circular coil.
    struct StoredCoil for Coil {
        centre_m = centre_m: Vec3,
        axis = axis: Vec3,
        radius_m = radius_m: f64,
        turns = turns: f64,
        winding_radius_m = winding_radius_m: f64,
    }

    /// The electrical circuit of a coil.
    struct StoredCircuit for Circuit {
        resistance_ohm = resistance_ohm: f64,
        inductance_h = inductance_h: f64,
        capacitors_f = capacitors_f: Vec<f64>,
        max_voltage_v = max_voltage_v: Option<f64>,
    }

    /// The current that is asked of a coil, or the load across it.
    struct StoredCoilDrive for Drive {
        current_a = current_a: f64,
        frequency_hz = frequency_hz: f64,
        phase_rad = phase_rad: f64,
        load_ohm = load_ohm: f64,
    }

    /// The devices that any body may carry.
    struct StoredDevices for Devices {
        magnets = magnets: Vec<(usize, StoredCoil)>,
        wheels = wheels: Vec<Wheel>,
        sensors = sensors: SensorSpecs,
        battery = battery: Option<Battery>,
        manipulator = manipulator: Option<StoredManipulator>,
        imu = imu: Option<StoredImu>,
    }

    /// The mount and noise of an inertial measurement unit.
    struct StoredImu for MountedImu {
        link = link: Option<String>,
        link_from_sensor = link_from_sensor: Pose,
        errors = errors: Sensors,
    }

    /// The axes, tip and limits of an arm that is steered by its tip.
    struct StoredManipulator for Manipulator {
        axes = axes: Vec<usize>,
        tip = tip: (usize, Pose),
        brakes = brakes: Option<usize>,
        max_speed_m_s = max_speed_m_s: f64,
        max_rate_rad_s = max_rate_rad_s: f64,
        max_lag_rad = max_lag_rad: f64,
    }

    /// A robot as its flight software knows it.
    struct StoredVehicle for Vehicle {
        mass = mass: StoredMassProperties,
        fans = fans: Fans,
        thrusters = thrusters: Vec<Thruster>,
        allocator = allocator: StoredAllocator,
        params = params: FlightParams,
        navigation = navigation: Navigation,
        body_from_imu = body_from_imu: Pose,
        arm = arm: Option<[usize; 3]>,
    }

    /// The map from a wrench to the thrusts of a robot's nozzles.
    struct StoredAllocator for Allocator {
        rows = rows: Vec<StoredWrench>,
        groups = groups: Vec<Vec<usize>>,
        com_m = com_m: Vec3,
        normal = normal: Option<Vec3>,
    }

    /// A force and a torque.
    struct StoredWrench for Wrench {
        force = force: Vec3,
        torque = torque: Vec3,
    }
}

/// A perching arm is stored as the indices of its three axes.
impl Stores<Arm> for [usize; 3] {
    fn store(Arm(axes): &Arm) -> Self {
        *axes
    }

    fn load(&self) -> Arm {
        Arm(*self)
    }
}
