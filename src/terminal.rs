//! Telling and asking whoever runs a command.

use std::io::{IsTerminal, Write};

/// Unlike `println!`, it does not panic when a pipe has closed.
pub fn print(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}

/// A model's words may hold what a terminal would act on.
pub fn harmless(text: &str) -> String {
    text.replace(|own: char| own.is_control() && own != '\n', " ")
}

pub fn agrees(question: &str) -> bool {
    _ = write!(std::io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    _ = std::io::stdin().read_line(&mut answer);
    if !std::io::stdin().is_terminal() {
        eprintln!();
    }
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
