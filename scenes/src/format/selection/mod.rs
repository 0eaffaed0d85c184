//! The ways of choosing some of an object's particles: by index, by place, or by what its file calls them.

mod provenance;
mod selector;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::marker::PhantomData;

pub use provenance::Provenance;
pub(crate) use selector::Selector;
use serde::Deserialize;
use sinew_core::Vector;

use crate::Fault;
use crate::build::usage::Meter;
use crate::format::fault::Step;
use crate::schema::{OneOrEach, Parameter, ParticleIndex, Type};

/// The value of a key that names particles, by their indices or by tables such as `{ near = [0, 1] }`.
///
/// `T` says how many: any number, a `[ParticleIndex; 2]` or one [`ParticleIndex`].
///
/// ```
/// use sinew_scenes::schema::Selection;
/// use sinew_scenes::{Context, Fault};
///
/// sinew_scenes::parameters! {
///     /// Heats some particles.
///     struct Torch {
///         /// The name of the object.
///         object: String,
///         /// Which of its particles.
///         particles: Selection,
///     }
/// }
///
/// /// Their indices in the object.
/// fn heated(torch: &Torch, context: &Context) -> Result<Vec<u32>, Fault> {
///     let member = context.object(&torch.object)?;
///     torch.particles.resolve("particles", &context.candidates_of(member))
/// }
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Selection<T = Vec<ParticleIndex>> {
    items: OneOrEach<Item>,
    #[serde(skip)]
    count: PhantomData<T>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Item {
    Index(ParticleIndex),
    Table(Box<Selector>),
}

/// The particles of one object as they start, which a [`Selection`] chooses among. A
/// [`Context`](crate::Context) gives them.
#[derive(Debug)]
pub struct Candidates<'a> {
    pub(crate) positions: Cow<'a, [Vector<3>]>,
    pub(crate) provenance: Option<&'a Provenance>,
    /// Counts the particles that the scene's tables search.
    pub(crate) meter: &'a Meter,
}

impl<T: Parameter> Parameter for Selection<T> {
    const IS_SELECTION: bool = true;

    fn form() -> Type {
        T::form()
    }
}

impl<T: Parameter> Selection<T> {
    /// The indices in the object, in the order given. A table adds no particle that is there already,
    /// unless the key takes a pair. A fault is placed at `key`.
    pub fn resolve(&self, key: &str, among: &Candidates<'_>) -> Result<Vec<u32>, Fault> {
        let (items, is_list) = match &self.items {
            OneOrEach::One(item) => (std::slice::from_ref(item), false),
            OneOrEach::Each(items) => (&items[..], true),
        };
        let wanted = match T::form() {
            Type::Particle => Some(1),
            Type::Pair(_) => Some(2),
            _ => None,
        };
        let (mut chosen, mut known) = (Vec::new(), BTreeSet::new());
        for (index, item) in items.iter().enumerate() {
            let placed = |mut fault: Fault| {
                if is_list {
                    fault.path.insert(1, Step::Item(index));
                }
                fault
            };
            match item {
                Item::Index(particle) => {
                    let particle = particle.resolve(key, among.positions.len()).map_err(placed)?;
                    known.insert(particle);
                    chosen.push(particle);
                }
                Item::Table(table) => {
                    let found = table.choose(key, among).map_err(placed)?.into_iter();
                    chosen.extend(found.filter(|&found| wanted.is_some() || known.insert(found)));
                }
            }
        }
        match wanted.filter(|&wanted| wanted != chosen.len()) {
            Some(wanted) => {
                let advice = format!("it takes {wanted}, and this chooses {}", chosen.len());
                Err(Fault::new(format!("the wrong number of particles for `{key}`"), advice)
                    .at(key))
            }
            None => Ok(chosen),
        }
    }
}
