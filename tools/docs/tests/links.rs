//! Follows every link in the repository's Markdown pages, other than those to the web.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    links: Vec<String>,
}

impl Page {
    fn parse(text: &str) -> Self {
        let mut page = Self::default();
        let mut heading = None::<String>;
        // `[text][label]` without a definition counts as a link to a file of that name.
        let undefined = |link: BrokenLink| {
            (link.link_type == LinkType::Reference)
                .then(|| (link.reference.into_static(), "".into()))
        };
        for event in
            Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(undefined))
        {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let values =
                        [" src=\"", " href=\""].into_iter().flat_map(|it| html.split(it).skip(1));
                    page.links.extend(values.filter_map(|it| Some(it.split_once('"')?.0.into())));
                }
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::Text(text) | Event::Code(text) => {
                    heading.iter_mut().for_each(|heading| heading.push_str(&text));
                }
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading.take().unwrap()),
                _ => {}
            }
        }
        page
    }

    /// Names a heading as GitHub does.
    fn add_anchor(&mut self, heading: &str) {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let names = [name.clone()].into_iter().chain((1..).map(|count| format!("{name}-{count}")));
        let free = { names }.find(|it| !self.anchors.contains(it));
        self.anchors.extend(free);
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn pages(root: &Path) -> BTreeMap<PathBuf, Page> {
    let is_ours = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let files = walkdir::WalkDir::new(root).into_iter().filter_entry(is_ours);
    files
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension() == Some("md".as_ref()))
        .map(|path| (path.clone(), Page::parse(&fs::read_to_string(path).unwrap())))
        .collect()
}

/// Where a link leads, if that is a file in the repository with that heading.
fn follow(
    root: &Path,
    pages: &BTreeMap<PathBuf, Page>,
    from: &Path,
    link: &str,
) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').map_or((link, None), |it| (it.0, Some(it.1)));
    let target = if file.is_empty() { from.into() } else { from.parent()?.join(file) };
    let target = target.canonicalize().ok().filter(|it| it.starts_with(root))?;
    anchor
        .is_none_or(|anchor| pages.get(&target).is_some_and(|page| page.anchors.contains(anchor)))
        .then_some(target)
}

fn broken_links(root: &Path) -> Vec<String> {
    let pages = pages(root);
    let links = pages.iter().flat_map(|(path, page)| page.links.iter().map(move |it| (path, it)));
    links
        .filter(|(path, link)| !link.contains("://") && follow(root, &pages, path, link).is_none())
        .map(|(path, link)| format!("{}: {link}", path.strip_prefix(root).unwrap().display()))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let broken = broken_links(&root());
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_links_to_every_page_of_the_manual() {
    let root = root();
    let (pages, readme) = (pages(&root), root.join("README.md"));
    let links = pages[&readme].links.iter();
    let linked = BTreeSet::from_iter(links.filter_map(|it| follow(&root, &pages, &readme, it)));
    let manual = pages.keys().filter(|path| path.parent() == Some(&root.join("docs")));
    let left_out = Vec::from_iter(manual.filter(|&path| !linked.contains(path)));
    assert!(left_out.is_empty(), "{left_out:#?}");
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let page = "# A `b.c`\n# A `b.c`\n[1](#a-bc-1) [2](a.md#a-bc) [3](#a-bc-2) [4](b.md) [5][x] <img src=\"c.png\">";
    fs::write(folder.path().join("a.md"), page).unwrap();
    let broken = broken_links(&folder.path().canonicalize().unwrap());
    assert_eq!(broken, ["a.md: #a-bc-2", "a.md: b.md", "a.md: x", "a.md: c.png"]);
}
