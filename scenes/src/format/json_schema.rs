//! The scene format as a JSON Schema, for text editors to complete and check files with.
//!
//! It is draft 7, which TOML language servers read. It accepts every valid scene. What depends on
//! another value, such as the length of a vector or the index of a particle, is left to the loader.

use serde_json::{Map, Value as Json, json};

use crate::build::settings::{FORMAT, Space, Version};
use crate::build::solver::Solver;
use crate::format::selection::Selector;
use crate::schema::{Absence, Field, Parameters, Type, Value};
use crate::{Plugin, Registry};

impl Registry {
    /// A JSON Schema of the scenes that these plugins can load.
    #[doc(hidden)]
    pub fn json_schema(&self) -> String {
        let top = [Version::schema(), Space::schema(), self.world()];
        let mut root = table(top.iter().flat_map(|schema| &schema.fields));
        (root["$schema"], root["title"]) =
            (json!("http://json-schema.org/draft-07/schema#"), json!("Sinew scene"));
        let mut selector = table(Selector::schema().fields.iter());
        (selector["minProperties"], selector["maxProperties"]) = (json!(1), json!(1));
        root["definitions"] = json!({ "selector": selector });
        let keys = &mut root["properties"];
        (keys["format"]["enum"], keys["dimension"]["enum"]) = (json!([FORMAT]), json!([2, 3]));
        keys["solver"] = self.solver();
        keys["camera"] = table(self.camera().fields.iter());
        keys["object"] = section("kind", self.objects());
        keys["joint"] = section("kind", Vec::from_iter(self.joints()).iter());
        keys["force"] = section("kind", self.forces());
        keys["input"] = section("command", Vec::from_iter(self.commands()).iter());
        format!("{root:#}")
    }

    fn solver(&self) -> Json {
        let (common, own) =
            (Solver::schema(), self.two.solver_plugins().flat_map(|plugin| &plugin.schema.fields));
        let mut solver = table(own.chain(&common.fields));
        // A stage's keys are needed only if it is chosen.
        solver["required"] = json!([]);
        let keys = &mut solver["properties"];
        keys["backend"]["enum"] = names(self.backends());
        keys["integrator"]["enum"] = names(self.integrators());
        keys["contact"]["items"]["enum"] = names(self.contacts());
        solver
    }
}

fn names<'a>(plugins: impl Iterator<Item = &'a Plugin>) -> Json {
    plugins.map(|plugin| plugin.name).collect()
}

/// A list of tables, each of which names its plugin under `chooser`.
///
/// With `if` and `then` a validator reports the wrong key of that one plugin. With `oneOf` it could
/// say only that the table fits none.
fn section<'a>(chooser: &str, plugins: impl Iterator<Item = &'a Plugin>) -> Json {
    let plugins = Vec::from_iter(plugins);
    let case = |plugin: &&Plugin| {
        let mut keys = table(plugin.schema.fields.iter().chain(&plugin.common.fields));
        keys["title"] = json!(plugin.name);
        keys["properties"][chooser] =
            json!({ "const": plugin.name, "description": plugin.schema.summary });
        let is_it =
            json!({ "properties": { chooser: { "const": plugin.name } }, "required": [chooser] });
        json!({ "if": is_it, "then": keys })
    };
    let mut item = json!({
        "type": "object",
        "required": [chooser],
        "properties": { chooser: { "enum": names(plugins.iter().copied()) } },
    });
    // An `allOf` may not be empty.
    if !plugins.is_empty() {
        item["allOf"] = plugins.iter().map(case).collect();
    }
    json!({ "type": "array", "items": item })
}

fn table<'a>(fields: impl Iterator<Item = &'a Field>) -> Json {
    let (mut keys, mut required) = (Map::new(), Vec::new());
    for field in fields {
        let mut key = form(field, &field.form);
        let unit =
            if field.unit.is_empty() { String::new() } else { format!(" Unit: {}.", field.unit) };
        key["description"] = json!(format!("{}{unit}", field.help));
        match &field.absence {
            Absence::Refused => required.push(field.key),
            Absence::Default(value) => key["default"] = plain(value),
            Absence::Allowed => {}
        }
        keys.insert(field.key.to_owned(), key);
    }
    json!({ "type": "object", "properties": keys, "required": required, "additionalProperties": false })
}

fn form(field: &Field, of: &Type) -> Json {
    let list = |item: &Type, fewest: usize| json!({ "type": "array", "items": form(field, item), "minItems": fewest });
    let (mut schema, most_items) = match of {
        Type::Boolean => (json!({ "type": "boolean" }), None),
        Type::Count => (bounded(field, json!({ "type": "integer", "minimum": 0 })), None),
        Type::Number => (bounded(field, json!({ "type": "number" })), None),
        Type::Text | Type::File(_) => (json!({ "type": "string" }), None),
        Type::Colour => (json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }), None),
        Type::Choice(words) => (json!({ "enum": words }), None),
        Type::Label => (json!({ "type": ["string", "integer"], "minimum": 0 }), None),
        Type::Particle => (json!({ "type": "integer" }), None),
        Type::Vector => (list(&Type::Number, 2), Some(3)),
        Type::Turn => {
            (json!({ "anyOf": [form(field, &Type::Number), list(&Type::Number, 3)] }), Some(3))
        }
        Type::Pair(item) => (list(item, 2), Some(2)),
        Type::List(item) => (list(item, field.fewest), None),
        Type::OneOrEach(one) => (json!({ "anyOf": [form(field, one), list(one, 0)] }), None),
        Type::Table(schema) => (table(schema.fields.iter()), None),
    };
    if let Some(most) = most_items {
        schema["maxItems"] = json!(most);
    }
    if field.takes_selector(of) {
        let selector = json!({ "$ref": "#/definitions/selector" });
        return json!({ "if": { "type": "object" }, "then": selector, "else": schema });
    }
    schema
}

fn bounded(field: &Field, mut number: Json) -> Json {
    let lower = if field.bounds.exclusive { "exclusiveMinimum" } else { "minimum" };
    for (key, bound) in [(lower, field.bounds.least), ("maximum", field.bounds.most)] {
        if let Some(bound) = bound {
            number[key] = json!(bound);
        }
    }
    number
}

fn plain(value: &Value) -> Json {
    match value {
        Value::Boolean(truth) => json!(truth),
        Value::Integer(integer) => json!(integer),
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(text),
        Value::Vector(vector) => json!(vector),
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Table(entries) => entries.iter().map(|(key, value)| (*key, plain(value))).collect(),
    }
}
