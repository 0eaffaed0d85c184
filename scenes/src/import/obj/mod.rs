//! Reads Wavefront OBJ: vertices with their colours, texture coordinates, faces and lines.
//!
//! Objects and groups all go into one mesh, which keeps their names. Normals and materials are not
//! needed, so no other file is opened. Whatever would change the shape if it were guessed at is an error.

mod grouping;
mod records;

use std::sync::Arc;

use sinew_core::limits::MAX_TRIANGLES;

use self::grouping::{Grouping, Progress};
use super::geometry::is_moderate;
use super::{Face, Geometry, Mesh, ReadError, Reading, Tally};
use crate::format::fault::excerpt;
use crate::limits::{MAX_CORNERS, MAX_NUMBER};

/// Stands for the texture coordinates of a corner that gives none.
const NO_UV: u32 = u32::MAX;

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    /// The line that the present record starts on.
    line: u32,
    triangles: usize,
    /// Each `vt`, and the one that each corner names.
    uvs: Vec<[f32; 2]>,
    corner_uvs: Vec<u32>,
    /// The highest vertex that has been named and the line that did, as it may be given later.
    highest: Option<(u32, u32)>,
    grouping: Grouping,
    ignored: Tally,
}

pub(super) fn read(text: &str) -> Result<Reading, ReadError> {
    let mut reader = Reader::default();
    for (line, record) in records::records(text) {
        reader.line = line;
        reader.take(&record).map_err(|cause| ReadError { line: Some(line), cause })?;
    }
    reader.finish()
}

impl Reader {
    fn take(&mut self, record: &str) -> Result<(), String> {
        let (mut words, now) = (records::words(record), self.progress());
        match words.next() {
            Some("v") => self.vertex(words)?,
            Some("vt") => {
                // A bad one spoils a texture at worst, and exporters do write NaN here.
                let number = |word: &str| word.parse().ok().filter(|uv: &f32| uv.is_finite());
                self.uvs.push([(); 2].map(|()| words.next().and_then(number).unwrap_or(0.0)));
            }
            Some("f") => self.face(words)?,
            Some("l") => {
                let line = words.map(|word| self.corner(word).map(|(vertex, _)| vertex));
                let line = line.collect::<Result<Vec<_>, _>>()?;
                self.mesh.segments.extend(line.windows(2).map(|ends| [ends[0], ends[1]]));
            }
            Some("o") => self.grouping.object(words, now),
            Some("g") => self.grouping.groups(words, now),
            Some(word) if !records::is_shading(word) => self.ignored.add(self.line),
            _ => {}
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        [self.mesh.faces.len(), self.mesh.segments.len()].map(|count| count as u32)
    }

    fn vertex<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let (mut numbers, mut count) = ([0.0; 7], 0);
        for word in words {
            let number = number(word)?;
            numbers.get_mut(count).into_iter().for_each(|slot| *slot = number);
            count += 1;
        }
        let ([x, y, z, red, green, blue, _], mesh) = (numbers, &mut self.mesh);
        match count {
            // A fourth is a weight, which only free-form geometry uses. A seventh is opacity.
            3 | 4 => {}
            6 | 7 => {
                mesh.colours.resize(mesh.vertices.len(), [f32::INFINITY; 3]);
                mesh.colours.push([red, green, blue].map(|share| share as f32));
            }
            _ => return Err(format!("a vertex needs 3 numbers, or 6 with a colour, not {count}")),
        }
        mesh.vertices.push([x, y, z]);
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut size: usize = 0;
        for word in words {
            let (vertex, uv) = self.corner(word)?;
            self.mesh.corners.push(vertex);
            self.corner_uvs.push(uv);
            size += 1;
        }
        self.triangles += size.saturating_sub(2);
        if size > MAX_CORNERS {
            return Err(format!("this face is past the limit of {MAX_CORNERS} corners"));
        }
        if self.triangles > MAX_TRIANGLES {
            return Err(format!("the mesh is past the limit of {MAX_TRIANGLES} triangles"));
        }
        self.mesh.faces.push(Face { size: size as u32, line: self.line });
        Ok(())
    }

    /// The vertex and the texture coordinates of `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn corner(&mut self, word: &str) -> Result<(u32, u32), String> {
        let (mut parts, count) = (word.split('/').map(str::parse::<i64>), self.mesh.vertices.len());
        let Some(Ok(given)) = parts.next() else {
            return Err(format!("`{}` is not the number of a vertex", excerpt(word)));
        };
        let vertex = resolve(given, count).ok_or_else(|| {
            format!("there is no vertex {given}; they count from 1, and {count} come before this")
        })?;
        if self.highest.is_none_or(|(highest, _)| vertex > highest) {
            self.highest = Some((vertex, self.line));
        }
        let uv = parts.next().and_then(|given| resolve(given.ok()?, self.uvs.len()));
        Ok((vertex, uv.unwrap_or(NO_UV)))
    }

    fn finish(self) -> Result<Reading, ReadError> {
        let end = self.progress();
        let Self { mut mesh, uvs, corner_uvs, highest, grouping, ignored, .. } = self;
        mesh.groups = grouping.finish(end);
        let count = mesh.vertices.len();
        match highest {
            None => {
                let cause = "it has no faces and no lines; export polygons as Wavefront OBJ";
                return Err(ReadError { line: None, cause: cause.to_owned() });
            }
            Some((vertex, line)) if vertex as usize >= count => {
                let given = u64::from(vertex) + 1;
                let cause = format!("there is no vertex {given}; the file has {count}");
                return Err(ReadError { line: Some(line), cause });
            }
            Some(_) => {}
        }
        let uv = |&index: &u32| uvs.get(index as usize).copied();
        if corner_uvs.iter().any(|index| uv(index).is_some()) {
            mesh.uvs = corner_uvs.iter().map(|index| uv(index).unwrap_or_default()).collect();
        }
        if !mesh.colours.is_empty() {
            mesh.colours.resize(count, [f32::INFINITY; 3]);
            normalise(mesh.colours.as_flattened_mut());
        }
        let warning = ignored.warning(
            "ignored",
            ["record that is not a polygon or a line", "records that are not polygons or lines"],
        );
        Ok(Reading { geometry: Geometry::Mesh(Arc::new(mesh)), warnings: Vec::from_iter(warning) })
    }
}

fn number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(number) if is_moderate(number) => Ok(number),
        Ok(_) => Err(format!("`{}` is not a number within ±{MAX_NUMBER:e}", excerpt(word))),
        Err(_) if word.contains(',') => {
            Err(format!("`{}` is not a number; write decimals with a point", excerpt(word)))
        }
        Err(_) => Err(format!("`{}` is not a number", excerpt(word))),
    }
}

/// The index from 0 of what is numbered from 1, or from −1 backwards among the `count` so far.
fn resolve(given: i64, count: usize) -> Option<u32> {
    u32::try_from(if given < 0 { given + count as i64 } else { given - 1 }).ok()
}

/// Brings colours between 0 and 1, which scanners write up to 255. Infinity becomes white.
fn normalise(shares: &mut [f32]) {
    let given = || shares.iter().filter(|share| share.is_finite());
    let is_bytes = given().any(|&share| share > 1.0) && given().all(|share| share.fract() == 0.0);
    let full = if is_bytes { 255.0 } else { 1.0 };
    shares.iter_mut().for_each(|share| *share = (*share / full).clamp(0.0, 1.0));
}
