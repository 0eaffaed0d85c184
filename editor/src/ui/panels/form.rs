//! Makes widgets for a table from its schema alone, so a new kind needs no code here.
//!
//! A key that is left out shows its default, and is written only once it is changed.

use egui::{
    Align, Atom, Button, CollapsingHeader, ComboBox, DragValue, Label, Layout, RichText, TextEdit,
    Ui, vec2,
};
use sinew_scenes::schema::{Absence, Colour, Field, Type};
use toml_edit::{Item, Value};

use super::labels;
use crate::document::particles::is_each;
use crate::document::selectors::has_table;
use crate::document::starter::{self, Starter};
use crate::document::tree::{self, Address};
use crate::platform::{theme, words};

/// The width of a key's name, and of the button after its value, in points.
pub const NAME_WIDTH: f32 = 112.0;
pub const BUTTON_WIDTH: f32 = 18.0;

/// Most items of a list that are shown at once.
const PAGE: usize = 40;

pub struct Form {
    starter: Starter,
    /// The keys that name other tables, with the names that there are to choose from.
    pub names: Vec<(Address, Vec<String>)>,
    /// What some keys that are left out have come to, and the colour that is shown for want of one.
    pub in_use: Vec<(Address, String)>,
    pub colour: egui::Color32,
    /// Each value that the user has set, or with none has taken out.
    pub changes: Vec<(Address, Option<Value>)>,
}

/// One value in a form.
#[derive(Clone, Copy)]
struct Slot<'a> {
    field: &'a Field,
    form: &'a Type,
    address: &'a Address,
    /// Its key, or its place in a list.
    name: &'a str,
}

impl Slot<'_> {
    /// Whether a value chooses particles by a table, and so is shown as it is written.
    fn is_selector(self, value: Option<&Item>) -> bool {
        self.field.is_selection && value.is_some_and(has_table)
    }
}

/// A row with a name on its left. `contents` are laid out from the right.
pub fn row<T>(
    ui: &mut Ui,
    name: RichText,
    help: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let inner = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(width, 21.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.add(Label::new(name).truncate().show_tooltip_when_elided(false)).on_hover_text(help);
        });
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
    });
    inner.inner
}

/// A row for a widget that fills its line.
pub fn plain_row(ui: &mut Ui, field: &Field, widget: impl FnOnce(&mut Ui)) {
    row(ui, labels::of(field.key).into(), &help(field), NAME_WIDTH, |ui| {
        ui.add_space(BUTTON_WIDTH + 3.0);
        widget(ui);
    });
}

fn help(field: &Field) -> String {
    let mut lines = vec![format!("{}: {}", field.key, field.help.replace('`', ""))];
    lines.extend((!field.unit.is_empty()).then(|| format!("Unit: {}", field.unit)));
    lines.extend(
        Some(field.bounds.to_string())
            .filter(|bounds| !bounds.is_empty() && !field.is_place)
            .map(|bounds| format!("Range: {bounds}")),
    );
    if let Absence::Default(value) = &field.absence {
        lines.push(format!("Default: {value}"));
    }
    lines.join("\n")
}

impl Form {
    pub fn new(starter: Starter) -> Self {
        Self {
            starter,
            names: Vec::new(),
            in_use: Vec::new(),
            colour: egui::Color32::GRAY,
            changes: Vec::new(),
        }
    }

    fn set(&mut self, address: &Address, value: impl Into<Value>) {
        self.changes.push((address.clone(), Some(value.into())));
    }

    pub fn table(
        &mut self,
        ui: &mut Ui,
        table: Option<&Item>,
        fields: &[Field],
        address: &Address,
    ) {
        for field in fields {
            let (given, address) =
                (table.and_then(|table| table.get(field.key)), address.key(field.key));
            let slot = Slot { field, form: &field.form, address: &address, name: field.key };
            let can_go = given.is_some() && field.absence != Absence::Refused;
            ui.push_id(&address, |ui| self.slot(ui, slot, given, can_go, NAME_WIDTH));
        }
    }

    fn slot(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        given: Option<&Item>,
        can_go: bool,
        width: f32,
    ) {
        let default = starter::default(slot.field, self.starter.dimension).map(Item::Value);
        let value = given.or(default.as_ref());
        match (slot.form, value) {
            (Type::Turn, _) => {
                let form = if self.starter.dimension == 2 { &Type::Number } else { &Type::Vector };
                self.slot(ui, Slot { form, ..slot }, given, can_go, width);
            }
            (Type::OneOrEach(one), _) if !value.is_some_and(|value| is_each(value, one)) => {
                self.slot(ui, Slot { form: one, ..slot }, given, can_go, width);
            }
            (Type::List(each) | Type::OneOrEach(each), _) if !slot.is_selector(value) => {
                self.list(ui, slot, each, given, can_go)
            }
            (Type::Pair(each), Some(pair))
                if **each == Type::Vector && tree::count(Some(pair)) == 2 =>
            {
                for index in 0..2 {
                    let (address, name) =
                        (slot.address.index(index), format!("{} {index}", slot.name));
                    let item = Slot { form: each, address: &address, name: &name, ..slot };
                    ui.push_id(index, |ui| self.slot(ui, item, pair.get(index), false, width));
                }
            }
            (Type::Table(schema), Some(_)) => {
                self.fold(ui, slot, labels::of(slot.name), |form, ui| {
                    let preset = schema.preset(|key| tree::text(given?, key));
                    let filled = preset.map(|preset| schema.under(preset));
                    form.table(ui, given, &filled.as_ref().unwrap_or(schema).fields, slot.address);
                    if can_go
                        && ui
                            .small_button("Remove")
                            .accessible_name(format!("Remove {}", slot.name))
                            .clicked()
                    {
                        form.changes.push((slot.address.clone(), None));
                    }
                })
            }
            _ => {
                let is_vector = *slot.form == Type::Vector
                    && !slot.field.unit.is_empty()
                    && width == NAME_WIDTH;
                let name = RichText::new(if is_vector {
                    format!("{}, {}", labels::of(slot.name), slot.field.unit)
                } else {
                    labels::of(slot.name)
                });
                let name = name.color(if given.is_some() {
                    theme::of(ui).text
                } else {
                    theme::of(ui).faint
                });
                row(ui, name, &help(slot.field), width, |ui| {
                    let clear = ui.add_visible(
                        can_go,
                        Button::new("×").frame(false).min_size(vec2(BUTTON_WIDTH, 0.0)),
                    );
                    if clear
                        .accessible_name(format!("Remove {}", slot.name))
                        .on_hover_text("Leave this out")
                        .clicked()
                    {
                        self.changes.push((slot.address.clone(), None));
                    }
                    self.widget(ui, slot, value);
                });
            }
        }
    }

    fn fold(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        title: String,
        body: impl FnOnce(&mut Self, &mut Ui),
    ) {
        ui.spacing_mut().indent = 14.0;
        let folded = CollapsingHeader::new(title)
            .id_salt(slot.address)
            .default_open(slot.name == "motor")
            .show(ui, |ui| body(self, ui));
        folded.header_response.on_hover_text(help(slot.field));
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        each: &Type,
        list: Option<&Item>,
        can_go: bool,
    ) {
        let (count, unit) = (tree::count(list), slot.field.unit);
        let title = format!(
            "{}{}{unit} ({count})",
            labels::of(slot.name),
            if unit.is_empty() { "" } else { ", " }
        );
        self.fold(ui, slot, title, |form, ui| {
            let (id, mut first) = (ui.scope_id().with("first"), 0);
            if count > PAGE {
                first = ui.data(|data| data.get_temp(id)).unwrap_or(0);
                ui.add(DragValue::new(&mut first).range(0..=count - PAGE).prefix("from item "))
                    .accessible_name("First item");
                ui.data_mut(|data| data.insert_temp(id, first));
            }
            for index in first..count.min(first + PAGE) {
                let (address, name) = (slot.address.index(index), index.to_string());
                let item = Slot { form: each, address: &address, name: &name, ..slot };
                let given = list.and_then(|list| list.get(index));
                ui.push_id(index, |ui| form.slot(ui, item, given, count > slot.field.fewest, 34.0));
            }
            ui.horizontal(|ui| {
                if ui.small_button("Add").accessible_name(format!("Add to {}", slot.name)).clicked()
                {
                    // A pose follows the last by a second.
                    let last = list
                        .and_then(|list| list.get(count.checked_sub(1)?))
                        .filter(|_| slot.field.key == "motion");
                    let later = last.cloned().and_then(|mut pose| {
                        let at = pose.get("at").and_then(tree::read_number).unwrap_or(0.0);
                        tree::set(&mut pose, "at", tree::number(at + 1.0));
                        tree::copy(&pose)
                    });
                    form.changes.push((
                        slot.address.index(count),
                        later.or(Some(form.starter.value(slot.field, each, 0))),
                    ));
                }
                if can_go
                    && ui
                        .small_button("Remove all")
                        .accessible_name(format!("Remove {}", slot.name))
                        .clicked()
                {
                    form.changes.push((slot.address.clone(), None));
                }
            });
        });
    }

    /// The widget for one value that is no list or table. It fills the width that is left.
    fn widget(&mut self, ui: &mut Ui, slot: Slot<'_>, value: Option<&Item>) {
        let (number, width) = (value.and_then(tree::read_number), ui.available_width());
        let names = self.names.iter().find(|(address, _)| address == slot.address).map(|it| &it.1);
        let known = self.in_use.iter().find(|(address, _)| address == slot.address);
        let absent = known.map_or_else(|| labels::meaning(slot.field), |it| it.1.clone());
        match (slot.form, value, number) {
            _ if names.is_some() => {
                let names = Vec::from_iter(names.into_iter().flatten().map(String::as_str));
                let name =
                    choose(ui, slot, &names, value.and_then(Item::as_str).ok_or(&*absent), width)
                        .map(Value::from);
                name.into_iter().for_each(|name| self.set(slot.address, name));
            }
            _ if slot.is_selector(value) => {
                let old = value.and_then(tree::copy).map(|value| value.to_string());
                let new = type_in(ui, slot, &old.unwrap_or_default(), &absent, width);
                if let Some(Ok(new)) = new.map(|text| text.trim().parse::<Value>()) {
                    self.set(slot.address, new);
                }
            }
            (Type::Colour, ..) => {
                let text = value.and_then(Item::as_str).unwrap_or_default();
                let [red, green, blue, _] = self.colour.to_array();
                let mut colour = Colour::parse(text).unwrap_or(Colour([red, green, blue]));
                let hint = if known.is_some() { absent } else { colour.to_string() };
                if ui
                    .color_edit_button_srgb(&mut colour.0)
                    .accessible_name("Choose a colour")
                    .changed()
                {
                    self.set(slot.address, colour.to_string());
                }
                if let Some(text) = type_in(ui, slot, text, &hint, ui.available_width()) {
                    self.changes.push((
                        slot.address.clone(),
                        Some(text.trim().into()).filter(|_| !text.is_empty()),
                    ));
                }
            }
            (Type::Boolean, ..) => {
                let in_use = value.and_then(Item::as_bool).or(absent.parse().ok());
                let mut truth = in_use.unwrap_or(false);
                let check = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(
                        egui::Checkbox::new(&mut truth, "")
                            .indeterminate(in_use.is_none() && known.is_some()),
                    )
                });
                if check.inner.accessible_name(slot.name).changed() {
                    self.set(slot.address, truth);
                }
            }
            (Type::Number | Type::Count | Type::Particle | Type::Label, _, Some(number)) => {
                drag(ui, slot, slot.name, slot.field.unit, number, width)
                    .into_iter()
                    .for_each(|new| self.set(slot.address, new));
            }
            (Type::Choice(words), ..) => {
                if let Some(word) =
                    choose(ui, slot, words, value.and_then(Item::as_str).ok_or(&*absent), width)
                {
                    self.set(slot.address, word);
                }
            }
            (
                Type::Number
                | Type::Count
                | Type::Particle
                | Type::Text
                | Type::Label
                | Type::File(_),
                ..,
            ) => {
                let text = value.and_then(Item::as_str).unwrap_or_default();
                let is_text = matches!(slot.form, Type::Text | Type::Label | Type::File(_));
                match type_in(ui, slot, text, &absent, width) {
                    Some(text) if text.is_empty() && slot.field.absence != Absence::Refused => {
                        self.changes.push((slot.address.clone(), None))
                    }
                    Some(text) if is_text => self.set(slot.address, text),
                    Some(text) => text
                        .trim()
                        .parse()
                        .ok()
                        .filter(|new: &f64| new.is_finite())
                        .into_iter()
                        .for_each(|new| self.set(slot.address, tree::number(new))),
                    None => {}
                }
            }
            (Type::Vector | Type::Pair(_), Some(list), _) if self.is_numbers(slot.form, list) => {
                let count = tree::count(Some(list));
                let share = ((width + 3.0) / count as f32 - 3.0).floor();
                for index in (0..count).rev() {
                    let (form, name) = match slot.form {
                        Type::Pair(each) => (&**each, format!("{} {index}", slot.name)),
                        _ => (&Type::Number, format!("{} {}", slot.name, ["x", "y", "z"][index])),
                    };
                    let old = list.get(index).and_then(tree::read_number).unwrap_or_default();
                    if let Some(new) = drag(ui, Slot { form, ..slot }, &name, "", old, share) {
                        let mut whole = list.clone();
                        whole
                            .get_mut(index)
                            .into_iter()
                            .for_each(|item| tree::assign(item, new.clone()));
                        self.changes.push((slot.address.clone(), tree::copy(&whole)));
                    }
                }
            }
            // It is left out, or is not of its form.
            _ => {
                let button =
                    Button::new((Atom::grow(), RichText::new(absent).weak(), Atom::grow()))
                        .truncate()
                        .min_size(vec2(width, 0.0));
                if ui.add(button).accessible_name(format!("Set {}", slot.name)).clicked() {
                    self.set(slot.address, self.starter.value(slot.field, slot.form, 0));
                }
            }
        }
    }

    fn is_numbers(&self, form: &Type, list: &Item) -> bool {
        let count = if *form == Type::Vector { self.starter.dimension } else { 2 };
        tree::count(Some(list)) == count
            && tree::items(Some(list)).all(|item| tree::read_number(item).is_some())
    }
}

/// A number that can be dragged or typed. Returns its new value, if it has one.
fn drag(
    ui: &mut Ui,
    slot: Slot<'_>,
    name: &str,
    unit: &str,
    old: f64,
    width: f32,
) -> Option<Value> {
    let (bounds, is_whole, mut number) = (slot.field.bounds, *slot.form != Type::Number, old);
    let least = bounds.least.unwrap_or(if *slot.form == Type::Count { 0.0 } else { f64::MIN });
    let (size, digits) = (
        if old == 0.0 { 1.0 } else { old.abs() },
        if unit.is_empty() && width < 70.0 { 4 } else { 7 },
    );
    // A positive quantity may be of any size, and so changes by a share of itself.
    let speed = if is_whole {
        0.2
    } else if least >= 0.0 {
        0.01 * size
    } else {
        0.01 * size.max(0.5)
    };
    let widget = DragValue::new(&mut number)
        .speed(speed)
        .range(least..=bounds.most.unwrap_or(f64::MAX))
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|number, _| words::figure(number, digits))
        .suffix(if unit.is_empty() { String::new() } else { format!(" {unit}") })
        .clip_text(true);
    let widget = if is_whole { widget.max_decimals(0) } else { widget };
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized([width, 21.0], widget).accessible_name(name).on_hover_text(help(slot.field));
    // Leaving the field reads back what it showed, which is no change however it was rounded.
    let is_new = number != old && words::figure(old, digits).parse() != Ok(number);
    let is_allowed = number.is_finite() && !(bounds.exclusive && number == least);
    (is_new && is_allowed).then(|| tree::number(if is_whole { number.round() } else { number }))
}

/// A menu of words. With no `old` one it says what that means. Returns the one that was chosen, if it is new.
fn choose<'a>(
    ui: &mut Ui,
    slot: Slot<'_>,
    words: &[&'a str],
    old: Result<&str, &str>,
    width: f32,
) -> Option<&'a str> {
    let (mut new, shown) =
        (None, old.map_or_else(|absent| RichText::new(absent).weak(), RichText::new));
    let old = old.ok();
    let menu = ComboBox::from_id_salt("choice").width(width).truncate().selected_text(shown);
    let menu = menu.show_ui(ui, |ui| {
        for &word in words {
            if ui.selectable_label(old == Some(word), word).clicked() {
                new = Some(word);
            }
        }
    });
    menu.response.accessible_name(slot.name).on_hover_text(help(slot.field));
    new.filter(|&new| old != Some(new))
}

/// A line of text. Returns what was typed, once the field is left with something new in it.
fn type_in(ui: &mut Ui, slot: Slot<'_>, old: &str, hint: &str, width: f32) -> Option<String> {
    let id = ui.scope_id().with("text");
    let mut text =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| old.to_owned());
    let field = TextEdit::singleline(&mut text).hint_text(hint).align(egui::Align2::CENTER_CENTER);
    let response = ui
        .add_sized([width, 21.0], field)
        .accessible_name(slot.name)
        .on_hover_text(help(slot.field));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus()
        && text != old
        && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
    .then_some(text)
}
