//! Python's values as TOML, which is how a scene, an override and an input are given.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyMapping, PyString};
use sinew_scenes::Scene;
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use crate::errors::{Outcome, mistake};

/// Most lists and dicts inside each other. It is past a scene's own limit, and stops a list that holds itself.
const DEEPEST: usize = 32;

/// `place` is what a message calls it.
fn value(object: &Bound<'_, PyAny>, place: &dyn Fn() -> String, depth: usize) -> PyResult<Value> {
    if depth > DEEPEST {
        Err(mistake(format!(
            "`{}` has more than {DEEPEST} lists and dicts inside each other",
            place()
        ))
        .0)
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if let Ok(truth) = object.cast::<PyBool>() {
        Ok(truth.is_true().into())
    } else if object.is_instance_of::<PyInt>() {
        object
            .extract::<i64>()
            .map(Value::from)
            .or_else(|_| object.extract::<f64>().map(Value::from))
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(text.to_cow()?.as_ref().into())
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        let mut table = InlineTable::new();
        for item in mapping.items()? {
            let (key, item): (String, Bound<'_, PyAny>) = item.extract()?;
            if !item.is_none() {
                let inner = || [place(), key.clone()].join(".").trim_start_matches('.').to_owned();
                table.insert(&key, value(&item, &inner, depth + 1)?);
            }
        }
        Ok(table.into())
    } else if object.hasattr("tolist")? {
        value(&object.call_method0("tolist")?, place, depth + 1)
    } else if object.hasattr("__fspath__")? {
        value(&object.call_method0("__fspath__")?, place, depth + 1)
    } else if object.hasattr("__getitem__")?
        && object.len().is_ok()
        && !object.is_instance_of::<PyBytes>()
    {
        let item = |(index, it): (usize, PyResult<Bound<'_, PyAny>>)| {
            value(&it?, &|| format!("{}[{index}]", place()), depth + 1)
        };
        object.try_iter()?.enumerate().map(item).collect()
    } else {
        Err(PyTypeError::new_err(format!(
            "`{}` is a {}, which a scene cannot hold",
            place(),
            object.get_type().name()?
        )))
    }
}

/// A mapping as a document. Each table of a list has a header, so that a message shows just the line at fault.
pub fn document(mapping: &Bound<'_, PyAny>) -> PyResult<String> {
    let mut document = DocumentMut::new();
    for (key, value) in value(mapping, &String::new, 0)?.as_inline_table().into_iter().flatten() {
        document.insert(
            key,
            Item::from(value.clone()).into_array_of_tables().map_or_else(|item| item, Item::from),
        );
    }
    Ok(document.to_string())
}

/// `KEY=VALUE`.
pub fn assignment(key: &str, object: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(format!("{key}={}", value(object, &|| key.to_owned(), 0)?))
}

/// One for each item, after a `prefix`. `None` is left out.
pub fn assignments(prefix: &str, items: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<String>> {
    let given = items.into_iter().flat_map(|it| it.iter()).filter(|it| !it.1.is_none());
    given
        .map(|(key, object)| assignment(&format!("{prefix}{}", key.extract::<String>()?), &object))
        .collect()
}

/// A scene that has been given, and not yet read.
pub struct Source {
    /// Its name or path, or else its text.
    origin: Result<PathBuf, String>,
    overrides: Vec<String>,
}

impl Source {
    pub fn new(scene: &Bound<'_, PyAny>, set: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let origin = if scene.cast::<PyMapping>().is_ok() {
            Err(document(scene)?)
        } else {
            Ok(scene.extract()?)
        };
        Ok(Self { origin, overrides: assignments("", set)? })
    }

    pub fn read(&self) -> Outcome<Scene> {
        let mut scene = match &self.origin {
            Ok(path) => Scene::open(path)?,
            Err(text) => Scene::parse("scene", text)?,
        };
        self.overrides.iter().try_for_each(|it| scene.set(it))?;
        Ok(scene)
    }
}
