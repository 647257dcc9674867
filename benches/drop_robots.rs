//! Drops every URDF below a folder 5 cm onto a floor, at default settings, and prints the tally.
//!
//! `scripts/drop-robots` runs it on the robots of `example-robot-data`. Further arguments after the
//! folder choose the files whose paths have one of those words.

use lodestone::physics::contact::Shape;
use lodestone::{Error, Simulation, json};
use std::path::{Path, PathBuf};
use std::time::Instant;

const DROP_M: f64 = 0.05;
const DURATION_S: f64 = 2.0;
/// A robot that takes longer than this is given up.
const TIME_LIMIT_S: f64 = 10.0;

/// How one robot's drop went.
struct DropResult {
    shapes: usize,
    triangles: usize,
    load_s: f64,
    /// The simulated seconds for each second that the drop took.
    speed: f64,
    /// How far the lowest point is below the floor at the end.
    sunk_m: f64,
}

fn find_urdfs(folder: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            find_urdfs(&path, found)?;
        } else if path.extension().is_some_and(|ending| ending == "urdf") {
            found.push(path);
        }
    }
    Ok(())
}

fn load(urdf: &Path, is_fixed: bool, floor_m: Option<f64>) -> Result<Simulation, Error> {
    let mut bodies = json!({"robot": {"model": urdf, "fixed": is_fixed}});
    if let Some(z_m) = floor_m {
        let plane = json!({"plane": [0, 0, 1]});
        bodies["floor"] = json!({"shape": plane, "fixed": true, "position_m": [0, 0, z_m]});
    }
    let scenario = json!({"environment": {"gravity_m_s2": [0, 0, -9.81]}, "bodies": bodies});
    Simulation::from_yaml(&scenario.to_string(), &[])
}

/// Returns the height of the robot's lowest point, or of its origin if it has no shapes.
fn lowest_m(simulation: &Simulation) -> f64 {
    let mechanism = &simulation.world().bodies[0].mechanism;
    let shapes = mechanism.shapes(&simulation.tick().states[0]);
    let heights_m = shapes.iter().map(|shape| shape.bounds().min.z);
    heights_m.reduce(f64::min).unwrap_or(0.0)
}

fn drop_robot(urdf: &Path) -> Result<DropResult, Error> {
    let started = Instant::now();
    // A base that has no mass cannot fall, so only the arm on it does.
    let alone = load(urdf, false, None).or_else(|_| load(urdf, true, None))?;
    let load_s = started.elapsed().as_secs_f64();
    let mechanism = &alone.world().bodies[0].mechanism;
    let colliders = mechanism.links.iter().flat_map(|link| &link.colliders);
    let triangles = colliders.clone().map(|collider| match &collider.shape {
        Shape::Mesh(mesh) => mesh.surface().triangles.len(),
        _ => 0,
    });

    let floor_m = lowest_m(&alone) - DROP_M;
    let mut simulation = load(urdf, mechanism.fixed, Some(floor_m))?;
    let started = Instant::now();
    while simulation.time_s() < DURATION_S && started.elapsed().as_secs_f64() < TIME_LIMIT_S {
        simulation.step()?;
    }
    Ok(DropResult {
        speed: simulation.time_s() / started.elapsed().as_secs_f64(),
        shapes: colliders.count(),
        triangles: triangles.sum(),
        load_s,
        sunk_m: floor_m - lowest_m(&simulation),
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let Some(folder) = arguments.next() else {
        println!("drop_robots needs a folder of URDF files; see scripts/drop-robots");
        return Ok(());
    };
    let words: Vec<String> = arguments.collect();
    let mut urdfs = Vec::new();
    find_urdfs(Path::new(&folder), &mut urdfs)?;
    let is_chosen = |path: &str| words.is_empty() || words.iter().any(|word| path.contains(word));
    urdfs.retain(|path| is_chosen(&path.to_string_lossy()));
    urdfs.sort();

    println!(
        "{:44} shapes  triangles  load (s)  × real time  sunk (mm)",
        "robot"
    );
    let mut drops = Vec::new();
    for urdf in &urdfs {
        let name = urdf.file_stem().unwrap_or_default().to_string_lossy();
        match drop_robot(urdf) {
            Ok(drop) => {
                println!(
                    "{name:44} {:6} {:10} {:9.2} {:12.2} {:10.1}",
                    drop.shapes,
                    drop.triangles,
                    drop.load_s,
                    drop.speed,
                    drop.sunk_m * 1e3
                );
                drops.push(drop);
            }
            Err(error) => println!("{name:44} {error}"),
        }
    }
    let solid = || drops.iter().filter(|drop| drop.shapes > 0);
    let count_at = |speed: f64| solid().filter(|drop| drop.speed >= speed).count();
    println!(
        "\n{} of {} files load and fall. Of the {} that have shapes, {} run in real time, and {} in \
         a fifth of it.",
        drops.len(),
        urdfs.len(),
        solid().count(),
        count_at(1.0),
        count_at(0.2)
    );
    Ok(())
}
