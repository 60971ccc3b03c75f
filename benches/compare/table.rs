//! Figures and tables as Markdown.

use openbone_runtime::InstructionSet;

pub fn machine() -> String {
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        cpu_info.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix(": "))
    };
    let processor = field("model name").unwrap_or(std::env::consts::ARCH);
    let family =
        field("cpu family").map_or_else(String::new, |family| format!(" (family {family})"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (system, set) = (std::env::consts::OS, InstructionSet::current());
    // Other work lengthens long turns more than short ones, and so flatters the faster side.
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let load =
        load.split_once(' ').map_or_else(String::new, |(load, _)| format!(", load average {load}"));
    format!(
        "Measured on {processor}{family}, {cores} cores, {system}, instruction set `{set:?}`{load}.\n"
    )
}

/// Three significant digits and a unit.
pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

pub fn kilobytes(bytes: f64) -> String {
    format!("{:.1} KB", bytes / 1e3)
}

/// A table whose columns line up in a terminal too.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let escaped = rows.into_iter().map(|row| row.map(|cell| cell.replace('|', "\\|")));
    let mut rows: Vec<[String; N]> =
        [header.map(String::from)].into_iter().chain(escaped).collect();
    let widths: [usize; N] =
        std::array::from_fn(|i| rows.iter().map(|row| row[i].chars().count()).max().unwrap_or(0));
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>()
            + "|\n"
    };
    rows.iter().map(line).collect()
}
