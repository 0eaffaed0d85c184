//! Runs the 3D continuous collision tests on the benchmark of Wang et al. (2021), whose answers
//! are exact: <https://github.com/Continuous-Collision-Detection/Sample-Queries>.
//!
//! ```sh
//! cargo run --release -p sinew-solvers --example ccd_queries -- FOLDER
//! ```
//!
//! Every `.csv` file in a folder named `vertex-face` or `edge-edge` is read. Eight rows make a
//! query: four nodes at the start, then the same at the end. A row has the numerator and the
//! denominator of x, y and z, and then 1 if the query collides or 0 if it does not.

use std::array::from_fn;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sinew_core::Vector;
use sinew_solvers::ccd::{self, Impact};

type Test = fn([Vector<3>; 4], [Vector<3>; 4]) -> Option<Impact<3>>;

#[derive(Default)]
struct Tally {
    queries: usize,
    misses: usize,
    false_alarms: usize,
}

fn main() -> ExitCode {
    match run() {
        Ok(Tally { queries, misses, false_alarms }) => {
            println!(
                "{{\"queries\": {queries}, \"false_negatives\": {misses}, \
                 \"false_positives\": {false_alarms}}}"
            );
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<Tally, String> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder] = &arguments[..] else {
        return Err("give one folder of queries: ccd_queries FOLDER".into());
    };
    let mut tally = Tally::default();
    visit(&folder.canonicalize().map_err(unreadable(folder))?, &mut tally)?;
    if tally.queries == 0 {
        let wanted = "`.csv` files in folders named `vertex-face` or `edge-edge`";
        return Err(format!("{} has no queries; expected {wanted}", folder.display()));
    }
    Ok(tally)
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("cannot read {}: {error}", path.display())
}

fn visit(folder: &Path, tally: &mut Tally) -> Result<(), String> {
    let test: Option<Test> = match folder.file_name().and_then(|name| name.to_str()) {
        Some("vertex-face") => Some(ccd::point_triangle),
        Some("edge-edge") => Some(ccd::edge_edge),
        _ => None,
    };
    for entry in fs::read_dir(folder).map_err(unreadable(folder))? {
        let path = entry.map_err(unreadable(folder))?.path();
        if path.is_dir() {
            visit(&path, tally)?;
        } else if let Some(test) = test
            && path.extension().is_some_and(|extension| extension == "csv")
        {
            let text = fs::read_to_string(&path).map_err(unreadable(&path))?;
            judge(&text, test, tally)
                .map_err(|(line, cause)| format!("{}:{line}: {cause}", path.display()))?;
        }
    }
    Ok(())
}

/// Runs one file's queries. An error has a line number and a cause.
fn judge(text: &str, test: Test, tally: &mut Tally) -> Result<(), (usize, String)> {
    let lines = (1..).zip(text.lines()).filter(|(_, row)| !row.trim().is_empty());
    for query in lines.collect::<Vec<_>>().chunks(8) {
        let first_line = query[0].0;
        if query.len() < 8 {
            return Err((first_line, format!("this query has {} of its 8 rows", query.len())));
        }
        let rows = query.iter().map(|&(line, row)| parse(row).map_err(|cause| (line, cause)));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let collides = rows[0].1;
        if rows.iter().any(|row| row.1 != collides) {
            return Err((first_line, "the 8 rows of this query disagree on its answer".into()));
        }
        let is_reported = test(from_fn(|i| rows[i].0), from_fn(|i| rows[i + 4].0)).is_some();
        tally.queries += 1;
        tally.misses += usize::from(collides && !is_reported);
        tally.false_alarms += usize::from(is_reported && !collides);
    }
    Ok(())
}

/// A node and the query's answer. Each fraction was made from an `f64`, so dividing is exact.
fn parse(row: &str) -> Result<(Vector<3>, bool), String> {
    let number = |field: &str| field.parse().map_err(|_| format!("`{field}` is not a number"));
    let numbers = row.split(',').map(str::trim).map(number).collect::<Result<Vec<f64>, _>>()?;
    if numbers.len() != 7 {
        return Err(format!("expected 7 numbers, found {}", numbers.len()));
    }
    let node = Vector(from_fn(|k| numbers[2 * k] / numbers[2 * k + 1]));
    match numbers[6] {
        _ if !node.is_finite() => Err("a coordinate is not finite; is a denominator 0?".into()),
        answer @ (0.0 | 1.0) => Ok((node, answer == 1.0)),
        answer => Err(format!("the answer must be 0 or 1, not {answer}")),
    }
}
