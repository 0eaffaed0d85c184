//! The program itself, where there is no window to open.

use std::process::Command;

fn editor(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinew-editor"));
    command.args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.env_remove("WAYLAND_SOCKET").output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_wrong_argument_is_refused_by_name() {
    let (status, words) = editor(&["--threads", "0"]);
    assert_eq!(status, Some(2));
    assert!(words.starts_with("error: threads must be from 1"), "{words}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_does_not_panic() {
    let (status, words) = editor(&["rope-bridge"]);
    assert_eq!(status, Some(2));
    assert!(
        words.starts_with("error: cannot open a window") && words.contains("DISPLAY"),
        "{words}"
    );
}
