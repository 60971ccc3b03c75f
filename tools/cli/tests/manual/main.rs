//! Does what the README and the guides tell their reader to, from top to bottom.
//!
//! An `sh` block has to succeed. Each command of a `console` block has to print what the block shows, where `…` stands for
//! any text. A `diff` block is applied to `port.py`.

#![cfg(unix)]

mod reader;

use reader::Reader;

#[test]
#[ignore = "needs Python, and the web player"]
fn readme() {
    let reader = Reader::new();
    // The README shows the report on the mistake that the guide makes.
    reader.apply(
        &reader::blocks("docs/validate-your-port.md").iter().find(|it| it.0 == "diff").unwrap().1,
    );
    reader.follow("README.md");
}

#[test]
#[ignore = "needs Python"]
fn the_port_guide() {
    Reader::new().follow("docs/validate-your-port.md");
}

#[test]
#[ignore = "needs Python"]
fn the_pages_for_a_ports_author() {
    for page in ["cli", "recordings", "report-page", "hunt"] {
        Reader::new().follow(&format!("docs/{page}.md"));
    }
}

#[test]
fn the_pages_for_those_who_ship_animations() {
    for page in ["viewer", "rendering", "audio", "demo", "sprite-sheets", "dragonbones"] {
        Reader::new().follow(&format!("docs/{page}.md"));
    }
}
