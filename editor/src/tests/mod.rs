//! Whole jobs, done with pointer and key events as a user would do them.

mod bodies;
mod building;
mod characters;
mod copying;
mod cutting;
mod earlier_runs;
mod elements;
mod erasing;
mod files;
mod filming;
mod fluids;
mod handles;
mod importing;
mod inspecting;
mod joining;
mod joints;
mod keys;
mod layers;
mod lessons;
mod looks;
mod machines;
mod muscles;
mod parts;
mod pictures;
mod plots;
mod recording;
mod replacing;
mod running;
mod selectors;
mod user;

#[test]
fn the_manual_lists_every_key() {
    use crate::ui::action::Action;
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/editor.md")).unwrap();
    for (name, key) in Action::with_keys().map(Action::describe) {
        let key = key.unwrap().format(&egui::ModifierNames::NAMES, false);
        let key = key
            .replace("OpenBracket", "[")
            .replace("CloseBracket", "]")
            .replace("Slash", "/")
            .replace("Equals", "=")
            .replace("Semicolon", ";");
        let row = format!("| {} | `{key}` |", name.trim_end_matches('…'));
        assert!(manual.contains(&row), "no row {row}");
    }
}
