//! `sinew`, with the garden's plugins.

fn main() -> std::process::ExitCode {
    sinew_replay::command_line(&sinew_garden::registry())
}
