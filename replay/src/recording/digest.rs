//! A tick's digest: some 200 bytes that show whether a state differs, in which field, and among
//! which particles. How it is worked out is part of the format.

use std::ops::Range;

use sinew_core::Snapshot;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::wire::v1::Digest;

/// Most runs that the particles are divided into. Up to this many, each has its own.
const RUNS: usize = 64;

fn run_length(particles: u32) -> usize {
    (particles as usize).div_ceil(RUNS).max(1)
}

/// The digest of a snapshot whose first two fields have a row of the same width for each particle.
pub fn of(snapshot: &Snapshot, hash: u64) -> Digest {
    let bytes = |values: &[f64]| {
        Vec::from_iter(values.iter().map(|value| value.to_le_bytes())).into_flattened()
    };
    let fields = Vec::from_iter(snapshot.fields.iter().map(|field| bytes(&field.values)));
    let [positions, velocities] =
        [0, 1].map(|field| fields[field].chunks(8 * snapshot.fields[0].width));
    let each =
        Vec::from_iter(positions.zip(velocities).map(|(x, v)| xxh3_64_with_seed(v, xxh3_64(x))));
    let sum = |hashes: &mut dyn Iterator<Item = u64>| hashes.fold(0, u64::wrapping_add);
    let weighted = |first: u64, hashes: &[u64]| {
        sum(&mut hashes.iter().zip(first..).map(|(hash, weight)| hash.wrapping_mul(weight)))
    };
    let particles = each.len() as u32;
    let run = |hashes: &[u64]| ((weighted(1, hashes) >> 48) as u16).to_le_bytes();
    Digest {
        hash,
        particles,
        fields: fields.iter().map(|bytes| (xxh3_64(bytes) as u32).to_le_bytes()).collect(),
        runs: each.chunks(run_length(particles)).map(run).collect(),
        sums: [sum(&mut each.iter().copied()), weighted(1, &each)],
    }
}

/// Whether a digest has the shape that [`of`] gives one.
pub fn is_well_formed(digest: &Digest, fields: usize) -> bool {
    digest.fields.len() == fields
        && digest.runs.len() == (digest.particles as usize).div_ceil(run_length(digest.particles))
}

/// The particles among which is the first whose position or velocity differs, between two states
/// with the same number of them.
///
/// If just one differs, the second sum has changed by its index plus 1 times the change in the
/// first, which names it.
pub fn suspects(a: &Digest, b: &Digest) -> Range<u32> {
    let [change, weighted] = [0, 1].map(|k| a.sums[k].wrapping_sub(b.sums[k]));
    let is_alone = |&i: &u32| change != 0 && change.wrapping_mul(u64::from(i) + 1) == weighted;
    let length = run_length(a.particles) as u32;
    let run = a.runs.iter().zip(&b.runs).position(|(a, b)| a != b).map(|run| run as u32 * length);
    match ((0..a.particles).find(is_alone), run) {
        (Some(alone), _) => alone..alone + 1,
        (None, Some(first)) => first..a.particles.min(first + length),
        (None, None) => 0..a.particles,
    }
}
