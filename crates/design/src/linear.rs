//! A linear model as text, JSON, and a frequency response.

use lodestone_input::InputError;
use lodestone_report::{ReportError, Scatter, Series, number_cell, save_picture};
use lodestone_sim::Linearization;
use nalgebra::{Complex, DMatrix};
use serde_json::json;
use std::f64::consts::TAU;
use std::io::Write;
use std::path::Path;

const JSON_VERSION: u32 = 1;
const FREQUENCIES: u32 = 401;
/// In 1/s. Rounding splits a repeated eigenvalue, such as a free body's zeros, by up to this much.
const RESOLUTION: f64 = 2e-4;
/// In SI units a second.
const STEADY_DRIFT: f64 = 1e-6;

pub fn write_eigenvalues(
    model: &Linearization,
    all: &[Complex<f64>],
    mut out: impl Write,
) -> Result<(), ReportError> {
    let axes = match model.frame_rate_rad_s.norm() {
        0.0 => "the world's axes".into(),
        rate => format!("axes that turn with the bodies at {rate:.6} rad/s"),
    };
    writeln!(
        out,
        "{} states and {} inputs at {} s, in {axes}",
        model.states.len(),
        model.inputs.len(),
        model.time_s
    )?;
    let fastest = model.drift.iamax();
    if model.drift[fastest].abs() > STEADY_DRIFT {
        let (name, rate) = (&model.states[fastest], model.drift[fastest]);
        writeln!(
            out,
            "This is no equilibrium: {name} changes by {rate:.3e} a second, so the model holds only for a while"
        )?;
    }
    writeln!(
        out,
        "\n{:>14} {:>16} {:>14} {:>9}",
        "real (1/s)", "imaginary (1/s)", "frequency (Hz)", "damping"
    )?;
    let size = |own: &Complex<f64>| own.re.hypot(own.im);
    for own in all
        .iter()
        .filter(|own| size(own) > RESOLUTION && own.im >= 0.0)
    {
        let imaginary = if own.im > 0.0 {
            format!("±{:.6}", own.im)
        } else {
            "0".into()
        };
        let (frequency_hz, damping) = (
            size(own) / TAU,
            (-own.re / size(own) * 1e3).round() / 1e3 + 0.0,
        );
        write!(
            out,
            "{:>14.6} {imaginary:>16} {frequency_hz:>14.6} {damping:>9.3}",
            own.re
        )?;
        if own.re > RESOLUTION {
            write!(out, "  grows by e in {:.2} s", 1.0 / own.re)?;
        }
        writeln!(out)?;
    }
    match all.iter().filter(|own| size(own) <= RESOLUTION).count() {
        0 => Ok(()),
        count => Ok(writeln!(out, "and {count} within {RESOLUTION} of zero")?),
    }
}

pub fn write_json(
    model: &Linearization,
    eigenvalues: &[Complex<f64>],
    mut out: impl Write,
) -> Result<(), ReportError> {
    let rows = |matrix: &DMatrix<f64>| {
        Vec::from_iter(
            matrix
                .row_iter()
                .map(|row| Vec::from_iter(row.iter().copied())),
        )
    };
    let all = json!({
        "version": JSON_VERSION, "time_s": model.time_s, "frame_rate_rad_s": model.frame_rate_rad_s,
        "states": model.states, "inputs": model.inputs, "A": rows(&model.a), "B": rows(&model.b),
        "drift": model.drift.as_slice(), "eigenvalues": Vec::from_iter(eigenvalues.iter().map(|own| [own.re, own.im])),
    });
    Ok(writeln!(out, "{all}")?)
}

pub struct Response {
    title: String,
    /// Each has a frequency in hertz, the gain, and the phase in degrees with no jumps of a turn.
    rows: Vec<[f64; 3]>,
}

impl Response {
    pub fn new(
        model: &Linearization,
        input: &str,
        state: &str,
        [from_hz, to_hz]: [f64; 2],
    ) -> Result<Self, InputError> {
        if !(1e-9 <= from_hz && from_hz < to_hz && to_hz <= 1e9) {
            return Err(InputError::new(
                "--from and --to",
                "they are frequencies from 1e-9 to 1e9 Hz, the lower first",
            ));
        }
        let spaced = |own: u32| {
            from_hz * (to_hz / from_hz).powf(f64::from(own) / f64::from(FREQUENCIES - 1))
        };
        let frequencies = Vec::from_iter((0..FREQUENCIES).map(spaced));
        let values = model
            .response(input, state, &frequencies)
            .map_err(|cause| InputError::new("--response", cause))?;
        // Rounding must not choose between 180° and −180°.
        let mut last_deg = -90.0;
        let row = |(hertz, value): (f64, Complex<f64>)| {
            let phase_deg = value.im.atan2(value.re).to_degrees();
            last_deg = phase_deg + 360.0 * ((last_deg - 1.0 - phase_deg) / 360.0).round();
            [hertz, value.re.hypot(value.im), last_deg]
        };
        let rows = frequencies
            .into_iter()
            .zip(values)
            .filter(|own| own.1.re.is_finite())
            .map(row)
            .collect();
        Ok(Self {
            title: format!("{state} / {input}"),
            rows,
        })
    }

    pub fn write(&self, out: impl Write) -> Result<(), ReportError> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(["frequency_hz", "gain", "phase_deg"])?;
        self.rows
            .iter()
            .try_for_each(|row| out.write_record(row.map(number_cell)))?;
        Ok(out.flush()?)
    }

    pub fn save(&self, path: &Path) -> Result<(), ReportError> {
        if self.rows.iter().all(|row| row[1] == 0.0) {
            return Err(InputError::new(&self.title, "this input does not move this state").into());
        }
        let series = |label: &str, value: fn(&[f64; 3]) -> f64| Series {
            label: label.into(),
            points: self
                .rows
                .iter()
                .filter(|row| row[1] > 0.0)
                .map(|row| [row[0].log10(), value(row)])
                .collect(),
            dot_radius: None,
        };
        let scatter = Scatter {
            labels: ["log10 of the frequency in Hz".into(), self.title.clone()],
            series: vec![
                series("gain (dB)", |row| 20.0 * row[1].log10()),
                series("phase (°)", |row| row[2]),
            ],
            size: [720, 400],
        };
        save_picture(path, || Ok(scatter.svg()?))
    }
}
