//! Checks a document's tables against schemas, fills in the defaults and reads the result.
//!
//! One table may feed several structs, such as the keys of every object and those of its kind. So
//! refusing unknown keys is one step, and reading the known ones is another.

use serde::de::DeserializeOwned;

use super::schema::{Absence, Colour, Field, Parameters, Schema, Type, Value, ValueDeserializer};
use crate::Fault;
use crate::format::document::{Data, Node, Span};
use crate::format::fault::Step;
use crate::format::selection::Selector;
use crate::limits::MAX_NUMBER;

/// Refuses any key of `table` that is not among `keys`.
pub(crate) fn known_keys<'a>(
    table: &Node,
    keys: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), Fault> {
    match table.entries().iter().find(|entry| !keys.clone().any(|key| key == entry.key)) {
        Some(entry) => Err(Fault::unknown("key", &entry.key, keys).on_key(&entry.key)),
        None => Ok(()),
    }
}

/// Reads the keys of `schema` from `table`, and ignores the others.
pub(crate) fn read<T: DeserializeOwned>(
    table: &Node,
    schema: &Schema,
    dimension: usize,
) -> Result<T, Fault> {
    T::deserialize(ValueDeserializer(values(table, schema, dimension)?)).map_err(|error| {
        Fault::new("parameters that fit the plugin's schema but not its type", error.to_string())
    })
}

/// What a table means when it gives none of its keys.
pub(crate) fn defaults<T: Parameters>() -> Result<T, Fault> {
    read(&Node { span: Span::default(), data: Data::Table(Vec::new()) }, &T::schema(), 3)
}

fn values(table: &Node, schema: &Schema, dimension: usize) -> Result<Value, Fault> {
    let filled = schema.preset(|key| table.text(key)).map(|preset| schema.under(preset));
    let schema = filled.as_ref().unwrap_or(schema);
    let mut entries = Vec::with_capacity(schema.fields.len());
    for field @ Field { key, .. } in &schema.fields {
        let value = match (table.get(key), &field.absence) {
            (Some(node), _) => Checker { field, dimension }
                .value(node, &field.form)
                .map_err(|fault| fault.under(Step::Key((*key).to_owned())))?,
            (None, Absence::Default(value)) => value.clone(),
            (None, Absence::Allowed) => continue,
            (None, Absence::Refused) => {
                let fault = Fault::new(format!("missing key `{key}`"), format!("add `{key}`"));
                return Err(fault.note(field.help));
            }
        };
        entries.push((*key, value));
    }
    Ok(Value::Table(entries))
}

/// Checks the value of one key, and everything in it down to the next table.
struct Checker<'a> {
    field: &'a Field,
    dimension: usize,
}

impl Checker<'_> {
    fn value(&self, node: &Node, form: &Type) -> Result<Value, Fault> {
        match (form, &node.data) {
            (Type::Boolean, Data::Boolean(truth)) => Ok(Value::Boolean(*truth)),
            (Type::Choice(words), Data::Text(word)) if !words.contains(&word.as_str()) => {
                Err(Fault::unknown(self.field.key, word, words.iter().copied()))
            }
            (Type::Text | Type::Label | Type::Choice(_) | Type::File(_), Data::Text(text)) => {
                Ok(Value::Text(text.clone()))
            }
            (Type::Colour, Data::Text(text)) => match Colour::parse(text) {
                Some(Colour(channels)) => {
                    Ok(Value::List(channels.map(|it| Value::Integer(it.into())).into()))
                }
                None => Err(self.invalid(
                    "expected # and six hexadecimal digits, such as \"#e8a33d\"".to_owned(),
                )),
            },
            (Type::Particle, Data::Integer(index)) => Ok(Value::Integer(*index)),
            (_, Data::Table(_)) if self.field.takes_selector(form) => {
                self.value(node, &Type::Table(Selector::schema()))
            }
            (Type::Count | Type::Label, Data::Integer(count)) => self.count(node, *count),
            (Type::Number, _) => self.number(node).map(Value::Number),
            (Type::Turn, Data::Integer(_) | Data::Float(_)) if self.dimension == 2 => {
                self.number(node).map(|about| Value::Vector([0.0, 0.0, about]))
            }
            (Type::Turn, Data::List(items)) if self.dimension == 3 => self.vector(items),
            (Type::Vector, Data::List(items)) => self.vector(items),
            (Type::List(_), Data::List(items)) if items.len() < self.field.fewest => {
                let fewest = self.field.fewest;
                Err(self.invalid(format!("expected {fewest} or more items, found {}", items.len())))
            }
            (Type::Pair(_), Data::List(items)) if items.len() != 2 => {
                Err(self.invalid(format!("expected 2 items, found {}", items.len())))
            }
            (Type::List(form) | Type::Pair(form), Data::List(items)) => self.list(items, form),
            (Type::OneOrEach(form), Data::List(items)) if is_list_of(items, form) => {
                self.list(items, form)
            }
            (Type::OneOrEach(form), _) => self.value(node, form),
            (Type::Table(schema), Data::Table(_)) => {
                known_keys(node, schema.keys())?;
                values(node, schema, self.dimension)
            }
            _ => Err(self.mismatch(node, form)),
        }
    }

    fn list(&self, items: &[Node], form: &Type) -> Result<Value, Fault> {
        let check =
            |(index, item)| self.value(item, form).map_err(|fault| fault.under(Step::Item(index)));
        items.iter().enumerate().map(check).collect::<Result<_, _>>().map(Value::List)
    }

    fn vector(&self, items: &[Node]) -> Result<Value, Fault> {
        let (dimension, found) = (self.dimension, items.len());
        if found != dimension {
            let advice =
                format!("expected {dimension} numbers in a {dimension}D scene, found {found}");
            return Err(self.invalid(advice));
        }
        let mut vector = [0.0; 3];
        for (axis, item) in items.iter().enumerate() {
            vector[axis] = self.number(item).map_err(|fault| fault.item(axis))?;
        }
        Ok(Value::Vector(vector))
    }

    fn count(&self, node: &Node, count: i64) -> Result<Value, Fault> {
        self.number(node)?;
        match u32::try_from(count) {
            Ok(_) => Ok(Value::Integer(count)),
            Err(_) => Err(self.invalid(format!("must be from 0 to the limit of {}", u32::MAX))),
        }
    }

    fn number(&self, node: &Node) -> Result<f64, Fault> {
        let number = match node.data {
            Data::Integer(integer) => integer as f64,
            Data::Float(number) if number.is_finite() => number,
            Data::Float(_) => return Err(self.invalid("must be a finite number".to_owned())),
            _ => return Err(self.mismatch(node, &Type::Number)),
        };
        let Field { key, bounds, unit, .. } = self.field;
        let is_too_low = bounds.is_too_low(number);
        if !is_too_low && number <= bounds.ceiling() {
            return Ok(number);
        }
        let with_unit = |text: String| format!("{text} {unit}").trim_end().to_owned();
        let advice = with_unit(format!("must be {bounds}"));
        let (limit, stated) = match bounds.least {
            Some(least) if is_too_low && least >= 0.0 => return Err(self.invalid(advice)),
            least if is_too_low => (least.unwrap_or(-MAX_NUMBER), least.is_some()),
            _ => (bounds.ceiling(), bounds.most.is_some()),
        };
        let problem = with_unit(format!("`{key}` is past the limit of {}", Value::Number(limit)));
        Err(Fault::new(problem, if stated { &advice } else { "no number may be this large" }))
    }

    fn mismatch(&self, node: &Node, form: &Type) -> Fault {
        let expected = match form {
            Type::Boolean => "true or false",
            Type::Count => "a whole number",
            Type::Label => "a name in quotes, or an index",
            Type::Number => "a number",
            Type::Text => "text in quotes",
            Type::Colour => "a colour such as \"#e8a33d\"",
            Type::Choice(_) => "a word in quotes",
            Type::File(_) => "a path in quotes",
            Type::Vector if self.dimension == 2 => "a vector such as [0, 1]",
            Type::Turn if self.dimension == 2 => "a number",
            Type::Vector | Type::Turn => "a vector such as [0, 1, 0]",
            Type::Particle => "a particle's index",
            Type::List(_) | Type::OneOrEach(_) => "a list",
            Type::Pair(_) => "a list of two",
            Type::Table(_) => "a table",
        };
        let table =
            if self.field.takes_selector(form) { " or a table that chooses particles" } else { "" };
        self.invalid(format!("expected {expected}{table}, found {}", node.describe()))
    }

    fn invalid(&self, advice: String) -> Fault {
        Fault::new(format!("invalid `{}`", self.field.key), advice)
    }
}

/// Whether `items` are each a `form`, rather than the parts of a single one.
fn is_list_of(items: &[Node], form: &Type) -> bool {
    let is_itself_a_list = matches!(form, Type::Vector | Type::List(_) | Type::Pair(_));
    !is_itself_a_list || items.first().is_some_and(|item| matches!(item.data, Data::List(_)))
}
