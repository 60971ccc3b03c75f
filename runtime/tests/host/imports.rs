//! The crate's top-level modules import in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each module, with those that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// The code under `path`, without its comments and its unit tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).filter(|it| !it.ends_with("tests.rs")).map(|it| code(&it)).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|it| [it, "\n"])
        .collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first word of each path that `text` starts with: one path, or several in braces.
fn heads(text: &str) -> Vec<&str> {
    let (mut heads, mut depth) = (Vec::from_iter(words(text).next()), 0);
    for (at, mark) in text.char_indices() {
        match mark {
            '{' => depth += 1,
            '}' => depth -= 1,
            ',' if depth == 1 && !text[at + 1..].trim_start().starts_with('}') => {
                heads.extend(words(&text[at..]).next());
            }
            _ => {}
        }
        if depth <= 0 {
            break;
        }
    }
    heads
}

fn graph(sources: &Path) -> Graph {
    let name = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    let mut modules = BTreeMap::<_, String>::new();
    for path in entries(sources) {
        // A file at the top reaches the root as `super` too.
        let code =
            if path.is_dir() { code(&path) } else { code(&path).replace("super::", "crate::") };
        *modules.entry(name(&path)).or_default() += &code;
    }
    let root = modules.remove("lib").unwrap();
    let mut homes = BTreeMap::from_iter(modules.keys().map(|name| (&**name, &**name)));
    for export in root.split("\npub use ").skip(1) {
        let path = Vec::from_iter(words(export.split(';').next().unwrap()));
        for word in &path {
            homes.entry(word).or_insert(path[0]);
        }
    }
    let used = |(name, code): (&String, &String)| {
        let heads = code.split("crate::").skip(1).flat_map(heads);
        let homes = heads.map(|head| *homes.get(head).unwrap_or_else(|| panic!("{name}: {head}?")));
        (name.clone(), homes.filter(|home| home != name).map(str::to_owned).collect())
    };
    modules.iter().map(used).collect()
}

/// What is left once every module is taken out that uses none of the others, or that none of them uses.
fn circles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|name, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|used| used.contains(name))
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn no_module_is_in_an_import_circle() {
    let mut graph = graph(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert_eq!(circles(graph.clone()), Graph::new(), "these modules use each other");

    // `rig` names `Event` by the crate's root alone, so this circle shows that such names are followed.
    graph.get_mut("message").unwrap().insert("rig".into());
    assert!(circles(graph)["rig"].contains("message"));
}

#[test]
fn nor_is_any_module_of_the_harness() {
    let graph = graph(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../harness/src"));
    assert!(graph["check"].contains("report"));
    assert_eq!(circles(graph), Graph::new(), "these modules use each other");
}
