//! Where two runs first differ, as closely as what is known of them allows.

use std::fmt;
use std::ops::Range;

use sinew_core::{Field, Snapshot, Subject};

use super::digest;
use super::index::Index;
use super::rerun::TickDigest;

/// The first difference between two runs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick after which their states differ. At 0 they start differently.
    pub tick: u64,
    /// The first part of the state that differs then, such as `positions`. It is `particles` if they
    /// have different numbers of those, and `length` if one run only ends sooner.
    pub field: String,
    /// The object that the difference is in.
    pub object: Option<String>,
    /// The first particle that differs, by its index in the world.
    pub particle: Option<u32>,
    /// The particles that a digest leaves in doubt. `particle` is then the first of them that differs
    /// at `measured_at`, or failing that the first of them.
    pub suspects: Option<Range<u32>>,
    /// The greatest difference between two numbers there, in the field's own unit.
    pub size: Option<f64>,
    /// The tick at which `size` was measured: `tick`, or a later one that both states are known at.
    pub measured_at: Option<u64>,
}

impl Divergence {
    /// What two different digests of one tick show. `index` gives the names.
    pub(super) fn between(a: &TickDigest, b: &TickDigest, index: &Index) -> Self {
        let (ours, theirs) = (&a.digest, &b.digest);
        // A table that is empty may be left out, so either may have one that the other lacks.
        let differs = |name: &&String| a.hash_of(name) != b.hash_of(name);
        let field = a.fields.iter().chain(&*b.fields).find(differs).map_or("hash", String::as_str);
        let mut divergence = Self { tick: a.tick, field: field.to_owned(), ..Self::default() };
        if ours.particles != theirs.particles {
            divergence.field = "particles".to_owned();
            divergence.blame(ours.particles.min(theirs.particles), index);
        } else if ours.sums != theirs.sums && ours.particles > 0 {
            let suspects = digest::suspects(ours, theirs);
            divergence.blame(suspects.start, index);
            divergence.suspects = (suspects.len() > 1).then_some(suspects);
        }
        divergence
    }

    fn blame(&mut self, particle: u32, index: &Index) {
        self.particle = Some(particle);
        let (topology, particle) = (&index.model.topology, particle as usize);
        let object =
            (particle < topology.particles().rows()).then(|| topology.particle(particle).0);
        self.object = object.map(|object| index.manifest.names[object as usize].clone());
    }

    /// Sharpens it by both states at its own tick, or failing that at a later one.
    pub(super) fn measure(&mut self, a: &Snapshot, b: &Snapshot, index: &Index) {
        let is_exact = a.tick == self.tick;
        let [ours, theirs] =
            [a, b].map(|state| state.fields.iter().find(|field| field.name == self.field));
        let Some(either) = ours.or(theirs) else { return };
        let empty = Field::new(&either.name, either.subject, either.width, Vec::new());
        let [ours, theirs] = [ours, theirs].map(|field| field.unwrap_or(&empty));
        let rows = match (&self.suspects, self.particle) {
            _ if is_exact || ours.subject != Subject::EachParticle => 0..u32::MAX,
            (Some(suspects), _) => suspects.clone(),
            (None, particle) => particle.map_or(0..u32::MAX, |particle| particle..particle + 1),
        };
        let Some((row, first, size)) = first_difference(ours, theirs, rows) else { return };
        (self.size, self.measured_at) = (size, size.map(|_| a.tick));
        self.suspects = self.suspects.take().filter(|_| !is_exact);
        match ours.subject {
            Subject::EachParticle => self.blame(row, index),
            Subject::EachLink => {
                let links = index.model.topology.links();
                if (row as usize) < links.rows() {
                    self.blame(links.corners::<1>(row as usize)[0], index);
                }
            }
            Subject::Particle => self.blame(first as u32, index),
            Subject::Object => self.object = index.manifest.names.get(first as usize).cloned(),
            Subject::World => {}
        }
    }
}

/// The first of some `rows` that differs, with its first number. If both fields have that row, also
/// the greatest difference in it.
fn first_difference(a: &Field, b: &Field, rows: Range<u32>) -> Option<(u32, f64, Option<f64>)> {
    let (mut ours, mut theirs) = (a.values.chunks(a.width), b.values.chunks(b.width));
    let pairs = std::iter::from_fn(|| {
        Some((ours.next(), theirs.next())).filter(|pair| *pair != (None, None))
    });
    pairs.zip(0..rows.end).skip(rows.start as usize).find_map(|(pair, row)| match pair {
        (Some(a), Some(b)) => {
            let differences = a.iter().zip(b).filter(|(a, b)| a.to_bits() != b.to_bits());
            differences
                .map(|(a, b)| (a - b).abs())
                .reduce(f64::max)
                .map(|size| (row, a[0], Some(size)))
        }
        (a, b) => a.or(b).map(|only| (row, only[0], None)),
    })
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.field == "length" {
            return write!(
                f,
                "one ends after tick {}, and they are the same till then",
                self.tick - 1
            );
        }
        write!(f, "tick {} is the first that differs, in its {}", self.tick, self.field)?;
        if let Some(suspects) = &self.suspects {
            write!(
                f,
                "\n  among       particles {} to {}, by its digest",
                suspects.start,
                suspects.end - 1
            )?;
        }
        if let Some(object) = &self.object {
            write!(f, "\n  object      {object:?}")?;
        }
        if let Some(particle) = self.particle {
            write!(f, "\n  particle    {particle}")?;
        }
        match self.size.zip(self.measured_at) {
            Some((size, tick)) if tick == self.tick => write!(f, "\n  size        {size:.2e}"),
            Some((size, tick)) => {
                write!(f, "\n  size        {size:.2e} by the keyframe of tick {tick}")
            }
            None => Ok(()),
        }
    }
}
