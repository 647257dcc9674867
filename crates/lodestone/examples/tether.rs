//! Adds a force from outside the engine: a tether that pulls when it is taut and goes slack when it
//! is not. Run it with `cargo run -p lodestone-api --example tether`.

use lodestone::{
    Error, Evaluation, ForceContext, ForceModel, LinkSelection, LoadedLink, Simulation, World,
};

/// A massless elastic cord between two links.
#[derive(Clone)]
struct Tether {
    /// Each end is `BODY` for a body's centre of mass, or `BODY/LINK` for the origin of a link.
    ends: [&'static str; 2],
    length_m: f64,
    stiffness_n_m: f64,
}

impl ForceModel for Tether {
    fn name(&self) -> &str {
        "tether"
    }

    // The cord is taut for less than three ticks, so its force cannot be held over one.
    fn evaluation(&self) -> Evaluation {
        Evaluation::SubStepped
    }

    fn select(&self, _world: &World, selection: &mut LinkSelection) {
        selection.add_group(self.ends);
    }

    fn apply(&self, _context: &ForceContext, links: &mut [LoadedLink]) {
        let line = links[1].position() - links[0].position();
        let stretch_m = line.norm() - self.length_m;
        if stretch_m > 0.0 {
            let pull = line.normalize() * self.stiffness_n_m * stretch_m;
            links[0].add_force(pull);
            links[1].add_force(-pull);
        }
    }
}

const SCENARIO: &str = "
duration_s: 4
bodies:
  station: {shape: {sphere: 0.2}, mass_kg: 30}
  probe: {shape: {sphere: 0.1}, mass_kg: 10, position_m: [1, 0, 0], velocity_m_s: [0.5, 0, 0]}
";

fn tethered_probe() -> Result<Simulation, Error> {
    let mut simulation = Simulation::from_yaml(SCENARIO, &[])?;
    simulation.add_force_model(Tether {
        ends: ["station", "probe"],
        length_m: 2.0,
        stiffness_n_m: 75_000.0,
    })?;
    Ok(simulation)
}

fn range_m(simulation: &Simulation) -> Result<f64, Error> {
    let station = simulation.body_state("station")?.pose.translation.vector;
    let probe = simulation.body_state("probe")?.pose.translation.vector;
    Ok((probe - station).norm())
}

fn main() -> Result<(), Error> {
    let mut simulation = tethered_probe()?;
    while !simulation.is_at_end() {
        simulation.step_until(simulation.time_s() + 0.4)?;
        println!(
            "{:.1} s: {:.4} m",
            simulation.time_s(),
            range_m(&simulation)?
        );
    }
    Ok(())
}

/// The cord comes taut at 2 s, stays so for half a period of the two masses on its spring, and
/// sends them back as an elastic collision would.
#[test]
fn the_probe_rebounds_elastically() -> Result<(), Error> {
    let mut simulation = tethered_probe()?;
    simulation.step_to_end()?;

    let reduced_mass_kg: f64 = 30.0 * 10.0 / (30.0 + 10.0);
    let taut_s = std::f64::consts::PI * (reduced_mass_kg / 75_000.0).sqrt();
    let expected_range_m = 2.0 - 0.5 * (4.0 - 2.0 - taut_s);
    assert!((range_m(&simulation)? - expected_range_m).abs() < 1e-4);
    assert!((simulation.body_state("station")?.velocity.x - 0.25).abs() < 1e-4);
    assert!((simulation.body_state("probe")?.velocity.x + 0.25).abs() < 1e-4);
    Ok(())
}
