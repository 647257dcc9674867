//! Propulsion, wheels, the IMU and the arm.

use lodestone_flight::Arm;
use lodestone_input::{Fault, Under};
use lodestone_model::check::{between, direction, length, positive};
use lodestone_model::{check, find_axis};
use lodestone_physics::fans::Fans;
use lodestone_physics::{Mechanism, Pose, Thruster, Vec3, Wheel, WheelState};
use serde::Deserialize;

const MAX_THRUSTERS: usize = 100;
const MAX_WHEELS: usize = 20;

/// On the root link.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MountSpec {
    #[serde(default)]
    pub position_m: Vec3,
    pub orientation: Option<[f64; 4]>,
}

impl MountSpec {
    pub fn pose(&self) -> Result<Pose, Fault> {
        check::pose(self.position_m, self.orientation)
    }
}

/// The names of joints.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmSpec {
    pan: String,
    tilt: String,
    gripper: String,
}

impl ArmSpec {
    pub fn axes(&self, mechanism: &Mechanism) -> Result<Arm, Fault> {
        let axis = |key, name: &String| find_axis(mechanism, name).under(key);
        let arm = Arm([
            axis("pan", &self.pan)?,
            axis("tilt", &self.tilt)?,
            axis("gripper", &self.gripper)?,
        ]);
        let has_range = mechanism.linkage.axes[arm.0[2]]
            .limits
            .is_some_and(|[shut, open]| shut < open);
        has_range.then_some(arm).ok_or_else(|| {
            Fault::new(
                "gripper",
                "this joint needs limits: it is shut at the lower, and open at the upper",
            )
        })
    }
}

/// Also makes the axes unit vectors.
pub fn checked_wheels(mut wheels: Vec<Wheel>) -> Result<Vec<Wheel>, Fault> {
    if wheels.len() > MAX_WHEELS {
        return Err(Fault::new(
            "",
            format!("a body has at most {MAX_WHEELS} wheels"),
        ));
    }
    for (index, wheel) in wheels.iter_mut().enumerate() {
        wheel.axis = direction(&format!("{index}.axis"), wheel.axis)?;
        between(
            &format!("{index}.max_torque_n_m"),
            wheel.max_torque_n_m,
            1e-9,
            1e6,
        )?;
        between(
            &format!("{index}.max_momentum_n_m_s"),
            wheel.max_momentum_n_m_s,
            1e-9,
            1e6,
        )?;
    }
    Ok(wheels)
}

pub fn wheel_states(
    wheels: &[Wheel],
    momenta: Option<&Vec<f64>>,
) -> Result<Vec<WheelState>, Fault> {
    let momenta = momenta.cloned().unwrap_or_else(|| vec![0.0; wheels.len()]);
    if momenta.len() != wheels.len() {
        return Err(Fault::new(
            "",
            format!(
                "there are {} wheel(s), but {} value(s)",
                wheels.len(),
                momenta.len()
            ),
        ));
    }
    let state = |(wheel, momentum): (&Wheel, f64)| {
        let momentum_n_m_s = between(
            "",
            momentum,
            -wheel.max_momentum_n_m_s,
            wheel.max_momentum_n_m_s,
        )?;
        Ok(WheelState {
            momentum_n_m_s,
            command_n_m: 0.0,
        })
    };
    wheels.iter().zip(momenta).map(state).collect()
}

/// Also makes the directions unit vectors.
pub fn checked_thrusters(mut thrusters: Vec<Thruster>) -> Result<Vec<Thruster>, Fault> {
    if thrusters.len() > MAX_THRUSTERS {
        return Err(Fault::new(
            "",
            format!("a body has at most {MAX_THRUSTERS} thrusters"),
        ));
    }
    for (index, thruster) in thrusters.iter_mut().enumerate() {
        check::position(&format!("{index}.position_m"), thruster.position_m)?;
        thruster.exhaust = direction(&format!("{index}.exhaust"), thruster.exhaust)?;
        between(&format!("{index}.thrust_n"), thruster.thrust_n, 1e-5, 1e6)?;
    }
    Ok(thrusters)
}

/// Also makes the directions unit vectors.
pub fn checked_fans(mut fans: Fans) -> Result<Fans, Fault> {
    positive("air_density_kg_m3", fans.air_density_kg_m3)?;
    length("impeller_diameter_m", fans.impeller_diameter_m)?;
    check::not_negative("impeller_inertia_kg_m2", fans.impeller_inertia_kg_m2)?;
    positive("ramp_rad_s2", fans.ramp_rad_s2)?;
    length("flap_length_m", fans.flap_length_m)?;
    check::not_negative("flap_lag_s", fans.flap_lag_s)?;
    between("flap_shut_rad", fans.flap_shut_rad, 0.0, 1.5)?;
    between(
        "flap_open_rad",
        fans.flap_open_rad,
        fans.flap_shut_rad + 0.01,
        std::f64::consts::PI,
    )?;
    fans.gears_rad_s
        .iter()
        .try_for_each(|&speed| positive("gears_rad_s", speed).map(drop))?;
    let curve = &fans.pressure_curve;
    let in_order = curve
        .windows(2)
        .all(|pair| pair[0][0] < pair[1][0] && pair[0][1] >= pair[1][1] && pair[1][1] > 0.0);
    let (Some(least), Some(most), true) = (
        curve.first(),
        curve.get(1..).and_then(<[_]>::last),
        in_order,
    ) else {
        let cause = "needs two or more [area, coefficient] pairs, with area rising and a positive coefficient falling";
        return Err(Fault::new("pressure_curve", cause));
    };
    for (index, module) in fans.modules.iter_mut().enumerate() {
        let key = |key: &str| format!("modules.{index}.{key}");
        module.spin_axis = direction(&key("spin_axis"), module.spin_axis)?;
        between(&key("leak_area_m2"), module.leak_area_m2, least[0], most[0])?;
        for (index, nozzle) in module.nozzles.iter_mut().enumerate() {
            let key = |name: &str| key(&format!("nozzles.{index}.{name}"));
            check::position(&key("position_m"), nozzle.position_m)?;
            nozzle.exhaust = direction(&key("exhaust"), nozzle.exhaust)?;
            between(
                &key("discharge_coefficient"),
                nozzle.discharge_coefficient,
                0.01,
                1.0,
            )?;
            length(&key("width_m"), nozzle.width_m)?;
        }
    }
    Ok(fans)
}
