//! Writes a linearised model: its eigenvalues as text, its matrices as JSON, and a frequency
//! response as a table or a Bode plot.

use lodestone_input::InputError;
use lodestone_report::{ReportError, Scatter, Series, number_cell, save_picture};
use lodestone_sim::Linearization;
use nalgebra::{Complex, DMatrix};
use serde_json::json;
use std::f64::consts::TAU;
use std::io::Write;
use std::path::Path;

const JSON_VERSION: u32 = 1;
const FREQUENCY_COUNT: u32 = 401;
/// The size, in 1/s, below which an eigenvalue counts as zero. Rounding splits a repeated
/// eigenvalue, such as a free body's zeros, by up to this much.
const RESOLUTION: f64 = 2e-4;
/// The rate of change, in SI units a second, up to which a state counts as an equilibrium.
const STEADY_DRIFT: f64 = 1e-6;

/// Writes a table of a model's eigenvalues, with the natural frequency and the damping ratio of
/// each. A complex pair takes one row.
pub fn write_eigenvalues(
    model: &Linearization,
    eigenvalues: &[Complex<f64>],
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
            "This is no equilibrium: {name} changes by {rate:.3e} a second, so the \
             model holds only for a while"
        )?;
    }
    writeln!(
        out,
        "\n{:>14} {:>16} {:>14} {:>9}",
        "real (1/s)", "imaginary (1/s)", "frequency (Hz)", "damping"
    )?;
    let mut zero_count = 0;
    for &Complex { re, im } in eigenvalues {
        let magnitude = re.hypot(im);
        if magnitude <= RESOLUTION {
            zero_count += 1;
        } else if magnitude > RESOLUTION && im >= 0.0 {
            let imaginary = if im > 0.0 {
                format!("±{im:.6}")
            } else {
                "0".into()
            };
            let frequency_hz = magnitude / TAU;
            let damping = (-re / magnitude * 1e3).round() / 1e3 + 0.0;
            write!(
                out,
                "{re:>14.6} {imaginary:>16} {frequency_hz:>14.6} {damping:>9.3}"
            )?;
            if re > RESOLUTION {
                write!(out, "  grows by e in {:.2} s", 1.0 / re)?;
            }
            writeln!(out)?;
        }
    }
    if zero_count > 0 {
        writeln!(out, "and {zero_count} within {RESOLUTION} of zero")?;
    }
    Ok(())
}

/// Writes a model's matrices A and B, the names of its states and inputs, and its eigenvalues as
/// JSON.
pub fn write_json(
    model: &Linearization,
    eigenvalues: &[Complex<f64>],
    mut out: impl Write,
) -> Result<(), ReportError> {
    let rows = |matrix: &DMatrix<f64>| -> Vec<Vec<f64>> {
        let rows = matrix.row_iter();
        rows.map(|row| row.iter().copied().collect()).collect()
    };
    let eigenvalues: Vec<_> = eigenvalues.iter().map(|z| [z.re, z.im]).collect();
    let document = json!({
        "version": JSON_VERSION,
        "time_s": model.time_s,
        "frame_rate_rad_s": model.frame_rate_rad_s,
        "states": model.states,
        "inputs": model.inputs,
        "A": rows(&model.a),
        "B": rows(&model.b),
        "drift": model.drift.as_slice(),
        "eigenvalues": eigenvalues,
    });
    Ok(writeln!(out, "{document}")?)
}

/// The frequency response of one state of a linear model to one of its inputs.
pub struct FrequencyResponse {
    title: String,
    points: Vec<BodePoint>,
}

struct BodePoint {
    frequency_hz: f64,
    gain: f64,
    /// The phase, unwrapped so that it has no jumps of a turn.
    phase_deg: f64,
}

impl FrequencyResponse {
    /// Computes the response of `state` to `input`, at frequencies spaced evenly on a logarithmic
    /// scale.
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
        let log_spaced = |index: u32| {
            from_hz * (to_hz / from_hz).powf(f64::from(index) / f64::from(FREQUENCY_COUNT - 1))
        };
        let frequencies: Vec<f64> = (0..FREQUENCY_COUNT).map(log_spaced).collect();
        let values = model
            .response(input, state, &frequencies)
            .map_err(|cause| InputError::new("--response", cause))?;
        // Rounding must not choose between 180° and −180°.
        let mut phase_deg = -90.0;
        let mut points = Vec::new();
        for (frequency_hz, value) in frequencies.into_iter().zip(values) {
            if value.re.is_finite() {
                let wrapped_deg = value.im.atan2(value.re).to_degrees();
                phase_deg = wrapped_deg + 360.0 * ((phase_deg - 1.0 - wrapped_deg) / 360.0).round();
                points.push(BodePoint {
                    frequency_hz,
                    gain: value.re.hypot(value.im),
                    phase_deg,
                });
            }
        }
        let title = format!("{state} / {input}");
        Ok(Self { title, points })
    }

    /// Writes the response as CSV, with a row for each frequency.
    pub fn write(&self, out: impl Write) -> Result<(), ReportError> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(["frequency_hz", "gain", "phase_deg"])?;
        for point in &self.points {
            out.write_record([point.frequency_hz, point.gain, point.phase_deg].map(number_cell))?;
        }
        Ok(out.flush()?)
    }

    /// Saves the response as a Bode plot, in SVG or PNG as the ending of `path` says.
    pub fn save(&self, path: &Path) -> Result<(), ReportError> {
        if self.points.iter().all(|point| point.gain == 0.0) {
            return Err(InputError::new(&self.title, "this input does not move this state").into());
        }
        let series = |label: &str, value: fn(&BodePoint) -> f64| {
            let points = self.points.iter().filter(|point| point.gain > 0.0);
            let points = points.map(|point| [point.frequency_hz.log10(), value(point)]);
            Series {
                label: label.into(),
                points: points.collect(),
                dot_radius: None,
            }
        };
        let scatter = Scatter {
            labels: ["log10 of the frequency in Hz".into(), self.title.clone()],
            series: vec![
                series("gain (dB)", |point| 20.0 * point.gain.log10()),
                series("phase (°)", |point| point.phase_deg),
            ],
            size: [720, 400],
        };
        save_picture(path, || Ok(scatter.svg()?))
    }
}
