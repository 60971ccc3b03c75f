//! The QuickJS host on its own: what scripts see, and how they are stopped.

#![cfg(feature = "scripting")]

use std::time::Duration;

use openbone_runtime::{Budget, QuickJs, ScriptApi, ScriptError, ScriptHost, ScriptLimits};

/// Keeps what is logged, answers `ob.time`, and refuses `ob.fire`.
#[derive(Default)]
struct Log(Vec<String>);

impl ScriptApi for Log {
    fn call(&mut self, method: &str, args_json: &str) -> Result<Option<String>, ScriptError> {
        match method {
            "log" => self.0.push(args_json.to_owned()),
            "time" => return Ok(Some("0".to_owned())),
            "fire" => return Err(ScriptError::new("no such trigger")),
            _ => {}
        }
        Ok(None)
    }
}

fn limits() -> ScriptLimits {
    let mut limits = ScriptLimits::deterministic();
    (limits.call, limits.load) = (Budget::Checks(50), Budget::Checks(100));
    limits.deadline = Duration::MAX;
    limits
}

/// Loads `code`, calls its `f(1, {a: "é"})` if it has one, and gives the log and then any error.
fn play_with(limits: ScriptLimits, code: &str) -> String {
    let (mut host, mut log) = (QuickJs::new(limits), Log::default());
    let result = host.load("s", code, &mut log).and_then(|mut script| {
        match host.has(&mut script, "f", &mut log)? {
            true => host.call(&mut script, "f", r#"[1,{"a":"é"}]"#, &mut log),
            false => Ok(()),
        }
    });
    log.0.extend(result.err().map(|error| error.to_string()));
    log.0.join(" ")
}

fn play(code: &str) -> String {
    play_with(limits(), code)
}

#[test]
fn values_cross_as_json() {
    assert_eq!(
        play("function f(n, o) { ob.log(n, o.a, NaN, undefined, '\0') }"),
        r#"[1,"é",null,null,"\u0000"]"#
    );
    assert_eq!(play("console.log(ob.time(), typeof ob.input('x'))"), r#"[0,"undefined"]"#);
    assert_eq!(
        play("try { ob.fire('x') } catch (e) { ob.log(e.message) }"),
        r#"["no such trigger"]"#
    );
}

#[test]
fn scripts_are_sloppy_global_code() {
    assert_eq!(
        play("undeclared = 010; const f = () => ob.log(undeclared, this === globalThis)"),
        "[8,true]"
    );
    assert_eq!(
        play("var console"),
        r#"script "s": line 1: SyntaxError: redeclaration of 'console'"#
    );
}

#[test]
fn a_module_loads_but_shows_no_functions() {
    assert_eq!(play("/* a */ // b\nexport function f() { ob.log(2) }\nob.log(1)"), "[1]");
    assert_eq!(play("export {}; throw 1"), r#"script "s": 1"#);
}

#[test]
fn the_globals_are_those_of_the_references_sandbox() {
    let expected = "AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Date Error \
        EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array \
        Int8Array InternalError Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError \
        Reflect RegExp Set SharedArrayBuffer String Symbol SyntaxError TypeError URIError Uint16Array Uint32Array \
        Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet decodeURI decodeURIComponent encodeURI \
        encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt undefined unescape";
    assert_eq!(
        play("ob.log(Object.getOwnPropertyNames(globalThis).sort().join(' '))"),
        format!("[{expected:?}]")
    );
}

#[test]
fn has_keeps_its_first_answer_while_calls_follow_the_name() {
    let (mut host, mut log) = (QuickJs::new(limits()), Log::default());
    let code = "let f = () => { ob.log(1); globalThis.g = f = () => ob.log(2) }";
    let mut script = host.load("s", code, &mut log).unwrap();
    assert_eq!(host.has(&mut script, "g", &mut log), Ok(false));
    for function in ["f", "f", "ob.log(3), f"] {
        host.call(&mut script, function, "[]", &mut log).unwrap();
    }
    assert_eq!(host.has(&mut script, "g", &mut log), Ok(false));
    assert_eq!(host.has(&mut script, "ob.log", &mut log), Ok(false));
    assert!(host.has(&mut script, "class", &mut log).is_err());
    assert_eq!(log.0, ["[1]", "[2]"]);
}

#[test]
fn errors_name_the_script_the_function_and_the_line() {
    let error = play("function f() {\n\n  missing()\n}");
    assert_eq!(error, r#"script "s", function f: line 3: ReferenceError: missing is not defined"#);
    assert_eq!(
        play("throw Object.create(null)"),
        r#"script "s": threw a value that cannot be shown as text"#
    );
}

#[test]
fn promise_jobs_never_run() {
    assert_eq!(play("function f() { Promise.resolve().then(() => ob.log(1)) }"), "");
    let output = play("async function f() { ob.log(1); await 0; ob.log(2) }");
    assert!(output.starts_with(r#"[1] script "s", function f: returned a promise"#), "{output}");
}

#[test]
fn nothing_outlasts_the_budget() {
    let endless = [
        "for (;;);",
        "for (;;) try { for (;;); } catch {} finally { continue }",
        "for (;;) try { new Promise(() => { for (;;); }) } catch {}",
        "for (;;) try { (async () => { for (;;); })() } catch {}",
        "for (;;) try { Promise.all({ [Symbol.iterator]() { for (;;); } }) } catch {}",
        "new Promise(() => { for (;;); })",
        "for (;;) try { /(a+)+$/.test('a'.repeat(60) + 'b') } catch {}",
        "for (;;) try { 'x'.repeat(4e6) } catch {}",
        "(function deeper() { try { deeper() } finally { deeper() } })()",
        "throw { toString() { for (;;); } }",
        "return { toJSON() { for (;;); } }",
        "try { for (var a;;) a = { a } } catch {} for (;;) try { for (;;); } catch {}",
        "new Array(2 ** 32 - 1).indexOf(1)",
        "for (;;) try { new Array(2 ** 32 - 1).join('') } catch {}",
        "[].concat(1, new Array(2 ** 32 - 1))",
        "[].reverse.call({ length: 2 ** 53 })",
        "'a'.repeat(2e6).indexOf('a'.repeat(1e6) + 'b')",
        "[2, 1].sort(() => { for (;;) try { for (;;); } catch {} })",
    ];
    for body in endless {
        let error = play(&format!("function f() {{ {body} }}"));
        assert_eq!(
            error, r#"script "s", function f: over the `call` limit of 50 checks"#,
            "{body}"
        );
    }
    assert_eq!(play("for (;;);"), r#"script "s": over the `load` limit of 100 checks"#);

    let mut timed = limits();
    timed.call = Budget::Time(Duration::from_millis(1));
    let error = play_with(timed, "function f() { for (;;); }");
    assert_eq!(error, r#"script "s", function f: over the `call` limit of 1ms"#);
}

/// Each would take minutes to reach the engine's first check.
#[test]
fn a_loop_over_slow_built_ins_ends_by_the_clock() {
    let slow = [
        "for (const a = new Float64Array(5e5);;) try { a.sort() } catch {}",
        "for (const a = new Array(1e6);;) try { a.reverse() } catch {}",
        "for (const a = 'a'.repeat(1e5), b = 'a'.repeat(100) + 'b';;) try { a.includes(b) } catch {}",
        "for (const a = (1n << 500000n) - 1n;;) try { a * a } catch {}",
    ];
    let (mut timed, mut counted) = (limits(), limits());
    timed.call = Budget::Time(Duration::from_millis(5));
    (counted.call, counted.deadline) = (Budget::Checks(u64::MAX), Duration::from_millis(5));
    for body in slow {
        let code = format!("function f() {{ {body} }}");
        assert!(play_with(timed, &code).ends_with("over the `call` limit of 5ms"), "{body}");
        assert!(play_with(counted, &code).ends_with("over the `deadline` limit of 5ms"), "{body}");
    }
}

#[test]
fn guarded_built_ins_behave_as_before() {
    let checks = [
        "[].slice.call('ab').join() === 'a,b' && [].concat({ length: 1e9 }).length === 1",
        "[1, 2].splice(0).length === 2 && [1, 2].splice(0, undefined).length === 0",
        "Object.is([-0].shift(), -0) && 'a-b'.replace(/-/, () => '+') === 'a+b'",
        "[].splice.name === 'splice' && [].splice.length === 2 && !Object.keys(Array.prototype).length",
        "String(new Uint8Array([2, 1]).sort()) === '1,2' && String([].sort).includes('[native code]')",
    ];
    for check in checks {
        assert_eq!(play(&format!("ob.log({check})")), "[true]", "{check}");
    }
    assert!(play("\n[].join.call(null)").starts_with(r#"script "s": line 2: TypeError"#));
    assert!(play("new [].join").contains("TypeError"));
}

#[test]
fn a_stopped_script_can_be_called_again() {
    let (mut host, mut log) = (QuickJs::new(limits()), Log::default());
    let mut script =
        host.load("s", "function f(stuck) { while (stuck); ob.log(1) }", &mut log).unwrap();
    assert!(host.call(&mut script, "f", "[true]", &mut log).is_err());
    assert_eq!(host.call(&mut script, "f", "[false]", &mut log), Ok(()));
    assert_eq!(log.0, ["[1]"]);
}

#[test]
fn recursion_ends_at_the_stack_limit() {
    let nested = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    for code in [
        "function f() { f() }",
        "function f() { [1].map(f) }",
        "JSON.parse('['.repeat(1e6))",
        &nested,
    ] {
        let error = play(code);
        assert!(error.ends_with("over the `stack_bytes` limit of 524288"), "{error}");
    }
}

#[test]
fn the_stack_limit_counts_from_each_call() {
    fn from_below(levels: u32, work: &mut dyn FnMut()) {
        let ballast = std::hint::black_box([0u8; 1 << 16]);
        if levels == 0 {
            work()
        } else {
            from_below(levels - 1, work)
        }
        std::hint::black_box(&ballast);
    }
    let mut small = limits();
    small.stack_bytes = 1 << 17;
    let (mut host, mut log) = (QuickJs::new(small), Log::default());
    let mut script = host.load("s", "function f() {}", &mut log).unwrap();
    from_below(4, &mut || host.call(&mut script, "f", "[]", &mut log).unwrap());
}

#[test]
fn memory_ends_at_the_heap_limit() {
    let greedy = [
        "new ArrayBuffer(1e9)",
        "for (const a = [];;) a.push('x'.repeat(1e5))",
        "for (var a;;) a = { a }",
    ];
    for code in greedy {
        let error = play(code);
        assert!(error.ends_with("over the `heap_bytes` limit of 8388608"), "{code}: {error}");
    }
}

#[test]
fn a_heap_can_run_out_anywhere() {
    let code = "class A { #x = new Map([[1, /a(b)/.exec('ab')]]); *g() { yield* [this.#x] } }
        const kept = [];
        function f(n, o) { for (;;) kept.push([...new A().g()], JSON.parse(JSON.stringify(o)), ob.time(), async () => n) }";
    for kibibytes in (0..400).step_by(4) {
        let mut tight = limits();
        tight.heap_bytes = kibibytes << 10;
        let error = play_with(tight, code);
        assert!(
            error.ends_with(&format!("over the `heap_bytes` limit of {}", tight.heap_bytes)),
            "{error}"
        );
    }
}

#[test]
fn live_scripts_share_the_total_heap() {
    let mut shared = limits();
    shared.total_heap_bytes = 5 << 20;
    let (mut host, mut log) = (QuickJs::new(shared), Log::default());
    let code = "const kept = new ArrayBuffer(3e6)";
    let first = host.load("first", code, &mut log).unwrap();
    let error = host.load("second", code, &mut log).unwrap_err().to_string();
    assert!(error.ends_with("over the `total_heap_bytes` limit of 5242880"), "{error}");
    drop(first);
    assert!(host.load("second", code, &mut log).is_ok());
}

#[test]
fn checking_syntax_runs_nothing() {
    assert_eq!(QuickJs::check_syntax("for (;;);"), Ok(()));
    assert_eq!(QuickJs::check_syntax("export const a = missing"), Ok(()));
    assert!(QuickJs::check_syntax("return").is_err());
}

#[test]
fn math_gives_the_bits_of_the_references_sandbox() {
    let expected: serde_json::Value = serde_json::from_str(include_str!("math.json")).unwrap();
    let mut patient = limits();
    patient.load = Budget::Checks(10_000);
    let logged: serde_json::Value =
        serde_json::from_str(&play_with(patient, include_str!("math.js"))).unwrap();
    for (function, digest) in expected["logged"].as_object().unwrap() {
        assert_eq!(&logged[0][function], digest, "Math.{function}");
    }
}
