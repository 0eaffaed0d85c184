//! The combinations of a sweep, numbered from 0 with the last key changing fastest.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::SweepError;

/// Most runs in a sweep. Their rows are held in memory to be sorted.
pub(super) const MAX_RUNS: usize = 1_000_000;

/// A key and the values that it takes: `KEY=V1,V2`.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    key: String,
    values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = split(text, '=')?[0];
        let list = text.get(key.len() + 1..).ok_or("expected KEY=V1,V2,...")?;
        let values = Vec::from_iter(split(list, ',')?.iter().map(|value| value.trim().to_owned()));
        let mut seen = BTreeSet::new();
        match values.iter().find(|value| value.is_empty() || !seen.insert(*value)) {
            Some(value) if value.is_empty() => Err("one of the values is empty".to_owned()),
            Some(value) => Err(format!("the value {value} is given twice")),
            None => Ok(Self { key: key.trim().to_owned(), values }),
        }
    }
}

/// Cuts `text` at each `separator` that is outside brackets and TOML's quotes.
fn split(text: &str, separator: char) -> Result<Vec<&str>, String> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let pieces = text.split(|letter: char| {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|&open| open != letter),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0 && letter == separator,
        }
        false
    });
    let pieces = pieces.collect();
    match (quote, depth) {
        (None, 0) => Ok(pieces),
        (None, _) => Err("a bracket is never closed".to_owned()),
        (Some(open), _) => Err(format!("a {open} is never closed")),
    }
}

#[derive(Debug)]
pub(crate) struct Grid {
    axes: Vec<Axis>,
    runs: usize,
}

impl Grid {
    pub fn new(axes: &[Axis]) -> Result<Self, SweepError> {
        let mut keys = BTreeSet::new();
        if let Some(axis) = axes.iter().find(|axis| !keys.insert(&axis.key)) {
            return Err(SweepError::Repeated(axis.key.clone()));
        }
        let runs = axes.iter().fold(1, |runs, axis| axis.values.len().saturating_mul(runs));
        if runs > MAX_RUNS {
            return Err(SweepError::TooMany);
        }
        Ok(Self { axes: axes.to_vec(), runs })
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().map(|axis| axis.key.as_str())
    }

    /// Each key's value in one run.
    pub(super) fn values(&self, run: usize) -> impl Iterator<Item = &str> {
        let mut stride = self.runs;
        self.axes.iter().map(move |axis| {
            stride /= axis.values.len();
            axis.values[run / stride % axis.values.len()].as_str()
        })
    }

    /// Every key with its values, as text that no other grid has.
    pub(super) fn identity(&self) -> String {
        serde_json::Value::from_iter(
            self.axes.iter().map(|axis| serde_json::json!([axis.key, axis.values])),
        )
        .to_string()
    }
}

/// One of several even shares of a grid: `K/N`. Runs are dealt out in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    first: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(this, count)| (this.parse::<usize>(), count.parse())) {
            Some((Ok(this), Ok(count))) if (1..=count).contains(&this) => {
                Ok(Self { first: this - 1, count })
            }
            _ => Err("expected K/N, with K from 1 to N"),
        }
    }
}

impl Shard {
    pub fn runs(self, grid: &Grid) -> impl Iterator<Item = usize> {
        (self.first..grid.runs).step_by(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_split_outside_brackets_and_quotes() {
        let axis: Axis =
            r#"object."a=b, c".x=[1, [2,3]], {a=1,b=2},"\",",'\', x=y"#.parse().unwrap();
        assert_eq!(axis.key, r#"object."a=b, c".x"#);
        assert_eq!(axis.values, ["[1, [2,3]]", "{a=1,b=2}", r#""\",""#, r"'\'", "x=y"]);
    }

    #[test]
    fn a_list_that_is_unclear_is_refused() {
        let cases = [
            ("a", "KEY="),
            ("a=1,", "empty"),
            ("a=1, 1", "twice"),
            ("a=[1,2", "bracket"),
            ("a='1,2", "' is never"),
        ];
        for (text, cause) in cases {
            assert!(text.parse::<Axis>().unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn the_grid_is_the_nested_loops_and_any_shards_cover_it_once() {
        let grid =
            Grid::new(&["a=1,2", "b=x", "c=3,4,5"].map(|text| text.parse().unwrap())).unwrap();
        let runs = Vec::from_iter((0..grid.runs()).map(|run| String::from_iter(grid.values(run))));
        assert_eq!(runs, ["1x3", "1x4", "1x5", "2x3", "2x4", "2x5"]);
        for count in 1..9 {
            let shards =
                (1..=count).map(|this| format!("{this}/{count}").parse::<Shard>().unwrap());
            let mut dealt = Vec::from_iter(shards.flat_map(|shard| shard.runs(&grid)));
            dealt.sort_unstable();
            assert_eq!(dealt, [0, 1, 2, 3, 4, 5]);
        }
    }
}
