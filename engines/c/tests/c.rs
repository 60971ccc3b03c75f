//! The library as a C programmer meets it: through the header, a compiler and a linker.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("obone-c-{name}"))
}

fn compiler(name: &str, standard: &str) -> Command {
    let mut command = Command::new(name);
    command.args([standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-g", "-I"]);
    command.arg(here().join("include"));
    command
}

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{said}", output.status);
}

/// Links a program with the static library, which Cargo has put beside this test, and runs it.
fn link_and_run(compiler: &mut Command, name: &str) {
    let (library, program) =
        (env::current_exe().unwrap().with_file_name("libobone.a"), scratch(name));
    run(compiler.arg(library).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program));
    run(Command::new(program).current_dir(here().join("../..")));
}

/// What cbindgen cannot be told. `Str` is a pointer, a handle changes behind its lock, and a macro wants brackets.
const MENDS: &[(&str, &str)] = &[
    ("char * ", "char *"),
    ("const const char **", "const char *const *"),
    ("const OboneInstance *", "OboneInstance *"),
    ("const OboneScene *", "OboneScene *"),
    ("MIX -1.0", "MIX (-1.0)"),
];

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file(here().join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(here().join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let mended = |header: String, (from, to): &(&str, &str)| header.replace(from, to);
    let generated = MENDS.iter().fold(String::from_utf8(generated).unwrap(), mended);
    let path = here().join("include/obone.h");
    if env::var_os("OPENBONE_REWRITE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(generated.lines()),
        "write obone.h again with OPENBONE_REWRITE=1, and raise OBONE_ABI if a release's programs break"
    );
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a compiler named cc")]
fn a_c_program_gets_what_the_header_promises() {
    let sources = ["main.c", "playing.c", "drawing.c", "mistakes.c"];
    let sources = sources.map(|name| here().join("tests/program").join(name));
    link_and_run(compiler("cc", "-std=c99").args(sources), "program");
}

/// Has each function refuse the arguments that `wrong` gives for its name and a parameter, each with words of its error.
/// The program is made from the header, so that it misses no function.
fn refuses(program: &str, at_least: usize, wrong: fn(&str, &str) -> Vec<(&'static str, String)>) {
    let header = fs::read_to_string(here().join("include/obone.h")).unwrap();
    let mut calls = String::new();
    for declaration in header.split("\nOboneStatus ").skip(1) {
        let (name, rest) = declaration.split_once('(').unwrap();
        let parameters = Vec::from_iter(rest.split_once(')').unwrap().0.split(',').map(str::trim));
        for (position, parameter) in parameters.iter().enumerate() {
            for (value, words) in wrong(name, parameter) {
                let mut arguments = Vec::from_iter(parameters.iter().map(|it| argument(name, it)));
                arguments[position] = value.into();
                calls += &format!("REFUSES({name}({}), {words:?});\n", arguments.join(", "));
            }
        }
    }
    assert!(calls.lines().count() > at_least, "too few functions were found:\n{calls}");
    let list = scratch(&format!("{program}.h"));
    fs::write(&list, calls).unwrap();
    let mut compiler = compiler("cc", "-std=c99");
    compiler.arg(format!("-DCALLS={list:?}")).arg(here().join("tests/refusals.c"));
    link_and_run(&mut compiler, program);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a compiler named cc")]
fn null_for_any_pointer_of_any_function_is_an_error() {
    refuses("nulls", 150, |function, parameter| match parameter.rsplit_once('*') {
        Some((_, name)) if !MAY_BE_NULL.contains(&(function, name)) => {
            vec![("NULL", format!("`{name}` is null"))]
        }
        _ => Vec::new(),
    });
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a compiler named cc")]
fn any_number_of_any_function_must_be_finite() {
    refuses("numbers", 100, |_, parameter| {
        if !parameter.starts_with("double ") || parameter.contains('*') {
            return Vec::new();
        }
        ["NAN", "INFINITY", "-INFINITY"].map(|value| (value, "finite".into())).into()
    });
}

/// Where the header gives null a meaning, which the other program tries.
const MAY_BE_NULL: &[(&str, &str)] = &[
    ("obone_get_muted", "bus"),
    ("obone_scene_add", "flash"),
    ("obone_scene_add", "tint"),
    ("obone_set_attachment", "attachment"),
    ("obone_set_muted", "bus"),
    ("obone_set_skin", "skin"),
    ("obone_set_slot_color", "color"),
    ("obone_set_slot_dark", "dark"),
    ("obone_set_text", "text"),
    ("obone_use_state_machine", "name"),
];

/// Something valid to pass, in the words of `refusals.c`.
fn argument(function: &str, parameter: &str) -> String {
    let Some((kind, name)) = parameter.rsplit_once('*') else {
        let is_length = parameter.starts_with("size_t");
        return u8::from(is_length).to_string();
    };
    match name {
        "instance" | "rig" | "scene" if !kind.contains('*') => name.into(),
        "other" | "source" => "other".into(),
        "constraint" => "\"leg-l\"".into(),
        "animation" => "\"wave\"".into(),
        "bone" | "slot" if kind == "const char " => "\"head\"".into(),
        "property" if function.ends_with("constraint") => "\"mix\"".into(),
        _ if kind == "const char " => "\"x\"".into(),
        _ => format!("({kind}*)room"),
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_header_serves_cpp() {
    let source = here().join("tests/from_cpp.cpp");
    link_and_run(compiler("c++", "-std=c++11").arg(source), "cpp");
}
