//! The channels of a glTF file's animations.

use super::accessors::Accessors;
use super::document::{self, Animation, find};
use super::shapes::Morphs;
use crate::format::fault::excerpt;
use crate::import::movement::{Channel, Interpolation, POSE};

/// Those that move anything. `places` has the place in the rig of each node.
pub(super) fn channels(
    animation: &Animation,
    accessors: &Accessors<'_>,
    places: &[u32],
    morphs: &Morphs,
) -> Result<Vec<Channel>, String> {
    let read = |document::Channel { sampler, target }: &document::Channel| {
        let (Some(node), sampler) = (target.node, find(&animation.samplers, *sampler, "sampler")?)
        else {
            return Ok(None);
        };
        let pose = POSE as u32 * find(places, node, "node")?;
        let (controls, values) = match (&target.path[..], morphs.get(&node)) {
            ("translation", _) => {
                (pose..pose + 3, accessors.floats::<3>(sampler.output)?.into_flattened())
            }
            ("rotation", _) => {
                (pose + 3..pose + 7, accessors.floats::<4>(sampler.output)?.into_flattened())
            }
            ("scale", _) => {
                (pose + 7..pose + 10, accessors.floats::<3>(sampler.output)?.into_flattened())
            }
            ("weights", Some(controls)) if !controls.is_empty() => {
                (controls.clone(), accessors.floats::<1>(sampler.output)?.into_flattened())
            }
            _ => return Ok(None),
        };
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => {
                return Err(format!("`{}` is not a kind of interpolation", excerpt(other)));
            }
        };
        let times = accessors.floats::<1>(sampler.input)?.into_flattened();
        let channel = Channel {
            control: controls.start,
            is_rotation: target.path == "rotation",
            interpolation,
            times,
            values,
        };
        let (keys, found) = (channel.times.len(), channel.values.len());
        if keys == 0 || !channel.times.is_sorted() {
            Err("it needs keys, in order of time".to_owned())
        } else if found != keys * channel.parts() * controls.len() {
            Err(format!(
                "its {keys} keys need {} numbers, and it has {found}",
                keys * channel.parts() * controls.len()
            ))
        } else {
            Ok(Some(channel))
        }
    };
    let each = animation.channels.iter().enumerate();
    each.filter_map(|(index, it)| {
        read(it).map_err(|cause| format!("channel {index}: {cause}")).transpose()
    })
    .collect()
}
