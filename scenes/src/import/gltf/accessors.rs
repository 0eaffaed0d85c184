//! The numbers in a glTF file's buffers.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::Path;

use super::document::{Document, Place, find};
use crate::format::fault::excerpt;
use crate::limits::{MAX_GLTF_SIZE, MAX_NUMBERS};

/// Reads one number from its bytes.
type Decoder = fn(&[u8]) -> f64;

pub(super) struct Accessors<'a> {
    document: &'a Document,
    /// One that cannot be read is an error only if it is needed.
    buffers: Vec<Result<Cow<'a, [u8]>, String>>,
    /// How many numbers have been taken.
    taken: Cell<usize>,
}

/// Gives the bytes of a file beside the document, up to a limit.
pub(super) type Beside<'a> = &'a mut dyn FnMut(&Path, usize) -> std::io::Result<Vec<u8>>;

impl<'a> Accessors<'a> {
    /// `binary` is the second chunk of a `.glb`.
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, beside: Beside<'_>) -> Self {
        let mut room = MAX_GLTF_SIZE;
        let mut load = |uri: &str| {
            if let Ok(inline) = data_url::DataUrl::process(uri) {
                return inline
                    .decode_to_vec()
                    .map(|it| it.0)
                    .map_err(|_| "it is not valid base64".to_owned());
            }
            let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
            if name.contains(':') || Path::new(&*name).has_root() {
                return Err(format!("`{}` must be a path relative to the file", excerpt(&name)));
            }
            let bytes = beside(Path::new(&*name), room)
                .map_err(|error| format!("cannot read `{}`: {error}", excerpt(&name)))?;
            room -= bytes.len();
            Ok(bytes)
        };
        let buffers = document.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => load(uri).map(Cow::Owned),
            None => binary.map(Cow::Borrowed).ok_or_else(|| "it has no data".to_owned()),
        });
        Self { document, buffers: buffers.collect(), taken: Cell::new(0) }
    }

    /// Counts so many more numbers towards the limit.
    pub fn take(&self, count: usize) -> Result<(), String> {
        self.taken.set(self.taken.get().saturating_add(count));
        let is_within = self.taken.get() <= MAX_NUMBERS;
        is_within
            .then_some(())
            .ok_or_else(|| format!("the file is past the limit of {MAX_NUMBERS} numbers"))
    }

    /// The rows of an accessor, or the first `N` numbers of each.
    pub fn rows<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = find(&self.document.accessors, index, "accessor")?;
        let read = || {
            let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
            let width = shapes.iter().find(|it| it.0 == accessor.shape).map(|it| it.1);
            let width = width.filter(|&it| it == N || (it, N) == (4, 3)).ok_or_else(|| {
                format!("its type `{}` does not fit its use", excerpt(&accessor.shape))
            })?;
            self.take(accessor.count.saturating_mul(N))?;
            let mut rows =
                self.read(accessor.place, [accessor.count, width], accessor.normalized)?;
            if let Some(sparse) = &accessor.sparse {
                self.take(sparse.count.saturating_mul(N + 1))?;
                let place =
                    Place { component_type: accessor.place.component_type, ..sparse.values };
                let values = self.read(place, [sparse.count, width], accessor.normalized)?;
                for ([row], value) in
                    self.read(sparse.indices, [sparse.count, 1], false)?.into_iter().zip(values)
                {
                    *rows
                        .get_mut(row as usize)
                        .ok_or_else(|| format!("it has no row {row} to replace"))? = value;
                }
            }
            let bad = rows.iter().position(|row: &[f64; N]| !row.iter().all(|it| it.is_finite()));
            bad.map_or(Ok(rows), |row| Err(format!("row {row} is not a finite number")))
        };
        read().map_err(|cause: String| format!("accessor {index}: {cause}"))
    }

    /// The same in single precision, which holds all that a file has.
    pub fn floats<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>, String> {
        Ok(self.rows::<N>(index)?.into_iter().map(|row| row.map(|it| it as f32)).collect())
    }

    fn read<const N: usize>(
        &self,
        place: Place,
        [count, width]: [usize; 2],
        is_normalised: bool,
    ) -> Result<Vec<[f64; N]>, String> {
        let Some(view) = place.buffer_view else { return Ok(vec![[0.0; N]; count]) };
        let view = find(&self.document.buffer_views, view, "buffer view")?;
        let buffer = find(&self.buffers, view.buffer, "buffer")?.as_ref();
        let buffer = buffer.map_err(|cause| format!("buffer {}: {cause}", view.buffer))?;
        let (size, full, decode): (usize, f64, Decoder) = match place.component_type {
            5120 => (1, 127.0, |it| (it[0] as i8).into()),
            5121 => (1, 255.0, |it| it[0].into()),
            5122 => (2, 32_767.0, |it| i16::from_le_bytes([it[0], it[1]]).into()),
            5123 => (2, 65_535.0, |it| u16::from_le_bytes([it[0], it[1]]).into()),
            5125 => (4, 1.0, |it| u32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            5126 => (4, 1.0, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            other => return Err(format!("{other} is not a component type")),
        };
        let number = |bytes: &[u8]| {
            if is_normalised && full > 1.0 {
                (decode(bytes) / full).max(-1.0)
            } else {
                decode(bytes)
            }
        };
        let stride = view.byte_stride.filter(|&it| it > 0).unwrap_or(size * width);
        let row = |index: usize| {
            let bytes = buffer
                .get(view.byte_offset..)?
                .get(..view.byte_length)?
                .get(place.byte_offset..)?;
            let bytes = bytes.get(index.checked_mul(stride)?..)?.get(..size * width)?;
            Some(std::array::from_fn(|k| number(&bytes[k * size..])))
        };
        (0..count).map(row).collect::<Option<_>>().ok_or_else(|| {
            "it runs past the end of its buffer; the file may be cut short".to_owned()
        })
    }
}
