//! Numbers, names and messages as the window shows them.

use std::path::Path;

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

pub fn bytes(count: u64) -> String {
    match count as f64 {
        small @ ..1e6 => format!("{:.1} kB", small / 1e3),
        large => format!("{:.1} MB", large / 1e6),
    }
}

/// A measure to four digits, whatever the model's units are.
pub fn figure(value: f64) -> String {
    match value.abs().log10().floor() {
        _ if value == 0.0 => "0".to_owned(),
        power @ -4.0..=7.0 => format!("{value:.*}", (3.0 - power).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// Errors begin in lower case, as they do after a file's name.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
