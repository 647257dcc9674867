//! Coils with `emff.circuits` on: all of the world's coils are one network of coupled circuits.

use super::induced::InducedStart;
use super::memory::{SourceMotion, store_network};
use super::sources::{PlacedSource, PlacedSources, SourcePair};
use super::{AnswerInterval, CoilMemory, CoilPower, EmffAnswer, EmffError, EmffReport};
use lodestone_model::{Body, World};
use lodestone_physics::magnetics::circuit::{
    Branch, Circuit, CoilEnergies, DriverVoltage, Induction, Network,
};
use lodestone_physics::magnetics::{CurrentChange, DriveTone, Tone, mutual_on_link};
use std::sync::Arc;

/// Advances the network over the interval, and puts the loads, the readings and the power into
/// `answer`. Returns each source's mean current. With `induced` parts the plant advances it instead.
pub fn step(
    sources: &mut PlacedSources,
    memory: &mut [CoilMemory],
    interval: &AnswerInterval,
    induced: Option<&mut InducedStart>,
    answer: &mut EmffAnswer,
) -> Result<Vec<f64>, EmffError> {
    let pairs = sources.pairs().collect::<Result<Vec<_>, _>>()?;
    extrapolate_velocities(&mut sources.list, memory);
    // The coils are the branches, in order. A magnet has no branch.
    let mut numbers = 0..;
    let coils = sources.list.iter().map(|source| source.coil_index);
    let branches = Vec::from_iter(coils.map(|coil| coil.and_then(|_| numbers.next())));

    let mut start = build_network(sources.world, memory, interval, &answer.bodies);
    let induction = induction(&start, sources, &branches, &pairs, &answer.bodies);
    start.impose_ideal_currents(&induction)?;
    let start = Arc::new(start);
    answer.network = Some(start.clone());
    if let Some(induced) = induced {
        induced.evaluate(sources.world, sources.tick, memory, answer);
        report_start(
            &start,
            &induced.forces.driver_voltages(),
            memory,
            interval.step_s,
            &mut answer.bodies,
        );
        let mean_current_a = |branch: &Option<usize>| match *branch {
            Some(branch) => {
                interval.mean_product(start.branches[branch].state.currents(), &[Tone::ONE])
            }
            None => 1.0,
        };
        return Ok(branches.iter().map(mean_current_a).collect());
    }
    let mut end = Network::clone(&start);
    let solution = end.advance(
        &induction,
        interval.averaging,
        interval.from_s,
        interval.step_s,
    )?;
    store_network(&end, memory);

    let mean_current_a = |branch: &Option<usize>| solution.mean_product([*branch, None]);
    let mean_currents_a = Vec::from_iter(branches.iter().map(mean_current_a));
    sources.begin_loads(&mean_currents_a, &answer.bodies, &mut answer.loads);
    for pair in &pairs {
        let product = solution.mean_product([branches[pair.a], branches[pair.b]]);
        sources.add_pair(pair, product, &mut answer.loads);
    }
    sources.finish_loads(&mut answer.loads);

    let currents = solution.mean_currents.iter().map(Vec::as_slice);
    report_coils(currents, &solution.voltages, &mut answer.bodies);
    report_power(
        &start,
        &solution.energies,
        interval.step_s,
        &mut answer.bodies,
    );
    answer.current_change = CurrentChange {
        fraction: solution.current_change,
        supply_switches: solution.supply_switches,
    };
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
    memory: &mut [CoilMemory],
    interval: &AnswerInterval,
    reports: &[EmffReport],
) -> Network {
    let mut branches = Vec::new();
    let mut fixed_mutuals_h = Vec::new();
    for (body_index, (body, memory)) in world.bodies.iter().zip(&mut *memory).enumerate() {
        let first = branches.len();
        for (index, mounted) in body.coils.iter().enumerate() {
            branches.push(Branch {
                body: body_index,
                circuit: mounted.circuit.clone().unwrap_or(Circuit::IDEAL),
                drive: reports[body_index].coils[index].carried.clone(),
                state: memory.circuits[index].clone(),
            });
        }
        for (coils, mutual_h) in memory
            .fixed_mutuals_h
            .get_or_insert_with(|| mutuals_on_links(body))
        {
            fixed_mutuals_h.push((coils.map(|coil| first + coil), *mutual_h));
        }
    }
    Network::new(
        branches,
        memory.iter().map(|memory| memory.account).collect(),
        fixed_mutuals_h,
        interval.averaging,
        interval.from_s,
    )
}

/// Returns each two of a body's coils that are on one link, with their mutual inductance.
fn mutuals_on_links(body: &Body) -> Vec<([usize; 2], f64)> {
    let mut mutuals_h = Vec::new();
    for (index, mounted) in body.coils.iter().enumerate() {
        for (other_index, other) in body.coils[..index].iter().enumerate() {
            if other.link == mounted.link {
                mutuals_h.push((
                    [other_index, index],
                    mutual_on_link(&other.coil, &mounted.coil),
                ));
            }
        }
    }
    mutuals_h
}

/// Returns the inductances and the back-EMFs at mid-tick. `branches` has each source's branch.
fn induction(
    network: &Network,
    sources: &PlacedSources,
    branches: &[Option<usize>],
    pairs: &[SourcePair],
    reports: &[EmffReport],
) -> Induction {
    let mut induction = network.fixed_induction();
    for (source, branch) in sources.list.iter().zip(branches) {
        if let Some(branch) = *branch {
            let field = &reports[source.body].field;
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

/// Reports a network that the plant advances: its currents as the tick begins, and its power over
/// the tick before.
fn report_start(
    start: &Network,
    voltages: &[DriverVoltage],
    memory: &mut [CoilMemory],
    step_s: f64,
    reports: &mut [EmffReport],
) {
    report_coils(
        start.branches.iter().map(|branch| branch.state.currents()),
        voltages,
        reports,
    );
    let mut energies = Vec::new();
    for (memory, account) in memory.iter_mut().zip(&start.accounts) {
        let before = std::mem::replace(&mut memory.last_totals, account.totals);
        energies.push(CoilEnergies {
            supplied_j: account.totals.supplied_j - before.supplied_j,
            heat_j: account.totals.heat_j - before.heat_j,
            delivered_j: account.totals.delivered_j - before.delivered_j,
            ..CoilEnergies::default()
        });
    }
    report_power(start, &energies, step_s, reports);
}

/// Writes each coil's current and voltage, from those of its branch.
fn report_coils<'a>(
    currents: impl Iterator<Item = &'a [Tone]>,
    voltages: &[DriverVoltage],
    reports: &mut [EmffReport],
) {
    let readings = reports.iter_mut().flat_map(|report| &mut report.coils);
    for (reading, (tones, voltage)) in readings.zip(currents.zip(voltages)) {
        let carried = |tone: &Tone| DriveTone::from_phasor(tone.phasor, tone.frequency_hz);
        let commanded = &reading.commanded.tones;
        reading.carried = if commanded.len() > 1 {
            let is_commanded = |tone: &&Tone| {
                commanded
                    .iter()
                    .any(|own| own.frequency_hz == tone.frequency_hz)
            };
            tones.iter().filter(is_commanded).map(carried).collect()
        } else {
            tones
                .iter()
                .max_by(|a, b| a.rms().total_cmp(&b.rms()))
                .map(carried)
                .into_iter()
                .collect()
        };
        reading.voltage_v = voltage.peak_v;
        reading.is_limited |= voltage.is_limited;
    }
}

/// Writes each body's power, from the `energies` that flowed. `start` is the network as the interval
/// begins.
fn report_power(
    start: &Network,
    energies: &[CoilEnergies],
    step_s: f64,
    reports: &mut [EmffReport],
) {
    let total_supplied_j: f64 = energies.iter().map(|body| body.supplied_j).sum();
    for ((report, account), flowed) in reports.iter_mut().zip(&start.accounts).zip(energies) {
        if report.coils.is_empty() && account.battery.is_none() {
            continue;
        }
        let efficiency = if total_supplied_j > 0.0 {
            flowed.delivered_j / total_supplied_j
        } else {
            0.0
        };
        report.power = Some(CoilPower::new(account, flowed, efficiency, step_s));
    }
}
