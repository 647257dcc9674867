//! Coils with `emff.circuits` on: all of the world's are one network.

use super::sources::{Pair, Source, Sources};
use super::{CoilReading, Electrics, EmffAnswer, Interval, Power};
use lodestone_physics::magnetics::circuit::{Branch, Flow, Induction, Network};
use lodestone_physics::magnetics::{CurrentChange, Drive, mutual_on_link};

/// Puts the loads, the readings and the power into `answer`. Returns each source's mean current.
pub fn step(
    sources: &mut Sources,
    memory: &mut [Electrics],
    now: &Interval,
    answer: &mut EmffAnswer,
) -> Result<Vec<f64>, String> {
    let pairs = sources.pairs().collect::<Result<Vec<_>, _>>()?;
    carry_to_mid_tick(&mut sources.all, memory);
    // A magnet has no branch.
    let mut next_branch = 0..;
    let branch_of = Vec::from_iter(
        sources
            .all
            .iter()
            .map(|source| source.index.and_then(|_| next_branch.next())),
    );
    let start = network(sources, memory, now, answer)?;
    let induction = induction(&start, sources, &branch_of, &pairs, now);
    let mut end = start.clone();
    let flow = end
        .advance(&induction, now.averaging, now.from_s, now.step_s)
        .map_err(|cause| cause.to_string())?;
    adopt(&end, memory);

    let steady_a = Vec::from_iter(
        branch_of
            .iter()
            .map(|&branch| flow.mean_product([branch, None])),
    );
    sources.begin_loads(&steady_a, now.field.mid_tick_t, &mut answer.loads);
    for pair in &pairs {
        sources.add_pair(
            pair,
            flow.mean_product([branch_of[pair.a], branch_of[pair.b]]),
            &mut answer.loads,
        );
    }
    sources.finish_loads(&mut answer.loads);
    report(&start, &flow, now, answer);
    answer.current_change = CurrentChange {
        share: flow.current_change,
        supply_switches: flow.supply_switches,
    };
    answer.network = Some(start.into());
    Ok(steady_a)
}

/// Remembers the currents and the energies of a network, as those of the next tick's start.
pub fn adopt(network: &Network, memory: &mut [Electrics]) {
    for (electrics, account) in memory.iter_mut().zip(&network.accounts) {
        electrics.account = *account;
    }
    for of_body in network.branches.chunk_by(|a, b| a.body == b.body) {
        memory[of_body[0].body].circuits =
            of_body.iter().map(|branch| branch.state.clone()).collect();
    }
}

/// The back-EMF must be that of the mean velocity, or its work would lag the force's by half a tick.
fn carry_to_mid_tick(sources: &mut [Source], memory: &mut [Electrics]) {
    for of_body in sources.chunk_by_mut(|a, b| a.body == b.body) {
        let now = of_body
            .iter()
            .map(|own| [own.velocity, own.omega])
            .collect();
        let before = std::mem::replace(&mut memory[of_body[0].body].twists, now);
        for (own, [velocity, omega]) in of_body.iter_mut().zip(before) {
            own.velocity += (own.velocity - velocity) * 0.5;
            own.omega += (own.omega - omega) * 0.5;
        }
    }
}

fn network(
    sources: &Sources,
    memory: &[Electrics],
    now: &Interval,
    answer: &EmffAnswer,
) -> Result<Network, String> {
    let (mut branches, mut fixed_mutuals_h) = (Vec::new(), Vec::new());
    for (index, body) in sources.world.bodies.iter().enumerate() {
        let first = branches.len();
        for (place, coil) in body.coils.iter().enumerate() {
            branches.push(Branch {
                body: index,
                circuit: coil.circuit.clone().ok_or("a coil has no circuit")?,
                drive: answer.bodies[index].coils[place].carried,
                state: memory[index].circuits[place].clone(),
            });
            let on_same_link = body.coils[..place]
                .iter()
                .enumerate()
                .filter(|(_, other)| other.link == coil.link);
            for (other_place, other) in on_same_link {
                fixed_mutuals_h.push((
                    [first + other_place, first + place],
                    mutual_on_link(&other.coil, &coil.coil),
                ));
            }
        }
    }
    let accounts = memory.iter().map(|electrics| electrics.account).collect();
    Ok(Network::new(
        branches,
        accounts,
        fixed_mutuals_h,
        now.averaging,
        now.from_s,
    ))
}

/// At mid-tick. `branch_of` has each source's branch.
fn induction(
    network: &Network,
    sources: &Sources,
    branch_of: &[Option<usize>],
    pairs: &[Pair],
    now: &Interval,
) -> Induction {
    let mut induction = network.fixed_induction();
    for (source, branch) in sources.all.iter().zip(branch_of) {
        if let Some(branch) = *branch {
            induction.add_back_emf(
                branch,
                source
                    .moving()
                    .flux_rate(now.field.mid_tick_t, now.field.rate_t_s),
            );
        }
    }
    for pair in pairs {
        let mutual_h = pair.coupling.mutual_h.unwrap_or(0.0);
        induction.add_pair(
            [branch_of[pair.a], branch_of[pair.b]],
            mutual_h,
            sources.mutual_rate(pair),
        );
    }
    induction
}

/// `start` is the network as the tick begins.
fn report(start: &Network, flow: &Flow, now: &Interval, answer: &mut EmffAnswer) {
    let all_supplied_j: f64 = flow.energies.iter().map(|flowed| flowed.supplied_j).sum();
    let mut branches = flow.mean_currents.iter().zip(&flow.voltages);
    for (body, report) in answer
        .bodies
        .iter_mut()
        .enumerate()
        .filter(|(_, report)| !report.coils.is_empty())
    {
        for (reading, (currents, voltage)) in report.coils.iter_mut().zip(&mut branches) {
            let strongest = currents.iter().max_by(|a, b| a.rms().total_cmp(&b.rms()));
            *reading = CoilReading {
                commanded: reading.commanded,
                carried: strongest
                    .map(|tone| Drive::of_phasor(tone.phasor, tone.frequency_hz))
                    .unwrap_or_default(),
                voltage_v: voltage.peak_v,
                is_limited: reading.is_limited || voltage.is_limited,
            };
        }
        let flowed = &flow.energies[body];
        let efficiency = if all_supplied_j > 0.0 {
            flowed.delivered_j / all_supplied_j
        } else {
            0.0
        };
        report.power = Some(Power::new(
            &start.accounts[body],
            flowed,
            efficiency,
            now.step_s,
        ));
    }
}
