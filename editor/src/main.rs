//! The `sinew-editor` program, with the plugins that come with Sinew.

use std::process::ExitCode;

use sinew_scenes::Registry;

fn main() -> ExitCode {
    sinew_editor::command_line(Registry::standard())
}
