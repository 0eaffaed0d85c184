//! What is shown and exported of a fluid that has a grid.

use std::array::from_fn;

use sinew_core::{Cells, Model, State, Vector};

/// Most pixels in a wake. A finer grid is shown in blocks.
const MOST_PIXELS: usize = 1 << 16;

/// The shade is half full at this share of the typical vorticity, which is weighted by its own square, ...
const CONTRAST: f64 = 0.45;

/// ... or at this many radians a second, so that rounding is not shown.
const FAINTEST: f64 = 1e-3;

/// The colours of clockwise and of anticlockwise spin.
const SPINS: [[u8; 3]; 2] = [[38, 118, 214], [226, 74, 48]];

/// The velocity at the centre of each cell. The first axis changes fastest, and in 2D there is one layer.
#[derive(Clone, Debug)]
pub struct FluidField {
    pub cells: Cells<3>,
    pub velocities: Vec<Vector<3>>,
}

impl FluidField {
    pub fn of<const D: usize>(model: &Model<D>, state: &State<D>) -> Option<Self> {
        let (medium, memory) = state.medium(model)?;
        let velocities = medium.velocities(memory, None).into_iter().map(Vector::resized).collect();
        Some(Self { cells: medium.cells().lifted(), velocities })
    }
}

/// The vorticity about z in a slice of the fluid, and the tracers there.
#[derive(Clone, Debug, PartialEq)]
pub struct Wake {
    /// The lowest and the highest corner of the grid, and the z of the slice.
    pub corners: [Vector<3>; 2],
    pub z: f64,
    /// The vorticity whose shade is half full, in 1/s.
    pub scale: f64,
    /// The pixels along x and along y.
    pub size: [usize; 2],
    /// Each pixel's ω / (|ω| + scale), in 127ths. Rows go upwards.
    pub shades: Vec<i8>,
    /// Each one's share of the way across the slice, in 65,535ths.
    pub tracers: Vec<[u16; 2]>,
}

/// The means of an image of this `size` over blocks, so that it has at `most` about so many pixels. Also returns its new size.
fn shrunk(
    size: [usize; 2],
    most: usize,
    value: impl Fn(usize, usize) -> f64,
) -> ([usize; 2], Vec<f64>) {
    let block = (size[0] * size[1]).div_ceil(most).saturating_sub(1).isqrt() + 1;
    let small = size.map(|it| it.div_ceil(block));
    let mean = |pixel: usize| {
        let [xs, ys] = [(pixel % small[0], 0), (pixel / small[0], 1)]
            .map(|(at, k)| at * size[k] / small[k]..(at + 1) * size[k] / small[k]);
        let values =
            ys.clone().flat_map(|y| xs.clone().map(move |x| (x, y))).map(|(x, y)| value(x, y));
        values.sum::<f64>() / (xs.len() * ys.len()) as f64
    };
    (small, (0..small[0] * small[1]).map(mean).collect())
}

impl Wake {
    /// How many numbers its [head](Self::head) has.
    pub const HEAD: usize = 11;

    pub fn of<const D: usize>(model: &Model<D>, state: &State<D>) -> Option<Self> {
        let (medium, memory) = state.medium(model)?;
        let (own, velocities) = (medium.cells(), medium.velocities(memory, Some(medium.slice())));
        let ([width, height, _], cell) = (own.lifted().counts, own.cell);
        let curl = |x: usize, y: usize| {
            let [left, right, down, up] =
                [x.max(1) - 1, (x + 1).min(width - 1), y.max(1) - 1, (y + 1).min(height - 1)];
            let at = |x: usize, y: usize| velocities[y * width + x];
            ((at(right, y)[1] - at(left, y)[1]) / (right - left) as f64
                - (at(x, up)[0] - at(x, down)[0]) / (up - down) as f64)
                / cell
        };
        let (size, spins) = shrunk([width, height], MOST_PIXELS, curl);
        let [second, fourth] =
            spins.iter().map(|it| it * it).fold([0.0; 2], |[a, b], it| [a + it, b + it * it]);
        let scale = (CONTRAST * (fourth / second).sqrt()).max(FAINTEST);
        let extent = Vector(own.counts.map(|it| it as f64 * cell));
        let share = |at: Vector<D>| {
            from_fn(|k| ((at[k] - own.min[k]) / extent[k] * f64::from(u16::MAX)).round() as u16)
        };
        Some(Self {
            corners: [own.min, own.min + extent].map(Vector::resized),
            z: if D == 2 { 0.0 } else { own.min[D - 1] + (medium.slice() as f64 + 0.5) * cell },
            scale,
            size,
            shades: spins
                .iter()
                .map(|it| (127.0 * it / (it.abs() + scale)).round() as i8)
                .collect(),
            tracers: medium.tracers(memory).into_iter().map(share).collect(),
        })
    }

    /// The same with at `most` about so many pixels.
    pub fn shrunk(&self, most: usize) -> Self {
        let (size, shades) =
            shrunk(self.size, most, |x, y| self.shades[y * self.size[0] + x].into());
        Self {
            size,
            shades: shades.into_iter().map(|it| it.round() as i8).collect(),
            ..self.clone()
        }
    }

    /// All but its shades and its tracers, and then how many of those there are.
    pub fn head(&self) -> [f64; Self::HEAD] {
        let ([Vector([a, b, c]), Vector([d, e, f])], [width, height]) =
            (self.corners, self.size.map(|it| it as f64));
        [a, b, c, d, e, f, self.z, self.scale, width, height, self.tracers.len() as f64]
    }

    /// How many shades and how many tracers go with a head.
    pub fn counts(head: &[f64; Self::HEAD]) -> [usize; 2] {
        [head[8] * head[9], head[10]].map(|it| it as u32 as usize)
    }

    /// The reverse of [`Self::head`]. `None` if they do not make a wake.
    pub fn from_parts(
        head: &[f64; Self::HEAD],
        shades: Vec<i8>,
        tracers: Vec<[u16; 2]>,
    ) -> Option<Self> {
        let [a, b, c, d, e, f, z, scale, width, height, _] = *head;
        let (corners, size) =
            ([Vector([a, b, c]), Vector([d, e, f])], [width, height].map(|it| it as usize));
        let is_whole = !shades.is_empty() && size[0].checked_mul(size[1]) == Some(shades.len());
        let is_placed = head[..7].iter().all(|it| it.abs() < 1e8) && a < d && b < e;
        (is_whole && is_placed).then_some(Self { corners, z, scale, size, shades, tracers })
    }

    /// The point of the slice that is these shares of the way across it.
    pub fn at(&self, [x, y]: [f64; 2]) -> Vector<3> {
        let [low, high] = self.corners;
        Vector([low[0] + (high[0] - low[0]) * x, low[1] + (high[1] - low[1]) * y, self.z])
    }

    /// The corners of the slice, anticlockwise from the lowest.
    pub fn outline(&self) -> [Vector<3>; 4] {
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|it| self.at(it))
    }

    pub fn specks(&self) -> impl Iterator<Item = Vector<3>> {
        self.tracers.iter().map(|it| self.at(it.map(|it| f64::from(it) / f64::from(u16::MAX))))
    }

    /// The shade at a point of the slice, from −1 to 1, blended from the pixels about it.
    pub fn shade_at(&self, point: Vector<3>) -> f64 {
        let [(left, right, x), (down, up, y)] = [0, 1].map(|k| {
            let ([low, high], last) = (self.corners, self.size[k] - 1);
            let at = ((point[k] - low[k]) / (high[k] - low[k]) * self.size[k] as f64 - 0.5)
                .clamp(0.0, last as f64);
            (at as usize, (at as usize + 1).min(last), at.fract())
        });
        let row = |row: usize| {
            let [a, b] =
                [left, right].map(|column| f64::from(self.shades[row * self.size[0] + column]));
            a + (b - a) * x
        };
        (row(down) + (row(up) - row(down)) * y) / 127.0
    }

    /// The colour of a shade, and its opacity.
    pub fn ink(shade: f64) -> ([u8; 3], f64) {
        (SPINS[usize::from(shade > 0.0)], shade.abs().min(1.0))
    }
}
