//! What every script's engine runs first, in the native sandbox and in the web player alike. It makes `ob`, the hooks that
//! instrumented code calls, and a guard around each built-in that charges for the size of its work.
//!
//! Work is counted in units of about one jump or call, which the engine counts by itself. So a guard either charges for a
//! loop within the engine, or has that loop call back into JavaScript.
//!
//! A script may replace any method of any prototype. Code that runs after the set-up therefore calls only what
//! `intrinsics.js` has captured, and uses no spreading, `for…of` or templates, which call such methods.
//!
//! The files are modules for the linter and the type checker. The engine gets them as the body of one function, so a
//! top-level name is used only once among them, and an `import` takes one line. `tools/web/prelude.js` does the same for
//! the web player.

/// Each after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("intrinsics.js"),
    include_str!("charging.js"),
    include_str!("chains.js"),
    include_str!("lists.js"),
    include_str!("strings.js"),
    include_str!("regexps.js"),
    include_str!("objects.js"),
    include_str!("weak.js"),
    include_str!("operators.js"),
    include_str!("mail.js"),
    include_str!("ob.js"),
    include_str!("code.js"),
    include_str!("guards.js"),
    include_str!("built-ins.js"),
];

/// As constants of the global scope, `ob` and `console` make a script that declares either name fail to load.
const OPENING: &str = include_str!("opening.txt");

/// Global code whose value is a function. An engine calls that with the `host` that `prelude/host.d.ts` describes.
pub fn prelude() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let code = lines.filter(|line| !line.starts_with("import "));
    let body = code.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]);
    [OPENING].into_iter().chain(body).chain(["}"]).collect()
}
