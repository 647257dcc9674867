//! x′ = drift + A·x + B·u for small changes about the present state. It is the plant alone, without flight software.

mod coordinates;
mod trial;

use crate::Simulation;
use coordinates::{Coordinate, Part, Turning};
use lodestone_input::unknown;
use lodestone_model::World;
use lodestone_physics::checkpoint::checkpoint;
use lodestone_physics::{BodyState, MassProperties, Totals, Vec3};
use nalgebra::{Complex, DMatrix, DVector, Schur};
use trial::{Change, Trial};

const MAX_STATES: usize = 1000;
/// Turning axes are chosen if they leave less than this share of the drift.
const STEADIER: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinearFrame {
    /// Turning axes for bodies that go round each other, and are far steadier in them. Otherwise the world's.
    Auto,
    World,
    /// With the free bodies, as if they were one, about their centre of mass.
    Turning,
}

pub struct Linearization {
    pub time_s: f64,
    pub states: Vec<String>,
    pub inputs: Vec<String>,
    pub a: DMatrix<f64>,
    pub b: DMatrix<f64>,
    /// Zero at an equilibrium, and only there do the eigenvalues tell of stability.
    pub drift: DVector<f64>,
    /// Of the axes that positions and velocities are in.
    pub frame_rate_rad_s: Vec3,
}

impl std::str::FromStr for LinearFrame {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = [
            ("auto", Self::Auto),
            ("world", Self::World),
            ("turning", Self::Turning),
        ];
        all.iter()
            .find(|own| own.0 == text)
            .map(|own| own.1)
            .ok_or_else(|| unknown("frame", text, all.map(|own| own.0)))
    }
}

pub fn linearize(simulation: &Simulation, frame: LinearFrame) -> Result<Linearization, String> {
    let (world, now, answers) = (
        simulation.world(),
        &simulation.tick().states,
        simulation.preview()?,
    );
    let emff = &answers.emff;
    let (states, inputs) = (
        coordinates::states(world, now),
        coordinates::inputs(world, now, emff),
    );
    if world.facility.is_some() {
        return Err("a scenario with a facility cannot be linearised; set facility to null".into());
    } else if !(1..=MAX_STATES).contains(&states.len()) {
        return Err(format!(
            "a linear model has from 1 to {MAX_STATES} states, and this world has {}",
            states.len()
        ));
    }
    let trial = Trial::new(simulation, &answers, emff);
    let with_drift = |frame: Turning| {
        trial
            .rates(&states, &frame, Change::None, 0.0)
            .map(|drift| (frame, drift))
    };
    let (still, turning) = (
        with_drift(Turning::default())?,
        with_drift(turning_together(world, now))?,
    );
    let acceleration = |drift: &DVector<f64>| {
        let rows = states
            .iter()
            .zip(drift)
            .filter(|own| matches!(own.0.what, Coordinate::Link(_, Part::Velocity, _)));
        rows.fold(0.0, |most, own| own.1.abs().max(most))
    };
    let is_steadier = world.present().filter(|own| !own.1.mechanism.fixed).count() > 1
        && turning.0.rate.norm() > 1e-9
        && turning.1.norm() < STEADIER * still.1.norm()
        && acceleration(&turning.1) < STEADIER * acceleration(&still.1);
    let (frame, drift) = match frame {
        LinearFrame::Turning => turning,
        LinearFrame::Auto if is_steadier => turning,
        _ => still,
    };
    let matrix = |changes: Vec<Change>| {
        let mut matrix = DMatrix::zeros(states.len(), changes.len());
        for (mut column, change) in matrix.column_iter_mut().zip(changes) {
            checkpoint();
            column.copy_from(&trial.slopes(&states, &frame, change)?.add_scalar(0.0));
        }
        Ok::<_, String>(matrix)
    };
    Ok(Linearization {
        time_s: world.time_s(simulation.tick().index),
        a: matrix(states.iter().map(Change::State).collect())?,
        b: matrix(inputs.iter().map(Change::Input).collect())?,
        states: states.into_iter().map(|own| own.name).collect(),
        inputs: inputs.into_iter().map(|own| own.name).collect(),
        drift,
        frame_rate_rad_s: frame.rate,
    })
}

fn turning_together(world: &World, now: &[BodyState]) -> Turning {
    let (free, mut totals) = (
        world.present().filter(|own| !own.1.mechanism.fixed),
        Totals::default(),
    );
    let frame = world.settings.environment.frame();
    let masses = free.map(|(index, body)| {
        totals.add(&body.mechanism, &now[index], &frame);
        body.mechanism
            .locked_mass(&now[index])
            .transformed(&now[index].pose)
    });
    let Some(MassProperties {
        mass_kg,
        com_m,
        inertia_kg_m2,
    }) = masses.reduce(|sum, own| sum.joined(&own))
    else {
        return Turning::default();
    };
    let rate =
        inertia_kg_m2.try_inverse().unwrap_or_default() * totals.momentum.shifted(com_m).torque;
    Turning {
        rate,
        centre: com_m,
        velocity: totals.momentum.force / mass_kg,
    }
}

impl Linearization {
    /// The fastest growing comes first.
    pub fn eigenvalues(&self) -> Result<Vec<Complex<f64>>, String> {
        let (mut balanced, size) = (self.a.clone(), self.states.len());
        nalgebra::linalg::balancing::balance_parlett_reinsch(&mut balanced);
        // The iteration can stall on the symmetric spectra of undamped motion, and a shift breaks that symmetry.
        let shifted = |shift: f64| {
            let schur = Schur::try_new(
                &balanced + DMatrix::identity(size, size) * shift,
                1e-15,
                300 * size,
            )?;
            Some(Vec::from_iter(
                schur.complex_eigenvalues().iter().map(|own| own - shift),
            ))
            .filter(|all| {
                all.iter()
                    .all(|own| own.re.is_finite() && own.im.is_finite())
            })
        };
        let scale = balanced.amax().max(1e-6);
        let mut all = [0.01, 0.13, 1.7, 23.0]
            .into_iter()
            .find_map(|share| shifted(share * scale));
        all.iter_mut()
            .for_each(|all| all.sort_by(|a, b| b.re.total_cmp(&a.re).then(b.im.total_cmp(&a.im))));
        all.ok_or_else(|| "the search for the eigenvalues does not converge".into())
    }

    /// Of a state to an input, at each frequency. It is NaN at an undamped resonance.
    pub fn response(
        &self,
        input: &str,
        state: &str,
        frequencies_hz: &[f64],
    ) -> Result<Vec<Complex<f64>>, String> {
        let find = |what: &str, name: &str, all: &[String]| {
            all.iter()
                .position(|own| own == name)
                .ok_or_else(|| unknown(what, name, all.iter().map(String::as_str)))
        };
        let (column, row) = (
            find("input", input, &self.inputs)?,
            find("state", state, &self.states)?,
        );
        let (minus_a, b) = (
            self.a.map(|own| Complex::from(-own)),
            self.b.column(column).map(Complex::from),
        );
        let at = |hertz: &f64| {
            let mut matrix = minus_a.clone();
            (0..matrix.nrows())
                .for_each(|own| matrix[(own, own)].im = std::f64::consts::TAU * hertz);
            matrix
                .lu()
                .solve(&b)
                .map_or(Complex::new(f64::NAN, f64::NAN), |all| all[row])
        };
        Ok(frequencies_hz.iter().map(at).collect())
    }
}
