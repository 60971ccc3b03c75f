//! The specification as HTML. It is the only markup in the page's data, and none of it is a user's.

use openbone_spec::{PAGES, Page, Rule, rules};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, html};
use serde_json::{Value, json};

/// Every page, with its opening and its rules.
pub(super) fn pages() -> Value {
    let rule = |rule: &Rule| {
        let (sentence, rest) = match rule.markdown.trim_start_matches("**").split_once("**") {
            Some((sentence, rest)) => (sentence, rest),
            None => (rule.markdown, ""),
        };
        let sentence = to_html(sentence);
        let sentence = sentence.trim_start_matches("<p>").trim_end_matches("</p>\n");
        json!({ "id": rule.id, "summary": rule.summary(), "sentence": sentence, "rest": to_html(rest) })
    };
    let page = |page: &Page| {
        let after_title = page.markdown.split_once('\n').unwrap_or_default().1;
        json!({
            "file": page.file,
            "title": page.title(),
            "opening": to_html(after_title.split("\n## ").next().unwrap_or_default()),
            "rules": Value::from_iter(rules().iter().filter(|it| it.page.file == page.file).map(rule)),
        })
    };
    PAGES.iter().map(page).collect()
}

/// A link to a rule leads to it within the page. Any other would lead nowhere, and becomes its text.
fn to_html(markdown: &str) -> String {
    let mut is_linked = false;
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                let rule = rule_at(&dest_url);
                is_linked = rule.is_some();
                let dest_url = CowStr::from(format!("#rule={}", rule?.id));
                Some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
            }
            Event::End(TagEnd::Link) => is_linked.then_some(event),
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            event => Some(event),
        });
    let mut out = String::new();
    html::push_html(&mut out, events);
    out
}

/// The anchor of a rule's heading is its id without the dots.
fn rule_at(url: &str) -> Option<&'static Rule> {
    let (_, anchor) = url.split_once('#')?;
    rules().iter().find(|rule| rule.id.chars().filter(|&it| it != '.').eq(anchor.chars()))
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn only_links_to_rules_stay_links() {
        assert_eq!(
            to_html("[a](tracks.md#trackmix), [b](traps.md), <name>"),
            "<p><a href=\"#rule=track.mix\">a</a>, b, &lt;name&gt;</p>\n"
        );
    }
}
