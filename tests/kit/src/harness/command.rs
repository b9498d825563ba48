//! Running a command to its end.

use tokio::process::Command;

/// Runs a command that must succeed, and gives what it printed.
pub async fn answer(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command that must fail with this exit code, and gives its one line.
pub async fn complaint(command: &mut Command, code: i32) -> String {
    let output = command.output().await.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), said.lines().count(), output.stdout.len()), (Some(code), 1, 0), "{said}");
    said
}
