//! `.csv`: a row of totals for each frame.
//!
//! A solver's statistics first appear when it has run, and the solver may change in mid-run. So the
//! columns are known only at the end, and the rows wait in a scratch file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use sinew_core::{Figures, Report, Statistics, Vector};
use sinew_frame::{Frame, TopologyLog};

use crate::Gauges;

/// The columns before those of single things, and then the solver's own.
pub const TOTALS: [&str; 14] = [
    "time",
    "tick",
    "particles",
    "kinetic_energy",
    "gravitational_energy",
    "elastic_energy",
    "total_energy",
    "momentum_x",
    "momentum_y",
    "momentum_z",
    "least_gap",
    "worst_strain",
    "substeps",
    "held",
];

/// The totals and the gauges, of which an unknown one is empty, and the solver's statistics by name.
type WaitingRow = (Vec<String>, Vec<(String, String)>);

/// The rows of a run that will become a `.csv` file.
pub(crate) struct Table {
    /// Each [`WaitingRow`] as a line of JSON.
    rows: BufWriter<File>,
    pub gauges: Gauges,
    statistic_names: BTreeSet<&'static str>,
    effort: Effort,
}

/// What the ticks since the last row have reported.
#[derive(Default)]
pub struct Effort {
    pub substeps: u64,
    pub held: u64,
    pub statistics: Statistics,
}

impl Effort {
    /// The cells under [`TOTALS`], from the kinetic energy and momentum, and the `figures` if they are known.
    pub fn totals(
        &self,
        time: f64,
        tick: u64,
        particles: usize,
        (kinetic, [x, y, z]): (f64, [f64; 3]),
        figures: Option<Figures>,
    ) -> [String; TOTALS.len()] {
        let totals = [
            Some(time),
            Some(tick as f64),
            Some(particles as f64),
            Some(kinetic),
            figures.map(|known| known.gravitational_energy),
            figures.map(|known| known.elastic_energy),
            figures.map(|known| kinetic + known.gravitational_energy + known.elastic_energy),
            Some(x),
            Some(y),
            Some(z),
            figures.and_then(|known| known.least_gap),
            figures.map(|known| known.worst_strain),
            figures.and(Some(self.substeps as f64)),
            figures.and(Some(self.held as f64)),
        ];
        totals.map(cell)
    }
}

impl Table {
    pub fn new(scratch: File) -> Self {
        let rows = BufWriter::new(scratch);
        Self {
            rows,
            gauges: Gauges::default(),
            statistic_names: BTreeSet::new(),
            effort: Effort::default(),
        }
    }

    pub fn note(&mut self, report: &Report) {
        self.effort.substeps += u64::from(report.substeps);
        self.effort.held += report.held;
        self.effort.statistics.merge(&report.statistics);
    }

    /// With no `figures`, the row has only what can be told from the frame's motion.
    pub fn add(
        &mut self,
        frame: &Frame,
        topology: &TopologyLog,
        figures: Option<Figures>,
    ) -> io::Result<()> {
        let effort = std::mem::take(&mut self.effort);
        let motion = figures.map_or_else(
            || motion(frame, topology),
            |known| (known.kinetic_energy, known.momentum),
        );
        let particles = topology.particles().count(frame.version);
        let totals = effort.totals(frame.time, frame.tick, particles, motion, figures);
        let statistics = effort.statistics;
        let names = || statistics.iter().map(|(name, _)| name);
        self.statistic_names.extend(names());
        let named = names().map(|name| (name.to_owned(), cell(statistics.get(name))));
        let gauged = self.gauges.read(frame, topology).into_iter().map(cell);
        let row: WaitingRow = (totals.into_iter().chain(gauged).collect(), named.collect());
        serde_json::to_writer(&mut self.rows, &row)?;
        writeln!(self.rows)
    }

    pub fn write(&mut self, out: impl Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        let gauged = Vec::from_iter(self.gauges.columns().map(|(name, _)| name));
        let known = TOTALS.into_iter().chain(gauged.iter().map(String::as_str));
        table.write_record(known.chain(self.statistic_names.iter().copied()))?;
        self.rows.rewind()?;
        for line in BufReader::new(self.rows.get_ref()).lines() {
            let (totals, named): WaitingRow = serde_json::from_str(&line?)?;
            let statistics = self.statistic_names.iter().map(|wanted| {
                named.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value)
            });
            table.write_record(totals.iter().map(String::as_str).chain(statistics))?;
        }
        table.flush()
    }
}

/// The shortest text that reads back as the same number.
pub fn cell(value: Option<f64>) -> String {
    match value {
        None => String::new(),
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 => value.to_string(),
        Some(value) => format!("{value:?}"),
    }
}

/// A user's text, with an apostrophe before it if a spreadsheet would take it for a formula.
pub fn text(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// The kinetic energy and momentum of the free particles and rigid bodies.
fn motion(frame: &Frame, topology: &TopologyLog) -> (f64, [f64; 3]) {
    let (mut energy, mut momentum) = (0.0, Vector::ZERO);
    for i in topology.particles().existing(frame.version) {
        let (object, _, _, false) = topology.particle(i) else { continue };
        let mass = topology.mass(i, frame.version);
        // The particles of a rigid body have its mass, but not its centre or its inertia.
        let (velocity, turning) = match frame.bodies.binary_search_by_key(&object, |it| it.object) {
            Ok(index) => {
                let body = &frame.bodies[index];
                let spin = body.rotation.undo(body.spin);
                (body.velocity, spin.dot(Vector(topology.inertia(index).map(|row| row.dot(spin)))))
            }
            Err(_) => (frame.velocities[i], 0.0),
        };
        energy += 0.5 * mass * (velocity.length_squared() + turning);
        momentum += velocity * mass;
    }
    (energy, momentum.0)
}
