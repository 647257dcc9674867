//! The table of a finished sweep, with one row for each case.

use super::SweepResults;
use lodestone_report::Cell;
use lodestone_sim::FacilityDemand;

/// The columns that every table has. No variable or column of a study may take one's name.
pub const FIXED_COLUMNS: [&str; 7] = [
    "case",
    "outcome",
    "stopped_by",
    "time_s",
    "reason",
    "command",
    "warnings",
];
const FACILITY_COLUMNS: [&str; 5] = ["stroke_m", "rate_m_s", "force_n", "torque_n_m", "beyond"];

/// The contents of `cases.csv` and `cases.parquet`.
pub struct CaseTable {
    /// The name of each column.
    pub names: Vec<String>,
    /// The cells of each case, in the order of the names.
    pub rows: Vec<Vec<Cell>>,
}

impl CaseTable {
    /// Lays out the variables, outcome, values, loads and command of every case.
    pub fn new(results: &SweepResults) -> Self {
        let study = results.study;
        let sensors = results.sensors();
        let [case, outcome, stopped_by, time_s, reason, command, warnings] =
            FIXED_COLUMNS.map(String::from);
        let mut names = vec![case];
        names.extend(study.spec.variables.keys().cloned());
        names.extend([outcome, stopped_by, time_s]);
        names.extend(study.spec.columns.keys().cloned());
        for sensor in &sensors {
            names.extend([format!("{sensor}.force_n"), format!("{sensor}.torque_n_m")]);
        }
        if results.rows.iter().any(|row| row.facility.is_some()) {
            names.extend(FACILITY_COLUMNS.map(|name| format!("facility.{name}")));
        }
        let reason_column = names.len();
        names.extend([reason, command, warnings]);

        let mut rows = Vec::new();
        for row in &results.rows {
            let mut cells = vec![Cell::Integer(row.case as i128)];
            cells.extend(study.levels(row.case).into_iter().map(|level| level.cell));
            cells.push(Cell::Text(row.outcome.clone()));
            cells.push(Cell::Text(row.stopped_by.clone()));
            cells.push(Cell::Float(row.time_s));
            for value in &row.values {
                cells.push(value.map_or(Cell::Missing, Cell::Float));
            }
            for &sensor in &sensors {
                if row.ran_to_end() {
                    let loads = row.loads.get(sensor).copied().unwrap_or_default();
                    cells.extend(loads.map(Cell::Float));
                } else {
                    cells.extend([Cell::Missing, Cell::Missing]);
                }
            }
            if let Some(demand) = &row.facility {
                cells.extend(facility_numbers(demand).map(Cell::Float));
                cells.push(Cell::Text(demand.beyond.clone().unwrap_or_default()));
            }
            cells.resize(reason_column, Cell::Missing);
            cells.push(Cell::Text(row.reason.clone()));
            cells.push(Cell::Text(results.command(row)));
            cells.push(Cell::Text(row.warnings.join(" | ")));
            rows.push(cells);
        }
        Self { names, rows }
    }
}

/// Returns the stroke, leg rate, force and torque that a case asks of the test facility.
pub fn facility_numbers(demand: &FacilityDemand) -> [f64; 4] {
    [
        demand.stroke_m,
        demand.rate_m_s,
        demand.force_n,
        demand.torque_n_m,
    ]
}
