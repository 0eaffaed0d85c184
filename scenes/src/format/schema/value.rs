//! Values that have passed their schema, and the serde deserializer that hands them to a plugin.

use std::fmt;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

/// A checked value, or a default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Boolean(bool),
    /// A count or an index.
    Integer(i64),
    /// A finite number.
    Number(f64),
    /// Text.
    Text(String),
    /// A vector. A 2D scene does not use its z.
    Vector([f64; 3]),
    /// A list.
    List(Vec<Value>),
    /// A table.
    Table(Vec<(&'static str, Value)>),
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<i32> for Value {
    fn from(integer: i32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<[i32; 2]> for Value {
    fn from(pair: [i32; 2]) -> Self {
        Self::List(pair.map(Self::from).into())
    }
}

impl<const N: usize> From<[[f64; 2]; N]> for Value {
    fn from(pairs: [[f64; 2]; N]) -> Self {
        Self::List(pairs.map(|pair| Self::List(pair.map(Self::Number).into())).into())
    }
}

impl From<[f64; 3]> for Value {
    fn from(vector: [f64; 3]) -> Self {
        Self::Vector(vector)
    }
}

/// Much as it would be written in a scene.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(truth) => write!(f, "{truth}"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Number(number) if *number == 0.0 || (1e-3..1e6).contains(&number.abs()) => {
                write!(f, "{number}")
            }
            Self::Number(number) => write!(f, "{number:e}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Vector(vector) => Self::List(vector.map(Self::Number).into()).fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Table(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{key} = {value}"));
                write!(f, "{{ {} }}", Vec::from_iter(entries).join(", "))
            }
        }
    }
}

/// Feeds a value to serde. It is a type of its own to keep those traits out of the public API.
pub(crate) struct ValueDeserializer(pub Value);

impl IntoDeserializer<'_, Error> for ValueDeserializer {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for ValueDeserializer {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Boolean(truth) => visitor.visit_bool(truth),
            Value::Integer(integer) => visitor.visit_i64(integer),
            Value::Number(number) => visitor.visit_f64(number),
            Value::Text(text) => visitor.visit_string(text),
            Value::Vector(vector) => visitor.visit_seq(SeqDeserializer::new(vector.into_iter())),
            Value::List(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(ValueDeserializer)))
            }
            Value::Table(entries) => {
                let entries =
                    entries.into_iter().map(|(key, value)| (key, ValueDeserializer(value)));
                visitor.visit_map(MapDeserializer::new(entries))
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
