//! `sinew-editor`, with the garden's plugins.

fn main() -> std::process::ExitCode {
    sinew_editor::command_line(sinew_garden::registry())
}
