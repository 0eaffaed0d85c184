//! The `sinew` program, with the built-in kinds, forces and backends.

use std::process::ExitCode;

use sinew_scenes::Registry;

fn main() -> ExitCode {
    sinew_replay::command_line(&Registry::standard())
}
