//! Text with `{input}` and `{input:pattern}` placeholders.

use super::pattern::Pattern;
use crate::input::InputValue;
use crate::{Limit, js};

/// Rendering stops once the texts of a frame have this many bytes. Many placeholders for one long string would
/// otherwise let a small document ask for any amount of memory.
const MAX_BYTES: usize = 16 << 20;

/// A parsed template. `{{` and `}}` stand for braces, and any other stray brace for itself.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    source: Box<str>,
    /// Each with the literal text that comes before it.
    placeholders: Vec<(Box<str>, Placeholder)>,
    ending: Box<str>,
}

#[derive(Clone, Debug)]
struct Placeholder {
    /// As written, braces included. It is shown when there is no such input.
    source: Box<str>,
    input: Box<str>,
    pattern: Pattern,
}

impl Template {
    pub(crate) const LIMIT: crate::LimitExceeded = Limit::TextBytes.exceeded(MAX_BYTES);

    pub(crate) fn parse(mut text: &str) -> Self {
        rule!("text.template", if text.contains(['{', '}']));
        let (source, mut placeholders) = (text.into(), Vec::new());
        let mut literal = String::new();
        while let Some(start) = text.find(['{', '}']) {
            literal.push_str(&text[..start]);
            text = &text[start..];
            if let Some(placeholder) = Placeholder::at_start_of(text) {
                text = &text[placeholder.source.len()..];
                placeholders.push((std::mem::take(&mut literal).into(), placeholder));
            } else {
                let (brace, rest) = text.split_at(1);
                rule!("text.template", if rest.starts_with(brace));
                rule!("text.template", if !rest.starts_with(brace));
                literal.push_str(brace);
                text = rest.strip_prefix(brace).unwrap_or(rest);
            }
        }
        Self { source, placeholders, ending: (literal + text).into() }
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn placeholders(&self) -> usize {
        self.placeholders.len()
    }

    /// Appends the text, with the value that `lookup` gives for each placeholder's input. False if it was cut short.
    pub(crate) fn render<'v>(
        &self,
        out: &mut String,
        lookup: impl Fn(&str) -> Option<&'v InputValue>,
    ) -> bool {
        for (literal, placeholder) in &self.placeholders {
            if out.len() > MAX_BYTES {
                return false;
            }
            out.push_str(literal);
            rule!("text.template");
            rule!("text.template", if lookup(&placeholder.input).is_none());
            rule!("text.value", if matches!(lookup(&placeholder.input), Some(InputValue::Bool(_))));
            rule!("text.value", if matches!(lookup(&placeholder.input), Some(InputValue::Text(_))));
            match lookup(&placeholder.input) {
                Some(InputValue::Number(value)) => placeholder.pattern.write(out, *value),
                Some(InputValue::Bool(value)) => {
                    out.push_str(if *value { "true" } else { "false" })
                }
                Some(InputValue::Text(text)) => out.push_str(text),
                None => out.push_str(&placeholder.source),
            }
        }
        let has_room = out.len() <= MAX_BYTES;
        if has_room {
            out.push_str(&self.ending);
        }
        has_room || self.ending.is_empty()
    }
}

impl Placeholder {
    /// Reads no further than the next brace, which keeps parsing linear.
    fn at_start_of(text: &str) -> Option<Self> {
        let rest = text.strip_prefix('{')?;
        let (inside, after) = rest.split_at(rest.find(['{', '}'])?);
        let (input, pattern) = inside.split_once(':').unwrap_or((inside, ""));
        rule!("text.white-space", if js::trim(input) != input);
        rule!("text.template", if !pattern.is_empty());
        (after.starts_with('}') && !input.is_empty()).then(|| Self {
            source: text[..inside.len() + 2].into(),
            input: js::trim(input).into(),
            pattern: Pattern::parse(pattern),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{InputValue, MAX_BYTES, Template};

    fn render(template: &str) -> String {
        let inputs = [("n", 2.349.into()), ("on", true.into()), ("who", "{n}é".into())];
        let mut out = String::new();
        let lookup =
            |name: &str| inputs.iter().find(|(input, _)| *input == name).map(|(_, value)| value);
        Template::parse(template).render(&mut out, lookup);
        out
    }

    #[test]
    fn placeholders_take_their_inputs_values() {
        assert_eq!(render("×{n:0.00}, { n }, {n:}"), "×2.35, 2.349, 2.349");
        assert_eq!(render("{on:0.0} {who:0}"), "true {n}é");
        assert_eq!(render("{n:0:00}"), "2:00");
    }

    #[test]
    fn all_else_stays_as_written_but_for_doubled_braces() {
        assert_eq!(render("{ nobody :0} {} {:0} } {n"), "{ nobody :0} {} {:0} } {n");
        assert_eq!(render("{{n}} {{{n}}} {a{n}}"), "{n} {2.349} {a2.349}");
    }

    #[test]
    fn a_flood_of_placeholders_is_cut_short() {
        let long = InputValue::from("x".repeat(1 << 20));
        let mut out = String::new();
        Template::parse(&"{a}".repeat(10_000)).render(&mut out, |_| Some(&long));
        assert_eq!(out.len(), MAX_BYTES + (1 << 20));
    }
}
