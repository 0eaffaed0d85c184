//! Ties Rust types to schemas: the types that a key can have, and the macro that declares a table.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sinew_core::Vector;

use super::{Schema, Type};
use crate::Fault;

/// A type that the value of one key can be read as.
pub trait Parameter {
    /// Whether the key may be left out even though it has no default.
    #[doc(hidden)]
    const OPTIONAL: bool = false;

    /// Whether tables may stand for its particles, as in a [`Selection`](super::Selection).
    #[doc(hidden)]
    const IS_SELECTION: bool = false;

    /// The form that the value must have.
    #[doc(hidden)]
    fn form() -> Type;
}

/// A struct that a whole table can be read as. [`parameters!`](crate::parameters) implements it.
pub trait Parameters: DeserializeOwned + 'static {
    /// The keys of the table.
    #[doc(hidden)]
    fn schema() -> Schema;
}

/// Declares a struct, and the keys of the table that it is read from.
///
/// Each field is a key. Its type is any [`Parameter`], its doc comment is its help, and after `=`
/// come its rules, which are the methods of [`Field`](crate::schema::Field). A last line such as
/// `..material: Material,` takes in all the keys of another such struct.
///
/// ```
/// use sinew_scenes::schema::{Coordinates, Parameters};
///
/// sinew_scenes::parameters! {
///     /// Pulls every particle towards a point.
///     struct Well {
///         /// Where it pulls to.
///         center: Coordinates = place(),
///         /// The pull at a distance of one metre.
///         strength: f64 = default(1.0).unit("N").at_least(0.0),
///     }
/// }
///
/// assert_eq!(Well::schema().field("strength").unwrap().unit, "N");
/// ```
#[macro_export]
macro_rules! parameters {
    (
        $(#[doc = $summary:literal])+
        $visibility:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $access:vis $key:ident: $type:ty $(= $($rule:ident($($argument:expr)?)).+)?,
            )*
            $(..$group:ident: $group_type:ty,)*
        }
    ) => {
        $(#[doc = $summary])+
        #[derive(Clone, Debug, $crate::__serde::Deserialize)]
        #[serde(crate = "::sinew_scenes::__serde")]
        $visibility struct $name {
            $($(#[doc = $help])+ $access $key: $type,)*
            $(#[serde(flatten)] $group: $group_type,)*
        }

        impl $crate::schema::Parameters for $name {
            fn schema() -> $crate::Schema {
                let fields = [$(
                    $crate::schema::Field::of::<$type>(stringify!($key), concat!($($help),+))
                        $($(.$rule($($argument)?))+)?
                ),*];
                let fields = fields.into_iter()
                    $(.chain(<$group_type as $crate::schema::Parameters>::schema().fields))*;
                $crate::Schema::new(concat!($($summary),+), fields.collect())
            }
        }

        impl $crate::schema::Parameter for $name {
            fn form() -> $crate::schema::Type {
                $crate::schema::Type::Table(<Self as $crate::schema::Parameters>::schema())
            }
        }
    };
}

/// Declares an enum that a key can take, with the word that stands for each variant. An editor offers
/// those words, and any other is an error that names the nearest.
///
/// ```
/// sinew_scenes::choices! {
///     /// Which way a helix turns.
///     enum Hand {
///         Left = "left",
///         Right = "right",
///     }
/// }
///
/// sinew_scenes::parameters! {
///     /// A coiled strand.
///     struct Helix {
///         /// Which way it turns.
///         hand: Hand = default("right"),
///     }
/// }
/// ```
#[macro_export]
macro_rules! choices {
    (
        $(#[doc = $summary:literal])+
        $visibility:vis enum $name:ident {
            $($(#[doc = $help:literal])* $variant:ident = $word:literal,)+
        }
    ) => {
        $(#[doc = $summary])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, $crate::__serde::Deserialize)]
        #[serde(crate = "::sinew_scenes::__serde")]
        #[serde(variant_identifier)]
        $visibility enum $name {
            $($(#[doc = $help])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::schema::Parameter for $name {
            fn form() -> $crate::schema::Type {
                $crate::schema::Type::Choice(vec![$($word),+])
            }
        }
    };
}

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// Reads `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_hex =
            |digits: &&str| digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        let [_, red, green, blue] =
            u32::from_str_radix(text.strip_prefix('#').filter(is_hex)?, 16).ok()?.to_be_bytes();
        Some(Self([red, green, blue]))
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// An angle or a spin about each axis. In 2D it is written as the one about z.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Turn([f64; 3]);

impl Turn {
    /// All three.
    pub fn vector(self) -> Vector<3> {
        Vector(self.0)
    }
}

/// A vector of either dimension. It has been checked against the scene's.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Coordinates([f64; 3]);

impl Coordinates {
    /// The vector in the scene's dimension.
    pub fn vector<const D: usize>(self) -> Vector<D> {
        Vector(std::array::from_fn(|axis| self.0[axis]))
    }

    /// The vector, for a `key` that gives a direction and so cannot be zero.
    pub fn nonzero<const D: usize>(self, key: &str) -> Result<Vector<D>, Fault> {
        // Any shorter, and products of its coordinates would begin to underflow.
        const SHORTEST: f64 = 1e-50;
        if self.vector::<D>().length() < SHORTEST {
            return Err(Fault::invalid(key, "it gives a direction, so it cannot be zero"));
        }
        Ok(self.vector())
    }
}

/// One of an object's particles, counted from 0, or from −1 backwards.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct ParticleIndex(i64);

impl ParticleIndex {
    /// The index from 0, in an object with `count` particles. A fault is placed at `key`.
    pub fn resolve(self, key: &str, count: usize) -> Result<u32, Fault> {
        let index = if self.0 < 0 { self.0 + count as i64 } else { self.0 };
        if (0..count as i64).contains(&index) {
            return Ok(index as u32);
        }
        let advice = match count {
            0 => "the object starts with no particles".to_owned(),
            _ => format!("the particles are 0 to {}, and -1 is the last", count - 1),
        };
        Err(Fault::new(format!("no particle {} for `{key}`", self.0), advice).at(key))
    }

    /// Resolves each index in the list under `key`.
    pub fn resolve_all(indices: &[Self], key: &str, count: usize) -> Result<Vec<u32>, Fault> {
        let resolve = |(item, index): (usize, &Self)| {
            index.resolve(key, count).map_err(|fault| fault.item(item))
        };
        indices.iter().enumerate().map(resolve).collect()
    }
}

/// One of a file's things, by its name or by its index from 0.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// Its index.
    Index(u32),
    /// Its name.
    Name(String),
}

/// One value for all of an object's points, or one for each.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum OneOrEach<T> {
    /// The same for all.
    One(T),
    /// One for each, in order.
    Each(Vec<T>),
}

impl<T: Clone> OneOrEach<T> {
    /// A value for each of `count` points. A list of another length is a fault at `key`.
    pub fn spread(&self, key: &str, count: usize) -> Result<Vec<T>, Fault> {
        match self {
            Self::One(value) => Ok(vec![value.clone(); count]),
            Self::Each(values) if values.len() == count => Ok(values.clone()),
            Self::Each(values) => {
                let advice = format!("expected one value or {count}, found {}", values.len());
                Err(Fault::invalid(key, advice))
            }
        }
    }
}

macro_rules! forms {
    ($($type:ty $(where $item:ident)? => $form:expr,)+) => {$(
        impl$(<$item: Parameter>)? Parameter for $type {
            $(const IS_SELECTION: bool = $item::IS_SELECTION;)?

            fn form() -> Type {
                $form
            }
        }
    )+};
}

forms! {
    bool => Type::Boolean,
    u32 => Type::Count,
    f64 => Type::Number,
    String => Type::Text,
    Label => Type::Label,
    Colour => Type::Colour,
    Coordinates => Type::Vector,
    Turn => Type::Turn,
    ParticleIndex => Type::Particle,
    Vec<T> where T => Type::List(Box::new(T::form())),
    [T; 2] where T => Type::Pair(Box::new(T::form())),
    OneOrEach<T> where T => Type::OneOrEach(Box::new(T::form())),
}

impl<T: Parameter> Parameter for Option<T> {
    const OPTIONAL: bool = true;
    const IS_SELECTION: bool = T::IS_SELECTION;

    fn form() -> Type {
        T::form()
    }
}
