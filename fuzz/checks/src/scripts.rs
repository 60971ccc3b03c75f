//! The check of scripts, and a source of scripts that try to be slow.

use std::sync::LazyLock;
use std::time::Duration;

use fastrand::Rng;
use openbone_runtime::{
    Budget, Document, Error, Instance, Pointer, QuickJs, Report, Rig, ScriptLimits,
};
use serde_json::Value;

/// The processor time that an input may take, with the default budget of a call.
const LIMIT: Duration = Duration::from_secs(1);
/// Every input is first played with this part of that budget, which shows most to be quick.
const TRIAL_SHARE: u32 = 50;

/// Any text, as a script, ends without a crash and without the help of the clock, and does the same twice.
pub fn script(data: &[u8]) {
    let code = String::from_utf8_lossy(data);
    let [first, second] = [(); 2].map(|()| play(&code, limits(TRIAL_SHARE), 2).unwrap());
    let may_vary = ["Date", "random", "Weak", "Finalization", "globalThis", "this"];
    assert!(first == second || may_vary.iter().any(|word| code.contains(word)));
}

/// The check of [`script`], and that the script ends within a second. `clock` gives the thread's processor time.
pub fn timed_script(data: &[u8], clock: impl Fn() -> Duration) {
    let time = |work: &dyn Fn()| {
        let start = clock();
        work();
        clock() - start
    };
    let trial = time(&|| script(data));
    assert!(trial < LIMIT, "the trial took {trial:?}");
    // The trial had two runs.
    if trial > LIMIT * 2 / TRIAL_SHARE {
        let whole = time(&|| drop(play(&String::from_utf8_lossy(data), limits(1), 1).unwrap()));
        assert!(whole < LIMIT, "the input took {whole:?}");
    }
}

/// The top level, a call and a step each get this part of the default budget of a call.
fn limits(share: u32) -> ScriptLimits {
    let mut limits = ScriptLimits::default();
    let Budget::Checks(checks) = limits.call else { unreachable!("the default counts work") };
    [limits.load, limits.call, limits.step] = [Budget::Checks(checks / u64::from(share)); 3];
    limits
}

/// What the lamp reports with this for its script.
fn play(code: &str, limits: ScriptLimits, steps: usize) -> Result<Vec<Report>, Error> {
    static LAMP: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_slice(include_bytes!("../../../runtime/examples/lamp.obone")).unwrap()
    });
    let mut lamp = LAMP.clone();
    lamp["scripts"][0]["code"] = code.into();
    let rig = Rig::new(&Document::from_value(&lamp).unwrap()).unwrap();
    let mut instance = Instance::with_scripts(&rig, QuickJs::new(limits));
    instance.use_state_machine("main")?;
    instance.pointer(Pointer::Down, 0.0, 0.0);
    for _ in 0..steps {
        instance.advance(0.1)?;
        instance.draw_list();
    }
    Ok(instance.drain_reports().collect())
}

/// An expression for each function that a script can reach, as the engine itself lists them.
static BUILT_INS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let code = r#"{
        const seen = new Set(), found = [];
        const visit = (path, value) => {
            if (Object(value) !== value || seen.has(value)) return;
            seen.add(value);
            if (typeof value === "function") found.push(path);
            for (const key of Reflect.ownKeys(value)) {
                const member = typeof key === "string" ? `.${key}` : `[${key.description}]`;
                if (key !== "constructor") visit(path + member, Object.getOwnPropertyDescriptor(value, key).value);
            }
        };
        const hidden = "ob Int8Array.__proto__ [].keys().__proto__ ''.matchAll('').__proto__ (function*(){}).__proto__";
        for (const name of [...Object.getOwnPropertyNames(globalThis), ...hidden.split(" ")]) {
            if (name !== "globalThis") visit(name, (0, eval)(name));
        }
        ob.log(...found, typeof BigInt);
    }"#;
    let logged =
        play(code, ScriptLimits::default(), 1).unwrap().into_iter().find_map(
            |report| match report {
                Report::Log { args, .. } => Some(args),
                _ => None,
            },
        );
    let mut paths: Vec<_> =
        logged.unwrap().iter().map(|path| path.as_str().unwrap().to_owned()).collect();
    paths.pop();
    assert!(paths.len() > 400);
    paths
});

/// `N` stands for a size, and `V` for another value.
const VALUES: &[&str] = &[
    "N",
    "-N",
    "0.5",
    "null",
    "undefined",
    "''",
    "'head'",
    "'poke'",
    "'1'.repeat(N)",
    "' '.repeat(N)",
    "'a'.repeat(N) + 'b'",
    "'\\u0301\\u0316'.repeat(N)",
    "'$&'.repeat(N)",
    "'(a*)'.repeat(N)",
    "'['.repeat(N)",
    "'\\\\p{L}'.repeat(N)",
    "'gu'",
    "(1n << BigInt(N)) - 1n",
    "new Array(N)",
    "new Array(N).fill(V)",
    "new Array(N).keys()",
    "Array.from({ length: N }, (_, i) => i)",
    "{ length: N }",
    "{ ...new Array(N).fill(V) }",
    "{ get length() { return N } }",
    "{ valueOf: (v => () => v)(V) }",
    "{ toString: (v => () => v)(V) }",
    "{ x: V, rotation: V, active: V, inherit: V, string: V }",
    "{ raw: V }",
    "[V, V]",
    "Object(V)",
    "new Proxy([V], {})",
    "new Uint8Array(N)",
    "new Float64Array(N)",
    "new ArrayBuffer(N)",
    "new ArrayBuffer(0, { maxByteLength: N })",
    "new DataView(new ArrayBuffer(N))",
    "new Set(new Array(N).keys())",
    "new Map(new Array(N).entries())",
    "{ size: N, has() {}, keys: (v => () => v)(V) }",
    "/(a+)+$/g",
    "/(a*)\\1b/y",
    "/(?=.*x)/gsu",
    "/(?:)/g",
    "new RegExp(V, 'giu')",
    "() => 0",
    "(v => () => v)(V)",
    "Math.abs",
    "(() => 0).bind(null, ...new Array(N))",
    "new Error(V)",
    "Symbol(V)",
    "new Array(60).fill().reduce(a => [a, a], V)",
    "new Array(N).fill().reduce(a => ({ __proto__: a }), {})",
    "new Array(N).fill().reduce(a => new Proxy(a, {}), V)",
    "new Array(N).fill().reduce(f => f.bind(), Object)",
    "new Array(N).fill().reduce(a => a.take(1e9), new Array(N).keys())",
    "Object.create(Object(V))",
    "Object.assign(/a/g, { lastIndex: V, exec: V })",
    "(key => Array.from({ length: N }, () => new WeakRef(key)))({})",
    "new WeakMap()",
    "(function* () { for (;;) yield V })()",
    "(function () { return arguments })(V)",
    "new Date()",
    "new Array(9).fill().reduce(a => a + a, V)",
];
const SIZES: &[&str] = &["0", "3", "100", "4000", "3e4", "2e5", "2e6", "2 ** 32 - 1", "2 ** 53"];
/// `F` stands for a built-in, and `A` for one of the script's variables.
const OPERATIONS: &[&str] = &[
    "F.call(A, A, A)",
    "F.call(A, A)",
    "F.call(A)",
    "F.call(A, A, A, A)",
    "F(A, A)",
    "new F(A, A)",
    "a = F.call(A, A)",
    "A * A",
    "A ** A",
    "A < A",
    "A === A",
    "A == A",
    "A + A",
    "a += A",
    "a *= A",
    "a <<= A",
    "A[A]",
    "A[A] = A",
    "A in A",
    "A instanceof F",
    "+A",
    "let n = A; n++",
    "A[A]++",
    "A[0] -= A",
    "[A[A]] = [A]",
    "A.prototype = A",
    "A.__proto__ = A",
    "A instanceof A",
    "with (A) a, b, c",
    "(class extends A {})",
    "const [x, ...y] = A",
    "const { x, ...y } = A",
    "switch (A) { case A: }",
    "A.matchAll(A).next()",
    "[...A]",
    "({ ...A })",
    "F(...A)",
    "A(A)",
    "new A(A)",
    "`${A}${A}`",
    "for (const k in A);",
    "for (const k of A);",
    "A.length = A",
    "delete A[A]",
    "throw A",
    "ob.log(A)",
    "ob.setBone(A, A)",
    "eval(A)",
];

fn expand(pattern: &str, rng: &mut Rng, depth: u32) -> String {
    let is_letter = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '{');
    let mut text = String::new();
    for (index, c) in pattern.char_indices() {
        let stands_alone = !is_letter(pattern[index + 1..].chars().next());
        match c {
            'N' if stands_alone => text += SIZES[rng.usize(..SIZES.len())],
            'V' if stands_alone && depth == 0 => text += "0",
            'V' if stands_alone => {
                text += &format!("({})", expand(VALUES[rng.usize(..VALUES.len())], rng, depth - 1))
            }
            'F' if stands_alone => {
                text += &format!("({})", BUILT_INS[rng.usize(..BUILT_INS.len())])
            }
            'A' if stands_alone => text.push(rng.char('a'..='c')),
            _ => text.push(c),
        }
    }
    text
}

/// A script that does one thing to a few awkward values, over and over.
pub fn generate_script(seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    // Half of them call a built-in, and most others use an operator.
    let choices = if rng.bool() { 7 } else { OPERATIONS.len() };
    let operation = OPERATIONS[rng.usize(..choices)];
    let values = "try { a = V } catch {}\ntry { b = V } catch {}\ntry { c = V } catch {}";
    let pattern = format!(
        "var a, b, c;\n{values}\nfunction onUpdate() {{ for (;;) try {{ {operation} }} catch {{}} }}"
    );
    expand(&pattern, rng, 2).into()
}

/// The sandbox's own test cases, and some of the above.
pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let cases = include_str!("../../../runtime/tests/sandbox/cases.txt").lines();
    let hook = |body: &str| {
        format!("function onUpdate() {{ {} }}", body.replace(" @ ", "; for (;;) ")).into_bytes()
    };
    let cases = cases.filter(|line| !line.is_empty() && !line.starts_with(['#', '/']));
    cases.map(hook).chain((0..100).map(generate_script)).collect()
}
