//! The keys that several objects share, edited at once.

use egui::Ui;
use sinew_scenes::schema::{Absence, Field, Type};
use toml_edit::{InlineTable, Item};

use super::form::Form;
use super::inspector;
use crate::document::entries::Section;
use crate::document::starter;
use crate::document::tree::{self, Address, Step};
use crate::session::Session;
use crate::ui::request::Request;

/// A key with its form for one value, if it is of the sort that objects can have alike.
fn shareable(mut field: Field) -> Option<Field> {
    if let Type::OneOrEach(one) = field.form {
        field.form = *one;
    }
    let is_plain = !matches!(
        field.form,
        Type::List(_) | Type::Table(_) | Type::Text | Type::Label | Type::File(_)
    );
    (is_plain && !field.is_place).then_some(field)
}

pub fn show(ui: &mut Ui, session: &Session, asked: &mut Vec<Request>) {
    let (root, objects) = (session.document.root(), &session.selection.objects);
    let tables = objects.iter().filter_map(|&object| Section::Object.address(object).get(root));
    let each = Vec::from_iter(tables.map(|table| {
        let fields = Section::Object.fields(table, &session.engine.registry).unwrap_or_default();
        (table, Vec::from_iter(fields.into_iter().filter_map(shareable)))
    }));
    let (mut form, mut agreed, mut shared) =
        (Form::new(session.starter_in_view()), InlineTable::new(), Vec::new());
    for mut field in each.first().map(|first| first.1.clone()).unwrap_or_default() {
        let value = |(table, fields): &(&Item, Vec<Field>)| {
            let own = fields
                .iter()
                .find(|it| (it.key, it.unit, &it.form) == (field.key, field.unit, &field.form))?;
            Some(
                table
                    .get(own.key)
                    .and_then(tree::copy)
                    .or(starter::default(own, session.draft.dimension)),
            )
        };
        let Some(values) = each.iter().map(value).collect::<Option<Vec<_>>>() else { continue };
        let written = Vec::from_iter(values.iter().map(|it| it.as_ref().map(ToString::to_string)));
        if written.iter().any(|it| *it != written[0]) {
            field.absence = Absence::Allowed;
            form.in_use.push((Address::of(field.key), "mixed".to_owned()));
        } else if each.iter().any(|it| it.0.get(field.key).is_some()) {
            agreed.extend(values[0].clone().map(|value| (field.key, value)));
        }
        shared.push(field);
    }
    inspector::grouped(
        ui,
        &mut form,
        Some(&Item::Value(agreed.into())),
        &shared,
        &Address::default(),
    );
    for (changed, value) in form.changes {
        let [Step::Key(key)] = &changed.0[..] else { continue };
        asked.push(Request::SetAll(
            objects
                .iter()
                .map(|&it| (Section::Object.address(it).key(key), value.clone()))
                .collect(),
        ));
    }
}
