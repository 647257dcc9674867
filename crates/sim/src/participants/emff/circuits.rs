//! The world's coils as one network, and each body's account of its energy.

use super::sources::{Pair, Source, Sources};
use super::{CoilReading, Electrics, EmffAnswer, Interval, Power};
use lodestone_physics::magnetics::circuit::{Branch, Energies, Flow, Network};
use lodestone_physics::magnetics::{AcMode, Drive, mutual_on_link};
use nalgebra::DMatrix;

/// Puts the loads, the readings and the power into `answer`. Returns each source's mean current.
pub fn step(
    sources: &mut Sources,
    memory: &mut [Electrics],
    now: &Interval,
    answer: &mut EmffAnswer,
) -> Result<Vec<f64>, String> {
    let pairs = sources.pairs().collect::<Result<Vec<_>, _>>()?;
    carry_to_mid_tick(&mut sources.all, memory);
    let (all, mode) = (&sources.all, sources.world.settings.emff.ac);
    let coils = Vec::from_iter((0..all.len()).filter(|&own| all[own].index.is_some()));
    let branch_of = |source: usize| coils.binary_search(&source).ok();
    let network = network(sources, &coils, &pairs, memory, now)?;
    let mut states = Vec::from_iter(memory.iter_mut().flat_map(|own| &mut own.circuits));
    let flow = network
        .advance(&mut states, mode, now.from_s, now.step_s)
        .map_err(|cause| format!("the coils' circuits: {cause}"))?;

    let steady = |branch: usize| {
        flow.branches[branch].tones.iter().find(|tone| !tone.is_ac()).map_or(0.0, |tone| tone.current_a)
    };
    let steady_a = Vec::from_iter((0..all.len()).map(|source| branch_of(source).map_or(1.0, steady)));
    let product = |a: usize, b: usize| {
        branch_of(a).zip(branch_of(b)).map_or(steady_a[a] * steady_a[b], |both| flow.products[both])
    };
    sources.begin_loads(&steady_a, now.field_t, &mut answer.loads);
    pairs.iter().for_each(|pair| sources.add_pair(pair, product(pair.a, pair.b), &mut answer.loads));
    sources.finish_loads(&mut answer.loads);
    account(&flow, mode, sources, memory, now, answer);
    Ok(steady_a)
}

/// The back-EMF must be that of the mean velocity, or its work would lag the force's by half a tick.
fn carry_to_mid_tick(sources: &mut [Source], memory: &mut [Electrics]) {
    for of_body in sources.chunk_by_mut(|a, b| a.body == b.body) {
        let now = of_body.iter().map(|own| [own.velocity, own.omega]).collect();
        let before = std::mem::replace(&mut memory[of_body[0].body].twists, now);
        for (own, [velocity, omega]) in of_body.iter_mut().zip(before) {
            own.velocity += (own.velocity - velocity) * 0.5;
            own.omega += (own.omega - omega) * 0.5;
        }
    }
}

/// `coils` are the places of the sources that are not magnets.
fn network<'a>(
    sources: &Sources<'a>,
    coils: &[usize],
    pairs: &[Pair],
    memory: &[Electrics],
    now: &Interval,
) -> Result<Network<'a>, String> {
    let (all, count) = (&sources.all, coils.len());
    let branch = |&source: &usize| {
        let (own, body) = (&all[source], &sources.world.bodies[all[source].body]);
        let circuit = own.index.and_then(|index| body.coils[index].circuit.as_ref()).ok_or("a coil has no circuit")?;
        let has_power = body.devices.battery.is_none() || memory[own.body].charge_j > 0.0;
        Ok(Branch {
            circuit,
            drive: own.drive,
            has_power,
            back_emf_v: own.coil.moment().cross(&now.field_t).dot(&own.omega),
        })
    };
    let mut branches = coils.iter().map(branch).collect::<Result<Vec<_>, String>>()?;
    let (mut inductance_h, mut inductance_rate) = (DMatrix::zeros(count, count), DMatrix::zeros(count, count));
    for (b, second) in coils.iter().map(|&own| &all[own]).enumerate() {
        inductance_h[(b, b)] = branches[b].circuit.inductance_h;
        for (a, first) in
            coils[..b].iter().map(|&own| &all[own]).enumerate().filter(|(_, first)| first.shares_link(second))
        {
            inductance_h[(a, b)] = mutual_on_link(&first.coil, &second.coil);
        }
    }
    for pair in pairs {
        match [pair.a, pair.b].map(|source| coils.binary_search(&source).ok()) {
            [Some(a), Some(b)] => {
                (inductance_h[(a, b)], inductance_rate[(a, b)]) =
                    (pair.coupling.mutual_h.unwrap_or(0.0), sources.mutual_rate(pair));
            }
            [Some(coil), None] | [None, Some(coil)] => branches[coil].back_emf_v += sources.mutual_rate(pair),
            [None, None] => {}
        }
    }
    inductance_h.fill_lower_triangle_with_upper_triangle();
    inductance_rate.fill_lower_triangle_with_upper_triangle();
    Ok(Network { branches, inductance_h, inductance_rate })
}

fn account(
    flow: &Flow,
    mode: AcMode,
    sources: &Sources,
    memory: &mut [Electrics],
    now: &Interval,
    answer: &mut EmffAnswer,
) {
    let (mut branches, all_supplied_j) =
        (flow.branches.iter().enumerate(), flow.branches.iter().map(|own| own.energies.supplied_j).sum::<f64>());
    for ((body, own), report) in sources.world.bodies.iter().zip(memory).zip(&mut answer.bodies) {
        let mut energies = Energies::default();
        for (reading, (index, branch)) in report.coils.iter_mut().zip(&mut branches) {
            energies.add(&branch.energies);
            let strongest = branch.tones.iter().max_by(|a, b| a.current_a.abs().total_cmp(&b.current_a.abs())).copied();
            let mut carried = strongest.unwrap_or_default();
            if mode == AcMode::Resolved && reading.commanded.is_ac() {
                // A resolved signal has no phasor, so its RMS over the tick stands beside the phase that was asked for.
                let current_a = flow.products[(index, index)].sqrt().copysign(reading.commanded.current_a);
                carried = Drive { current_a, ..reading.commanded };
            }
            *reading = CoilReading {
                carried,
                voltage_v: branch.peak_voltage_v,
                is_limited: reading.is_limited || branch.is_limited,
                ..*reading
            };
        }
        if report.coils.is_empty() {
            continue;
        }
        report.power = Some(Power {
            supplied_w: energies.supplied_j / now.step_s,
            heat_w: energies.heat_j / now.step_s,
            delivered_w: energies.delivered_j / now.step_s,
            efficiency: if all_supplied_j > 0.0 { energies.delivered_j / all_supplied_j } else { 0.0 },
            so_far: own.so_far,
            charge_j: body.devices.battery.map(|_| own.charge_j.max(0.0)),
        });
        let capacity_j = body.devices.battery.map_or(0.0, |battery| battery.capacity_j);
        // The last tick may overdraw it a little, which the next charge repays.
        own.charge_j = (own.charge_j + energies.delivered_j - energies.supplied_j).min(capacity_j);
        own.so_far.stored_j = 0.0;
        own.so_far.add(&energies);
    }
}
