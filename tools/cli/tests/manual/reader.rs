//! A folder with the files that the pages take for granted, in which their commands run.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use tempfile::TempDir;

/// Stand-ins for the reader's own files, and where each is in the repository.
const FILES: [(&str, &str); 9] = [
    ("docs/demo.obone", "docs/demo.obone"),
    ("port.py", "docs/port/port.py"),
    ("hero.obone", "runtime/examples/hero.obone"),
    ("hero_ske.json", "tools/dragonbones/tests/rigs/ik_ske.json"),
    ("pack_ske.dbbin", "tools/dragonbones/tests/rigs/ik_ske.dbbin"),
    ("hero_tex.json", "tools/dragonbones/tests/rigs/parts.json"),
    ("pack_tex_0.json", "tools/dragonbones/tests/rigs/parts.json"),
    ("pack_tex_1.json", "tools/dragonbones/tests/rigs/parts.json"),
    ("parts.png", "tools/dragonbones/tests/rigs/parts.png"),
];

/// A right port, a suite in the place of upstream's, and that port's dumps of it.
const SET_UP: &str = "
    mkdir -p ../open-bone/conformance/fixtures && cp hero.obone ../open-bone/conformance/fixtures
    obone record ../open-bone/conformance/fixtures/hero.obone -o ../open-bone/conformance/expected/hero.json
    obone record hero.obone --exact -o out/hero.json";

/// A command that has the first text is run with the second in its place, so that it ends soon and needs no more tools.
const ADAPTED: [(&str, &str); 10] = [
    ("cargo run --release -- check", "obone check"),
    ("cargo run --release --features speakers --", "obone"),
    ("obone play docs/demo.obone --frames 120", "obone play --frames 120 docs/demo.obone"),
    ("obone play docs", "obone play --frames 1 docs"),
    (" --count 20000", ""),
    ("obone hunt", "obone hunt --count 10"),
    ("check --dumps", "check ../open-bone --dumps"),
    ("--armature knight", "--armature ik"),
    ("java -cp out Adapter", "./my-port"),
    ("dotnet adapter.dll", "./my-port"),
];

/// CI has steps for Cargo's commands, and cannot install the reference.
const LEFT_OUT: [&str; 3] = ["cargo install", "cargo test", "--reference"];

pub struct Reader(TempDir);

impl Reader {
    pub fn new() -> Self {
        let reader = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(reader.path("docs")).unwrap();
        for (name, source) in FILES {
            fs::copy(in_repository(source), reader.path(name)).unwrap();
        }
        fs::write(reader.path("my-port"), "#!/bin/sh\nexec obone serve\n").unwrap();
        fs::set_permissions(reader.path("my-port"), fs::Permissions::from_mode(0o755)).unwrap();
        reader.succeed(SET_UP);
        reader
    }

    pub fn follow(&self, page: &str) {
        let mut count = 0;
        for (language, text) in blocks(page) {
            match language.as_str() {
                "sh" => {
                    for command in text.replace("\\\n", "").lines() {
                        if !LEFT_OUT.iter().any(|it| command.contains(it)) {
                            let adapt =
                                |text: String, (from, to): (&str, &str)| text.replace(from, to);
                            self.succeed(&ADAPTED.into_iter().fold(command.into(), adapt));
                            count += 1;
                        }
                    }
                }
                "console" => {
                    for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                        let (command, shown) = exchange.split_once('\n').unwrap();
                        let printed = String::from_utf8(self.run(command).stdout).unwrap();
                        assert!(fits(shown.trim(), printed.trim()), "{page}: {command}\n{printed}");
                        count += 1;
                    }
                }
                "diff" => self.apply(&text),
                _ => {}
            }
        }
        assert!(count > 0, "{page} has no commands");
    }

    /// Changes one line of `port.py`.
    pub fn apply(&self, diff: &str) {
        let line = |sign| diff.lines().find_map(|it| it.strip_prefix(sign)).unwrap();
        let port = fs::read_to_string(self.path("port.py")).unwrap();
        assert_eq!(port.matches(line('-')).count(), 1, "{diff}");
        fs::write(self.path("port.py"), port.replace(line('-'), line('+'))).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    fn run(&self, command: &str) -> Output {
        let ours = Path::new(env!("CARGO_BIN_EXE_obone")).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.env("PATH", format!("{ours}:{}", env::var("PATH").unwrap())).env_remove("DISPLAY");
        shell.args(["-ec", command]).current_dir(self.path("")).output().unwrap()
    }

    fn succeed(&self, command: &str) {
        let Output { status, stdout, stderr } = self.run(command);
        assert!(
            status.success(),
            "{command}\n{}",
            String::from_utf8_lossy(&[stdout, stderr].concat())
        );
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The language and the text of each block of code.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(in_repository(page)).unwrap();
    let events = Vec::from_iter(pulldown_cmark::TextMergeStream::new(Parser::new(&page)));
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Event::Text(text)] => {
            Some((language.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((first, others)) = shown.split_once('…') else { return shown == printed };
    let (middle, last) = others.rsplit_once('…').unwrap_or(("", others));
    let within = printed.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    let after = |rest, part: &str| Some(str::split_once(rest, part.trim())?.1);
    within.and_then(|it| middle.split('…').try_fold(it, after)).is_some()
}

#[test]
fn only_what_is_left_out_may_differ() {
    assert!(fits("a\n…\nc … e", "a\nb\nb\nc d e") && fits("a", "a"));
    assert!(!fits("a … c … e", "a d e") && !fits("a …", "b a") && !fits("a", "a b"));
}
