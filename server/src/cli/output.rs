//! Results go to standard output and diagnostics to standard error, with colour only on a terminal.

use super::Status;
use std::io::Write;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    #[default]
    Text,
    Json,
}

pub fn print(text: &str) -> anyhow::Result<Status> {
    std::io::stdout().lock().write_all(text.as_bytes())?;
    Ok(Status::Fine)
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<Status> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn say(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn error(text: &str) {
    say(&format!("error: {text}"));
}

pub fn warning(text: &str) {
    say(&format!("warning: {text}"));
}

/// Columns, padded to line up.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line =
        |row: &Vec<String>| row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}
