//! Descriptions of the keys that a table takes.
//!
//! A schema is plain data. Validation, the defaults and the reference manual all read it, and
//! [`parameters!`](crate::parameters) makes it from the same lines as the struct that receives the
//! values, so none of them can disagree.

mod parameter;
mod preset;
mod value;

use std::fmt;

use sinew_core::limits::WORLD_SIZE;

#[doc(hidden)]
pub use parameter::{Colour, Label};
pub use parameter::{Coordinates, OneOrEach, Parameter, Parameters, ParticleIndex, Turn};
#[doc(hidden)]
pub use preset::Preset;
#[doc(hidden)]
pub use value::Value;
pub(crate) use value::ValueDeserializer;

pub use crate::format::selection::Selection;
use crate::limits::MAX_NUMBER;

/// The keys of a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Schema {
    /// What the table describes, in Markdown.
    pub summary: String,
    /// Its keys, in the order in which to show them.
    pub fields: Vec<Field>,
}

impl Schema {
    /// A schema with these keys.
    pub fn new(summary: &str, fields: Vec<Field>) -> Self {
        Self { summary: summary.trim().to_owned(), fields }
    }

    /// The field for `key`.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.fields.iter().map(|field| field.key)
    }
}

/// The form of a value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Type {
    /// `true` or `false`.
    Boolean,
    /// A whole number from 0 to `u32::MAX`.
    Count,
    /// A finite number, whole or not.
    Number,
    /// Text.
    Text,
    /// A name, or an index from 0.
    Label,
    /// A colour, as `"#rrggbb"`.
    Colour,
    /// One of these words.
    Choice(Vec<&'static str>),
    /// The path of a file, relative to the scene. These are the usual extensions of its formats.
    File(&'static [&'static str]),
    /// As many numbers as the scene has dimensions.
    Vector,
    /// Something about an axis: a number in 2D, and a vector in 3D.
    Turn,
    /// The index of one of an object's particles, where −1 is the last.
    Particle,
    /// Any number of values.
    List(Box<Type>),
    /// Exactly two values.
    Pair(Box<Type>),
    /// One value for all the points, or a list with one for each.
    OneOrEach(Box<Type>),
    /// A table.
    Table(Schema),
}

/// What happens when a key is left out.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Absence {
    /// It is an error.
    Refused,
    /// The plugin decides, as the key's help explains.
    Allowed,
    /// It takes this value.
    Default(Value),
}

/// The bounds on every number in a value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Bounds {
    /// The lower bound, if there is one besides [`MAX_NUMBER`].
    pub least: Option<f64>,
    /// Whether `least` itself is refused.
    pub exclusive: bool,
    /// The upper bound, if there is one besides [`MAX_NUMBER`].
    pub most: Option<f64>,
}

impl Bounds {
    pub(super) fn is_too_low(self, number: f64) -> bool {
        let least = self.least.unwrap_or(-MAX_NUMBER);
        number < least || (self.exclusive && number == least)
    }

    pub(super) fn ceiling(self) -> f64 {
        self.most.unwrap_or(MAX_NUMBER)
    }
}

/// Completes "it must be …". With no bounds it is empty.
impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |bound: Option<f64>| bound.map(Value::Number);
        match (show(self.least), self.exclusive, show(self.most)) {
            (None, _, None) => Ok(()),
            (None, _, Some(most)) => write!(f, "at most {most}"),
            (Some(least), false, None) => write!(f, "at least {least}"),
            (Some(least), true, None) => write!(f, "above {least}"),
            (Some(least), false, Some(most)) => write!(f, "from {least} to {most}"),
            (Some(least), true, Some(most)) => write!(f, "above {least}, up to {most}"),
        }
    }
}

/// One key of a table. Its methods are the rules that [`parameters!`](crate::parameters) takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// The key as it is written.
    #[doc(hidden)]
    pub key: &'static str,
    /// The form of its value.
    #[doc(hidden)]
    pub form: Type,
    /// What happens when it is left out.
    #[doc(hidden)]
    pub absence: Absence,
    /// The unit of its numbers, or nothing.
    #[doc(hidden)]
    pub unit: &'static str,
    /// The bounds on its numbers.
    #[doc(hidden)]
    pub bounds: Bounds,
    /// Whether its vectors are points in the world, which an editor moves with their object.
    #[doc(hidden)]
    pub is_place: bool,
    /// Whether a table may stand for its particles, or for any of them, as in a [`Selection`].
    #[doc(hidden)]
    pub is_selection: bool,
    /// The fewest items that it may have, if it is a list.
    #[doc(hidden)]
    pub fewest: usize,
    /// The presets that it chooses among.
    #[doc(hidden)]
    pub presets: &'static [Preset],
    /// What it means, in Markdown.
    #[doc(hidden)]
    pub help: &'static str,
}

impl Field {
    /// A key that is read as a `T`. It is required unless `T` is an `Option`.
    #[doc(hidden)]
    pub fn of<T: Parameter>(key: &'static str, help: &'static str) -> Self {
        Self {
            key,
            form: T::form(),
            absence: if T::OPTIONAL { Absence::Allowed } else { Absence::Refused },
            unit: "",
            bounds: Bounds { least: None, exclusive: false, most: None },
            is_place: false,
            is_selection: T::IS_SELECTION,
            fewest: 0,
            presets: &[],
            help: help.trim(),
        }
    }

    /// Whether a table that chooses particles may stand for `part`, which is its form or a part of it.
    pub(crate) fn takes_selector(&self, part: &Type) -> bool {
        let item = if let Type::List(item) | Type::Pair(item) = part { item } else { part };
        self.is_selection && *item == Type::Particle
    }

    /// Gives it a default.
    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { absence: Absence::Default(value.into()), ..self }
    }

    /// Makes a list empty by default.
    pub fn or_empty(self) -> Self {
        self.default(Value::List(Vec::new()))
    }

    /// Gives it a unit.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Refuses numbers below `least`.
    pub fn at_least(self, least: f64) -> Self {
        Self { bounds: Bounds { least: Some(least), exclusive: false, ..self.bounds }, ..self }
    }

    /// Refuses `least` and numbers below it.
    pub fn above(self, least: f64) -> Self {
        Self { bounds: Bounds { least: Some(least), exclusive: true, ..self.bounds }, ..self }
    }

    /// Refuses numbers above `most`.
    pub fn at_most(self, most: f64) -> Self {
        Self { bounds: Bounds { most: Some(most), ..self.bounds }, ..self }
    }

    /// Takes the path of a file whose name usually ends in one of these `extensions`, which have no dot.
    #[doc(hidden)]
    pub fn file(self, extensions: &'static [&'static str]) -> Self {
        Self { form: Type::File(extensions), ..self }
    }

    /// Takes points in the world.
    pub fn place(self) -> Self {
        Self { is_place: true, ..self.shift() }
    }

    /// Takes a displacement in metres, within the size of the world.
    pub fn shift(self) -> Self {
        self.unit("m").at_least(-WORLD_SIZE).at_most(WORLD_SIZE)
    }

    /// Refuses a list with fewer than `fewest` items.
    pub fn fewest(self, fewest: usize) -> Self {
        Self { fewest, ..self }
    }
}
