//! Named sets of values, which stand in for the defaults of a table's keys.

use super::{Absence, Field, Schema, Type};

/// Values for some keys. A key that the table gives keeps its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preset {
    /// The word that chooses it.
    pub name: &'static str,
    /// Each key with its value.
    pub values: &'static [(&'static str, f64)],
}

impl Preset {
    /// A preset with these values.
    pub const fn new(name: &'static str, values: &'static [(&'static str, f64)]) -> Self {
        Self { name, values }
    }

    pub(crate) fn get(&self, key: &str) -> Option<f64> {
        self.values.iter().find(|(known, _)| *known == key).map(|&(_, value)| value)
    }
}

impl Field {
    /// Takes the name of one of these.
    #[doc(hidden)]
    pub fn presets(self, presets: &'static [Preset]) -> Self {
        Self {
            form: Type::Choice(presets.iter().map(|preset| preset.name).collect()),
            presets,
            ..self
        }
    }
}

impl Schema {
    /// The preset that a table has chosen. `word` gives the text that it has under a key.
    pub fn preset<'a>(&self, word: impl Fn(&str) -> Option<&'a str>) -> Option<&'static Preset> {
        let named = |field: &Field| {
            field.presets.iter().find(|preset| word(field.key) == Some(preset.name))
        };
        self.fields.iter().find_map(named)
    }

    /// The same keys, with the values of `preset` as their defaults.
    pub fn under(&self, preset: &Preset) -> Self {
        let mut schema = self.clone();
        for field in &mut schema.fields {
            if let Some(value) = preset.get(field.key) {
                field.absence = Absence::Default(value.into());
            }
        }
        schema
    }
}
