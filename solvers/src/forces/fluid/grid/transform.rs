//! The orthonormal transforms that make a second difference diagonal: Hartley's where an axis is periodic, and the
//! cosine transform where it is closed. Each is a shuffle, a Fourier transform Z, and a mix of opposite terms:
//!
//! ```text
//! yₖ = cₖ Zₖ + c̄ₖ Zₙ₋ₖ        cₖ ∝ 1 + i, or exp(−iπk / 2n) (Makhoul 1980)
//! ```
//!
//! The whole is real, so one complex line carries two real ones. With eight lanes, sixteen go abreast.

use std::f64::consts::{PI, TAU};

use sinew_core::lanes::{Eight, Lanes, WIDTH};
use sinew_core::{Executor, with_lanes};

/// Lines that go abreast.
const LINES: usize = 2 * WIDTH;

/// Fewest numbers in a piece of parallel work.
const CHUNK: usize = 8192;

/// A term of each line: the real parts and the imaginary.
type Term = [Eight; 2];

#[inline(always)]
fn load<L: Lanes<Pack = Eight>>(zero: L, term: &Term) -> [L; 2] {
    [zero.load(&term[0]), zero.load(&term[1])]
}

#[inline(always)]
fn pack<L: Lanes<Pack = Eight>>([re, im]: [L; 2]) -> Term {
    [re.pack(), im.pack()]
}

#[inline(always)]
fn plus<L: Lanes>(a: [L; 2], b: [L; 2]) -> [L; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline(always)]
fn minus<L: Lanes>(a: [L; 2], b: [L; 2]) -> [L; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn times<L: Lanes>([re, im]: [L; 2], [cosine, sine]: [f64; 2]) -> [L; 2] {
    [re * cosine - im * sine, re * sine + im * cosine]
}

fn phasor(angle: f64, size: f64) -> [f64; 2] {
    let (sine, cosine) = libm::sincos(angle);
    [size * cosine, size * sine]
}

pub(super) struct Transform {
    /// The cell that each term of the Fourier transform is taken from.
    shuffle: Vec<usize>,
    /// The length's factors.
    radices: Vec<usize>,
    /// exp(−2πik / n).
    roots: Vec<[f64; 2]>,
    /// The cₖ.
    mix: Vec<[f64; 2]>,
    /// Those of minus the second difference.
    pub eigenvalues: Vec<f64>,
}

impl Transform {
    pub fn new(n: usize, is_periodic: bool) -> Self {
        let (mut radices, mut left) = (Vec::new(), n);
        for radix in [4].into_iter().chain(2..=n) {
            while left.is_multiple_of(radix) {
                left /= *radices.push_mut(radix);
            }
        }
        let (shares, size) = ((0..n).map(|k| k as f64 / n as f64), (0.5 / n as f64).sqrt());
        let mix = |share: f64| match is_periodic {
            true => phasor(0.25 * PI, size),
            false => {
                phasor(-0.5 * PI * share, if share == 0.0 { size * 0.5f64.sqrt() } else { size })
            }
        };
        let folded = (0..n).step_by(2).chain((1..n).step_by(2).rev());
        let angle = if is_periodic { TAU } else { PI };
        Self {
            shuffle: if is_periodic { (0..n).collect() } else { folded.collect() },
            radices,
            roots: shares.clone().map(|share| phasor(-TAU * share, 1.0)).collect(),
            mix: shares.clone().map(mix).collect(),
            eigenvalues: shares.map(|share| 2.0 - 2.0 * libm::cos(angle * share)).collect(),
        }
    }

    /// Transforms an array along its slowest axis, which becomes the fastest. So a pass for each axis leaves them in their order.
    pub fn pass(&self, exec: &Executor, from: &[f64], to: &mut [f64], is_inverse: bool) {
        let n = self.shuffle.len();
        let across = from.len() / n;
        exec.chunks(to, LINES * n * CHUNK.div_ceil(LINES * n), |first, to| {
            let mut terms = vec![Term::default(); 2 * n];
            let (mut x, mut y) = terms.split_at_mut(n);
            with_lanes!(zero => for (batch, to) in to.chunks_mut(LINES * n).enumerate() {
                let (line, count) = (first / n + LINES * batch, to.len() / n);
                for (k, term) in x.iter_mut().enumerate() {
                    let row = &from[if is_inverse { k } else { self.shuffle[k] } * across + line..];
                    let mut lines = [0.0; LINES];
                    match row.first_chunk() {
                        Some(&whole) if count == LINES => lines = whole,
                        _ => lines[..count].copy_from_slice(&row[..count]),
                    }
                    let halves = lines.as_chunks().0;
                    *term = [Eight(halves[0]), Eight(halves[1])];
                }
                if is_inverse {
                    self.mix(zero, x, y, true);
                    std::mem::swap(&mut x, &mut y);
                }
                let mut stride = 1;
                for &radix in &self.radices {
                    self.butterflies(zero, x, y, radix, stride);
                    std::mem::swap(&mut x, &mut y);
                    stride *= radix;
                }
                if !is_inverse {
                    self.mix(zero, x, y, false);
                    std::mem::swap(&mut x, &mut y);
                }
                for (lane, to) in to.chunks_exact_mut(n).enumerate() {
                    let (half, lane) = (lane / WIDTH % 2, lane % WIDTH);
                    if is_inverse {
                        self.shuffle.iter().zip(&*x).for_each(|(&k, term)| to[k] = term[half].0[lane]);
                    } else {
                        to.iter_mut().zip(&*x).for_each(|(to, term)| *to = term[half].0[lane]);
                    }
                }
            });
        });
    }

    /// Mixes opposite terms, or does the transpose of that.
    #[inline(always)]
    fn mix<L: Lanes<Pack = Eight>>(
        &self,
        zero: L,
        x: &[Term],
        y: &mut [Term],
        is_transposed: bool,
    ) {
        for k in 0..x.len() {
            let opposite = if k == 0 { 0 } else { x.len() - k };
            let [re, im] = self.mix[if is_transposed { opposite } else { k }];
            let own = times(load(zero, &x[k]), self.mix[k]);
            y[k] = pack(plus(own, times(load(zero, &x[opposite]), [re, -im])));
        }
    }

    /// One stage of Stockham's algorithm.
    #[inline(always)]
    fn butterflies<L: Lanes<Pack = Eight>>(
        &self,
        zero: L,
        x: &[Term],
        y: &mut [Term],
        radix: usize,
        stride: usize,
    ) {
        let (n, gap) = (x.len(), x.len() / radix);
        for group in (0..gap).step_by(stride) {
            for place in 0..stride {
                let (from, to) = (group + place, radix * group + place);
                if radix == 4 {
                    let (a, b) = (load(zero, &x[from]), load(zero, &x[from + gap]));
                    let (c, d) = (load(zero, &x[from + 2 * gap]), load(zero, &x[from + 3 * gap]));
                    let (even, odd, near, [re, im]) =
                        (plus(a, c), plus(b, d), minus(a, c), minus(b, d));
                    y[to] = pack(plus(even, odd));
                    y[to + stride] = pack(times(plus(near, [im, -re]), self.roots[group]));
                    y[to + 2 * stride] = pack(times(minus(even, odd), self.roots[2 * group]));
                    y[to + 3 * stride] = pack(times(minus(near, [im, -re]), self.roots[3 * group]));
                    continue;
                }
                for k in 0..radix {
                    let (mut sum, mut root) = (load(zero, &x[from]), 0);
                    for j in 1..radix {
                        root += k * gap;
                        root -= if root >= n { n } else { 0 };
                        sum = plus(sum, times(load(zero, &x[from + j * gap]), self.roots[root]));
                    }
                    y[to + k * stride] = pack(times(sum, self.roots[k * group]));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_transform_is_its_sum_and_is_undone_at_any_length() {
        for (n, is_periodic) in
            [4, 5, 12, 41, 64, 70].into_iter().flat_map(|n| [(n, true), (n, false)])
        {
            let (transform, exec, lines) = (Transform::new(n, is_periodic), Executor::serial(), 19);
            let values = Vec::from_iter((0..n * lines).map(|i| libm::sin((i * i) as f64)));
            let (mut terms, mut back) = (values.clone(), values.clone());
            transform.pass(&exec, &values, &mut terms, false);
            let mode = |k: f64, j: f64, n: f64| match is_periodic {
                true => (libm::cos(TAU * j * k / n) + libm::sin(TAU * j * k / n)) / n.sqrt(),
                false => libm::cos(PI * k * (j + 0.5) / n) * ((1.0 + k.min(1.0)) / n).sqrt(),
            };
            for (line, k) in (0..lines).flat_map(|line| (0..n).map(move |k| (line, k))) {
                let each =
                    (0..n).map(|j| values[j * lines + line] * mode(k as f64, j as f64, n as f64));
                assert!((terms[line * n + k] - each.sum::<f64>()).abs() < 1e-12, "{n} {k}");
            }
            let turned = Vec::from_iter((0..n * lines).map(|i| terms[i % lines * n + i / lines]));
            transform.pass(&exec, &turned, &mut back, true);
            assert!(
                (0..n * lines).all(|i| (back[i % lines * n + i / lines] - values[i]).abs() < 1e-12)
            );
        }
    }
}
