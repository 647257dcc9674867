//! The most of a wrench that the propulsion can give, as a linear program.
//!
//! A nozzle's greatest thrust is proportional to its module's pressure, and the air that a module can pass is nearly
//! concave in that pressure. So with the pressure as a variable, and chords for the curve, every constraint is linear.

use super::Hardware;
use lodestone_physics::fans::{FanModule, Fans};
use lodestone_physics::{Vec3, Wrench};
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};

/// Makes torques about as large as forces.
const LEVER_M: f64 = 0.1;
/// Of two ways to give the same wrench, it chooses the one with less thrust.
const THRUST_COST: f64 = 1e-4;
/// A stuck nozzle's thrust follows the true pressure, which takes a few rounds to find.
const ROUNDS: usize = 5;

/// A thrust for each nozzle and thruster, and how many times `wrench` they give, up to `most`.
pub fn thrusts(
    hardware: Hardware,
    com_m: Vec3,
    freedoms: &[Wrench],
    wrench: &Wrench,
    most: f64,
) -> Option<(Vec<f64>, f64)> {
    let fans = hardware.propulsion.fans;
    let curves: Vec<Vec<[f64; 2]>> = fans
        .modules
        .iter()
        .map(|module| flow_curve(fans, module))
        .collect();
    let piece_at = |curve: &[[f64; 2]], pressure: f64| {
        curve[1..curve.len() - 1].partition_point(|point| point[0] > pressure)
    };
    let mut pieces: Vec<usize> = curves.iter().map(|curve| curve.len() / 2 - 1).collect();
    let mut found = None;
    for _ in 0..ROUNDS {
        let program = Program::new(hardware, &curves, &pieces);
        let is_exact = !program.has_leak;
        let Some((thrusts, pressures, share)) =
            program.solve(hardware, com_m, freedoms, wrench, most)
        else {
            break;
        };
        found = Some((thrusts, share));
        let next: Vec<usize> = curves
            .iter()
            .zip(pressures)
            .map(|(curve, pressure)| piece_at(curve, pressure))
            .collect();
        if is_exact || std::mem::replace(&mut pieces, next) == pieces {
            break;
        }
    }
    found
}

/// The pressure as a share of the highest, and Σ Cd·A times that share, in m², from all shut onward.
fn flow_curve(fans: &Fans, module: &FanModule) -> Vec<[f64; 2]> {
    let (leak_m2, highest) = (
        module.leak_area_m2,
        fans.pressure_coefficient(module.leak_area_m2),
    );
    let beyond = fans
        .pressure_curve
        .iter()
        .filter(|point| point[0] > leak_m2);
    let points = beyond.map(|&[area_m2, coefficient]| {
        [
            coefficient / highest,
            (area_m2 - leak_m2) * coefficient / highest,
        ]
    });
    let mut curve: Vec<[f64; 2]> = [[1.0, 0.0]].into_iter().chain(points).collect();
    curve.resize(curve.len().max(2), [0.0; 2]);
    curve
}

struct Program {
    problem: Problem,
    thrusts: Vec<Variable>,
    pressures: Vec<Variable>,
    has_leak: bool,
}

impl Program {
    /// A module with a nozzle that is stuck open is held to one piece of its curve.
    fn new(
        Hardware {
            propulsion,
            state,
            stuck,
        }: Hardware,
        curves: &[Vec<[f64; 2]>],
        pieces: &[usize],
    ) -> Self {
        let (fans, problem) = (
            propulsion.fans,
            Problem::new(OptimizationDirection::Maximize),
        );
        let mut own = Self {
            problem,
            thrusts: Vec::new(),
            pressures: Vec::new(),
            has_leak: false,
        };
        let mut stuck = stuck.iter().copied().chain(std::iter::repeat(None));
        for (((module, &speed), curve), &piece) in fans
            .modules
            .iter()
            .zip(&state.speeds_rad_s)
            .zip(curves)
            .zip(pieces)
        {
            let highest_pa =
                fans.pressure_scale(speed) * fans.pressure_coefficient(module.leak_area_m2);
            let pressure = own
                .problem
                .add_var(0.0, (curve[curve.len() - 1][0], f64::INFINITY));
            let (mut flow, mut leaks) = (Vec::new(), false);
            for (nozzle, stuck_at) in module.nozzles.iter().zip(&mut stuck) {
                let thrust = own.problem.add_var(-THRUST_COST, (0.0, f64::INFINITY));
                let full_n = 2.0
                    * nozzle.discharge_coefficient.powi(2)
                    * nozzle.width_m
                    * fans.flaps().gap_m(stuck_at.unwrap_or(1.0))
                    * highest_pa;
                let relation = if stuck_at.is_some() {
                    ComparisonOp::Eq
                } else {
                    ComparisonOp::Le
                };
                own.problem
                    .add_constraint([(thrust, 1.0), (pressure, -full_n)], relation, 0.0);
                flow.push((thrust, 0.5 / nozzle.discharge_coefficient));
                own.thrusts.push(thrust);
                leaks |= stuck_at.is_some_and(|opening| opening > 0.0);
            }
            for (_, ends) in curve
                .windows(2)
                .enumerate()
                .filter(|(index, _)| !leaks || *index == piece)
            {
                // The line through both ends, in a form that also holds for a level stretch of pressure.
                let (drop, gain) = (
                    ends[0][0] - ends[1][0],
                    (ends[1][1] - ends[0][1]) * highest_pa,
                );
                let size = drop.max(gain.abs()).max(f64::MIN_POSITIVE);
                let terms = flow
                    .iter()
                    .map(|&(thrust, factor)| (thrust, factor * drop / size))
                    .chain([(pressure, gain / size)]);
                let bound = (drop * ends[0][1] * highest_pa + gain * ends[0][0]) / size;
                own.problem.add_constraint(
                    terms,
                    if leaks {
                        ComparisonOp::Eq
                    } else {
                        ComparisonOp::Le
                    },
                    bound,
                );
            }
            own.pressures.push(pressure);
            own.has_leak |= leaks;
        }
        for (thruster, stuck_at) in propulsion.thrusters.iter().zip(stuck) {
            let (least, most) = stuck_at.map_or((0.0, 1.0), |opening| (opening, opening));
            own.thrusts.push(own.problem.add_var(
                -THRUST_COST,
                (least * thruster.thrust_n, most * thruster.thrust_n),
            ));
        }
        own
    }

    /// The thrusts, the pressures, and how many times `wrench` they give.
    fn solve(
        mut self,
        hardware: Hardware,
        com_m: Vec3,
        freedoms: &[Wrench],
        wrench: &Wrench,
        most: f64,
    ) -> Option<(Vec<f64>, Vec<f64>, f64)> {
        let size = wrench
            .force
            .norm()
            .max(wrench.torque.norm() / LEVER_M)
            .max(1e-30);
        let given = self
            .problem
            .add_var(1.0, (0.0, if size > 1e-30 { size * most } else { 0.0 }));
        for freedom in freedoms {
            let along = |load: &Wrench| {
                freedom.force.dot(&load.force) + freedom.torque.dot(&load.torque) / LEVER_M
            };
            let terms = self.thrusts.iter().copied().zip(
                hardware
                    .propulsion
                    .unit_wrenches(com_m)
                    .map(|load| along(&load)),
            );
            let terms = terms
                .chain([(given, -along(wrench) / size)])
                .filter(|term| term.1.abs() > 1e-9);
            self.problem.add_constraint(terms, ComparisonOp::Eq, 0.0);
        }
        let solution = self.problem.solve().ok()?.into_solution().ok()?;
        let values = |variables: &[Variable]| {
            variables
                .iter()
                .map(|own| solution.var_value(*own).max(0.0))
                .collect()
        };
        Some((
            values(&self.thrusts),
            values(&self.pressures),
            solution.var_value(given).max(0.0) / size,
        ))
    }
}
