//! Reads glTF 2.0, as text or as a `.glb`: the meshes of its scene, with their skins, morph targets and animations.
//!
//! Every node's mesh goes into one mesh. The name of a node, or of its mesh, is a group.

mod accessors;
mod clips;
mod document;
mod shapes;

use std::sync::Arc;

use serde_json::Value;

use self::accessors::{Accessors, Beside};
use self::document::{Document, find};
use self::shapes::Shapes;
use super::movement::{IDENTITY, Movement, Rig};
use super::{Geometry, Reading};
use crate::format::fault::excerpt;

/// What a `.glb` starts with.
const MAGIC: &[u8] = b"glTF";

/// An extension whose name has one of these changes no shape, or is read.
const HARMLESS: [&str; 5] = ["material", "texture", "light", "mesh_quantization", "xmp"];

pub(super) fn read(bytes: &[u8], beside: Beside<'_>) -> Result<Reading, String> {
    let (text, binary) = if bytes.starts_with(MAGIC) { chunks(bytes)? } else { (bytes, None) };
    let (text, ..) = encoding_rs::UTF_8.decode(text);
    let document = parse(text.trim_end_matches('\0'))
        .map_err(|cause| format!("it is not a glTF document: {}", excerpt(&cause)))?;
    if !document.asset.version.starts_with("2.") {
        return Err("it does not say that it is glTF 2; export it as glTF 2.0".to_owned());
    }
    let is_harmless = |name: &&String| HARMLESS.iter().any(|it| name.to_lowercase().contains(it));
    if let Some(name) = document.extensions_required.iter().find(|it| !is_harmless(it)) {
        return Err(format!(
            "it needs the extension `{}`; export it without that, and with no compression",
            excerpt(name)
        ));
    }
    let accessors = Accessors::new(&document, binary, beside);
    let (mut rig, places) = hierarchy(&document)?;
    let mut shapes = Shapes::new(&document, &accessors, &places, &mut rig);
    for node in shown(&document)? {
        shapes.add(node).map_err(|cause| format!("node {node}: {cause}"))?;
    }
    let (mut mesh, morphs, warnings) = shapes.finish();
    if mesh.faces.is_empty() && mesh.segments.is_empty() {
        return Err("its scene has no faces and no lines".to_owned());
    }
    for (index, animation) in document.animations.iter().enumerate() {
        let channels = clips::channels(animation, &accessors, &places, &morphs);
        let channels = channels.map_err(|cause| format!("animation {index}: {cause}"))?;
        rig.clips.push((animation.name.clone().unwrap_or_default(), channels));
    }
    mesh.movement = Some(Arc::new(Movement::Rig(rig)));
    let geometry = Geometry::Mesh(Arc::new(mesh));
    let reading = geometry.is_sound().then_some(Reading { geometry, warnings });
    reading.ok_or_else(|| "a number in it is too great".to_owned())
}

/// glTF lets a whole number be written as `3.0`.
fn parse(text: &str) -> Result<Document, String> {
    fn make_whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(make_whole),
            Value::Object(keys) => keys.values_mut().for_each(make_whole),
            _ => {
                let whole = value
                    .as_f64()
                    .filter(|&it| it.is_sign_positive() && it == f64::from(it as u32));
                whole.into_iter().for_each(|it| *value = (it as u32).into());
            }
        }
    }
    let mut value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    make_whole(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}

/// The text of a `.glb`, and any buffer that follows.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let length = u32::from_le_bytes(*bytes.first_chunk()?);
        bytes.get(8..)?.split_at_checked(length as usize)
    }
    let short = || "it is cut short".to_owned();
    if bytes.get(4..8).ok_or_else(short)? != 2u32.to_le_bytes() {
        return Err("it is not version 2; export it as glTF 2.0".to_owned());
    }
    let (text, rest) = bytes.get(12..).and_then(chunk).ok_or_else(short)?;
    Ok((
        text,
        (!rest.is_empty()).then(|| chunk(rest).map(|it| it.0).ok_or_else(short)).transpose()?,
    ))
}

/// A rig of the nodes alone, with parents first, and the place there of each node of the file.
fn hierarchy(document: &Document) -> Result<(Rig, Vec<u32>), String> {
    let (nodes, mut rig) = (&document.nodes, Rig::default());
    let mut parents = vec![None; nodes.len()];
    for (parent, child) in nodes
        .iter()
        .enumerate()
        .flat_map(|(index, it)| it.children.iter().map(move |&child| (index, child)))
    {
        find(nodes, child, "node")?;
        if parents[child].replace(parent).is_some() {
            return Err(format!("node {child} has two parents"));
        }
    }
    let mut waiting = Vec::from_iter((0..nodes.len()).filter(|&it| parents[it].is_none()));
    let mut places = vec![u32::MAX; nodes.len()];
    while let Some(index) = waiting.pop() {
        let node = &nodes[index];
        places[index] = rig.nodes.len() as u32;
        rig.nodes.push((
            parents[index].map(|it| places[it]),
            node.matrix.map_or(IDENTITY, shapes::affine),
        ));
        rig.controls.extend(node.translation);
        rig.controls.extend(node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]));
        rig.controls.extend(node.scale.unwrap_or([1.0; 3]));
        waiting.extend(&node.children);
    }
    match places.iter().position(|&it| it == u32::MAX) {
        Some(node) => Err(format!("node {node} is among its own ancestors")),
        None => Ok((rig, places)),
    }
}

/// The nodes of its scene in order, or with no scene all of them. They are known to make a forest.
fn shown(document: &Document) -> Result<Vec<usize>, String> {
    let mut is_shown = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        let mut waiting = find(&document.scenes, document.scene, "scene")?.nodes.clone();
        while let Some(index) = waiting.pop() {
            let node = find(&document.nodes, index, "node")?;
            if !std::mem::replace(&mut is_shown[index], true) {
                waiting.extend(&node.children);
            }
        }
    }
    Ok((0..is_shown.len()).filter(|&it| is_shown[it]).collect())
}
