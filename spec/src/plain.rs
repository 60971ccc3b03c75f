//! Shows the little Markdown that the pages use as plain text.

/// Indents code, lines up tables, and drops emphasis and the targets of links.
pub(crate) fn text(markdown: &str) -> String {
    let mut out = String::new();
    let mut lines = markdown.lines().peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            for code in lines.by_ref().take_while(|line| *line != "```") {
                push_line(&mut out, &format!("    {code}"));
            }
        } else if line.starts_with('|') {
            let rest = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('|')));
            push_table(&mut out, [line].into_iter().chain(rest));
        } else {
            push_line(&mut out, &inline(line));
        }
    }
    out
}

fn push_line(out: &mut String, line: &str) {
    out.push_str(line.trim_end());
    out.push('\n');
}

fn push_table<'a>(out: &mut String, lines: impl Iterator<Item = &'a str>) {
    let cells =
        |line: &str| line.trim_matches('|').split('|').map(|cell| inline(cell.trim())).collect();
    let rows: Vec<Vec<String>> = lines.map(cells).collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in &rows {
        let padded =
            row.iter().enumerate().map(|(column, cell)| match (cell.as_str(), width(column)) {
                ("---", width) => format!("  {:-<width$}", ""),
                (cell, width) => format!("  {cell:width$}"),
            });
        push_line(out, &padded.collect::<String>());
    }
}

fn inline(line: &str) -> String {
    let mut out = String::new();
    let mut rest = line;
    while let Some((before, link)) = rest.split_once("](")
        && let Some((before, label)) = before.rsplit_once('[')
        && let Some((_, after)) = link.split_once(')')
    {
        out.extend([before, label]);
        rest = after;
    }
    (out + rest).replace("**", "")
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn links_keep_their_labels() {
        assert_eq!(text("**So** `[a, b]` ([x.y](p.md#xy)), [z](z.md)."), "So `[a, b]` (x.y), z.\n");
    }

    #[test]
    fn code_is_indented_and_left_alone() {
        assert_eq!(text("```text\na ** b\n\n| c\n```\nafter"), "    a ** b\n\n    | c\nafter\n");
    }

    #[test]
    fn tables_line_up() {
        assert_eq!(
            text("| A | B |\n|---|---|\n| long | π |"),
            "  A     B\n  ----  ---\n  long  π\n"
        );
    }
}
