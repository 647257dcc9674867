//! Coils with `emff.circuits` on: all of the world's coils are one network of coupled circuits.

use super::memory::{SourceMotion, store_network};
use super::sources::{PlacedSource, PlacedSources, SourcePair};
use super::{AnswerInterval, CoilMemory, CoilPower, EmffAnswer, EmffError, EmffReport};
use lodestone_model::World;
use lodestone_physics::magnetics::circuit::{Branch, Induction, Network, NetworkSolution};
use lodestone_physics::magnetics::{CoilDrive, CurrentChange, UniformField, mutual_on_link};

/// Advances the network over the interval, and puts the loads, the readings and the power into
/// `answer`. Returns each source's mean current.
pub fn step(
    sources: &mut PlacedSources,
    memory: &mut [CoilMemory],
    interval: &AnswerInterval,
    answer: &mut EmffAnswer,
) -> Result<Vec<f64>, EmffError> {
    let pairs = sources.pairs().collect::<Result<Vec<_>, _>>()?;
    extrapolate_velocities(&mut sources.list, memory);
    // The coils are the branches, in order. A magnet has no branch.
    let mut numbers = 0..;
    let coils = sources.list.iter().map(|source| source.coil_index);
    let branches = Vec::from_iter(coils.map(|coil| coil.and_then(|_| numbers.next())));

    let start = build_network(sources.world, memory, interval, &answer.bodies)?;
    let induction = induction(&start, sources, &branches, &pairs, &interval.field);
    let mut end = start.clone();
    let solution = end.advance(
        &induction,
        interval.averaging,
        interval.from_s,
        interval.step_s,
    )?;
    store_network(&end, memory);

    let mean_current_a = |branch: &Option<usize>| solution.mean_product([*branch, None]);
    let mean_currents_a = Vec::from_iter(branches.iter().map(mean_current_a));
    sources.begin_loads(
        &mean_currents_a,
        interval.field.mid_tick_t,
        &mut answer.loads,
    );
    for pair in &pairs {
        let product = solution.mean_product([branches[pair.a], branches[pair.b]]);
        sources.add_pair(pair, product, &mut answer.loads);
    }
    sources.finish_loads(&mut answer.loads);

    report(&start, &solution, interval.step_s, &mut answer.bodies);
    answer.current_change = CurrentChange {
        fraction: solution.current_change,
        supply_switches: solution.supply_switches,
    };
    answer.network = Some(start.into());
    Ok(mean_currents_a)
}

/// Carries each source's velocities on to mid-tick, from those of this tick and the last. The
/// back-EMF must be that of the mean velocity, or its work would lag the force's by half a tick.
fn extrapolate_velocities(sources: &mut [PlacedSource], memory: &mut [CoilMemory]) {
    for body_sources in sources.chunk_by_mut(|a, b| a.body == b.body) {
        let motions = body_sources.iter().map(|source| SourceMotion {
            velocity: source.moving.velocity,
            omega: source.moving.omega,
        });
        let remembered = &mut memory[body_sources[0].body].last_motions;
        let last_motions = std::mem::replace(remembered, motions.collect());
        for (source, last) in body_sources.iter_mut().zip(last_motions) {
            let moving = &mut source.moving;
            moving.velocity += (moving.velocity - last.velocity) * 0.5;
            moving.omega += (moving.omega - last.omega) * 0.5;
        }
    }
}

/// Returns the network as the interval begins, driven as `reports` say.
fn build_network(
    world: &World,
    memory: &[CoilMemory],
    interval: &AnswerInterval,
    reports: &[EmffReport],
) -> Result<Network, EmffError> {
    let mut branches = Vec::new();
    let mut fixed_mutuals_h = Vec::new();
    for (body_index, body) in world.bodies.iter().enumerate() {
        let first = branches.len();
        for (index, mounted) in body.coils.iter().enumerate() {
            let Some(circuit) = &mounted.circuit else {
                return Err(EmffError::MissingCircuit);
            };
            branches.push(Branch {
                body: body_index,
                circuit: circuit.clone(),
                drive: reports[body_index].coils[index].carried,
                state: memory[body_index].circuits[index].clone(),
            });
            for (other_index, other) in body.coils[..index].iter().enumerate() {
                if other.link == mounted.link {
                    let mutual_h = mutual_on_link(&other.coil, &mounted.coil);
                    fixed_mutuals_h.push(([first + other_index, first + index], mutual_h));
                }
            }
        }
    }
    Ok(Network::new(
        branches,
        memory.iter().map(|memory| memory.account).collect(),
        fixed_mutuals_h,
        interval.averaging,
        interval.from_s,
    ))
}

/// Returns the inductances and the back-EMFs at mid-tick. `branches` has each source's branch.
fn induction(
    network: &Network,
    sources: &PlacedSources,
    branches: &[Option<usize>],
    pairs: &[SourcePair],
    field: &UniformField,
) -> Induction {
    let mut induction = network.fixed_induction();
    for (source, branch) in sources.list.iter().zip(branches) {
        if let Some(branch) = *branch {
            let flux_rate_v = source.moving.flux_rate(field.mid_tick_t, field.rate_t_s);
            induction.add_back_emf(branch, flux_rate_v);
        }
    }
    for &SourcePair { a, b, ref coupling } in pairs {
        let mutual_h = coupling.mutual_h.unwrap_or(0.0);
        let moving_b = &sources.list[b].moving;
        let rate_h_s = sources.list[a].moving.mutual_rate(moving_b, coupling);
        induction.add_pair([branches[a], branches[b]], mutual_h, rate_h_s);
    }
    induction
}

/// Writes each coil's current and voltage, and each body's power. `start` is the network as the
/// interval begins.
fn report(start: &Network, solution: &NetworkSolution, step_s: f64, reports: &mut [EmffReport]) {
    let total_supplied_j: f64 = solution.energies.iter().map(|body| body.supplied_j).sum();
    let mut branches = solution.mean_currents.iter().zip(&solution.voltages);
    for (body, report) in reports.iter_mut().enumerate() {
        if report.coils.is_empty() {
            continue;
        }
        for (reading, (tones, voltage)) in report.coils.iter_mut().zip(&mut branches) {
            reading.carried = match tones.iter().max_by(|a, b| a.rms().total_cmp(&b.rms())) {
                Some(strongest) => CoilDrive::from_phasor(strongest.phasor, strongest.frequency_hz),
                None => CoilDrive::default(),
            };
            reading.voltage_v = voltage.peak_v;
            reading.is_limited |= voltage.is_limited;
        }
        let flowed = &solution.energies[body];
        let efficiency = if total_supplied_j > 0.0 {
            flowed.delivered_j / total_supplied_j
        } else {
            0.0
        };
        report.power = Some(CoilPower::new(
            &start.accounts[body],
            flowed,
            efficiency,
            step_s,
        ));
    }
}
