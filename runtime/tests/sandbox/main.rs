//! The QuickJS host on its own: what scripts see, and how they are stopped.

#![cfg(feature = "scripting")]

mod documents;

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
    let mut limits = ScriptLimits::default();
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
        play("BigInt; ob.log(Object.getOwnPropertyNames(globalThis).sort().join(' '))"),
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

/// The cases of `cases.txt` under one heading. The web player's tests read the same file.
fn cases(heading: &str) -> impl Iterator<Item = &'static str> {
    let section =
        include_str!("cases.txt").split("\n# ").find(|it| it.starts_with(heading)).unwrap();
    section.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with("//"))
}

/// There is no deadline here, so a case that is not counted takes from minutes to years.
#[test]
fn nothing_outlasts_the_budget() {
    for body in cases("Endless") {
        let error = play(&format!("function f() {{ {body} }}"));
        assert!(error.starts_with(r#"script "s", function f: over the "#), "{body}: {error}");
    }
    assert_eq!(play("for (;;);"), r#"script "s": over the `load` limit of 100 checks"#);

    let mut timed = limits();
    timed.call = Budget::Time(Duration::from_millis(1));
    let error = play_with(timed, "function f() { for (;;); }");
    assert_eq!(error, r#"script "s", function f: over the `call` limit of 1ms"#);
}

#[test]
fn large_values_are_charged_by_their_size() {
    let values = cases("Large values").collect::<String>();
    for body in cases("Charged") {
        let mut roomy = limits();
        roomy.load = Budget::Checks(2_000);
        let code =
            format!("{values}; function f() {{ for (let i = 0; i < 2000; i++) {{ {body} }} }}");
        let error = play_with(roomy, &code);
        assert!(error.ends_with("function f: over the `call` limit of 50 checks"), "{body}");
    }
}

#[test]
fn cheap_work_on_large_values_stays_cheap() {
    let values = cases("Large values").collect::<String>();
    for body in cases("Cheap") {
        let mut roomy = limits();
        roomy.load = Budget::Checks(2_000);
        let code =
            format!("{values}; function f() {{ for (let i = 0; i < 2000; i++) {{ {body} }} }}");
        assert_eq!(play_with(roomy, &code), "", "{body}");
    }
}

#[test]
fn what_makes_plain_operations_slow_is_charged() {
    for case in cases("Slow") {
        let (set_up, body) = case.split_once(" @ ").unwrap();
        let code = format!(
            "{set_up}; ob.log(); function f() {{ for (let i = 0; i < 2000; i++) {{ {body} }} }}"
        );
        let mut roomy = limits();
        roomy.load = ScriptLimits::default().load;
        let expected = r#"[] script "s", function f: over the `call` limit of 50 checks"#;
        assert_eq!(play_with(roomy, &code), expected, "{case}");
    }
}

#[test]
fn the_clock_ends_a_script_for_good() {
    let mut patient = limits();
    (patient.call, patient.deadline) = (Budget::Checks(u64::MAX), Duration::from_millis(50));
    let (mut host, mut log) = (QuickJs::new(patient), Log::default());
    let mut script = host.load("s", "function f() { ob.log(); for (;;); }", &mut log).unwrap();
    for _ in 0..2 {
        let error = host.call(&mut script, "f", "[]", &mut log).unwrap_err().to_string();
        assert_eq!(error, r#"script "s", function f: over the `deadline` limit of 50ms"#);
    }
    assert_eq!(log.0.len(), 1);
}

#[cfg(any(unix, windows))]
#[test]
fn time_in_which_the_script_does_not_run_is_not_held_against_it() {
    struct Sleepy;
    impl ScriptApi for Sleepy {
        fn call(&mut self, _: &str, _: &str) -> Result<Option<String>, ScriptError> {
            std::thread::sleep(Duration::from_millis(600));
            Ok(None)
        }
    }
    let mut hasty = ScriptLimits::default();
    hasty.deadline = Duration::from_millis(500);
    let code = "ob.time(); for (let i = 0; i < 1000; i++);";
    assert_eq!(QuickJs::new(hasty).load("s", code, &mut Sleepy).map(drop), Ok(()));
}

#[test]
fn guards_and_hooks_change_no_result() {
    for check in cases("True") {
        assert_eq!(play(&format!("ob.log({check})")), "[true]", "{check}");
    }
    assert!(play("\n[].join.call(null)").starts_with(r#"script "s": line 2: TypeError"#));
    assert!(play("new [].join").contains("TypeError"));
    assert!(play("-a ** 2").starts_with(r#"script "s": line 1: SyntaxError"#));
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
fn only_weak_references_that_live_count_towards_their_limit() {
    let play = |code| play_with(ScriptLimits::default(), code);
    let refused =
        play("const key = {}, all = Array.from({ length: 1100 }, () => new WeakRef(key))");
    assert!(
        refused.ends_with("over the limit of 1024 weak references and collections"),
        "{refused}"
    );
    let cycles =
        "for (let i = 0; i < 5000; i++) { const o = { seen: new WeakMap }; o.kid = { o } }";
    assert_eq!(play(cycles), "");
}

#[test]
fn a_function_that_keeps_filling_its_heap_or_stack_gets_less_too() {
    for (limit, runaway) in [
        ("heap_bytes", "for (const all = []; ; all.push(0, 0, 0, 0)) turns++"),
        ("stack_bytes", "(function deeper() { for (let i = 0; i < 30; i++) turns++; deeper() })()"),
    ] {
        let (mut host, mut log) = (QuickJs::default(), Log::default());
        let code = format!("var turns; function f() {{ ob.log(turns); turns = 0; {runaway} }}");
        let mut script = host.load("s", &code, &mut log).unwrap();
        let errors = [(); 6].map(|()| host.call(&mut script, "f", "[]", &mut log).unwrap_err());
        assert!(errors[0].to_string().contains(limit), "{}", errors[0]);
        let turns = |call: usize| log.0[call + 1].trim_matches(['[', ']']).parse::<u64>().unwrap();
        assert!(turns(4) < turns(0) / 4, "{:?}", log.0);
    }
}

#[test]
fn a_function_that_keeps_overrunning_gets_less_and_less() {
    let (mut host, mut log) = (QuickJs::new(limits()), Log::default());
    let code = "let n = 0; function f(stuck) { ob.log(n); n = 0; while (stuck) n++ }";
    let mut script = host.load("s", code, &mut log).unwrap();
    for stuck in [true, true, true, true, false, true, false] {
        let result = host.call(&mut script, "f", &format!("[{stuck}]"), &mut log);
        assert_eq!(result.is_err(), stuck);
    }
    // Each turn of the loop is two jumps and a call of a hook, of which a check has 10,000.
    let checks =
        |json: &String| (json.trim_matches(['[', ']']).parse::<f64>().unwrap() * 3.0 / 1e4).round();
    assert_eq!(
        log.0.iter().map(checks).collect::<Vec<_>>(),
        [0.0, 50.0, 13.0, 4.0, 1.0, 0.0, 50.0]
    );
}

#[test]
fn recursion_ends_at_the_stack_limit_on_any_thread() {
    let play_all = || {
        for code in cases("Recursion") {
            let error = play_with(ScriptLimits::default(), code);
            assert!(error.ends_with("over the `stack_bytes` limit of 2097152"), "{code}: {error}");
        }
        let error = play(&format!("{}1{}", "(".repeat(10_000), ")".repeat(10_000)));
        assert_eq!(error, r#"script "s": line 1: nested more than 400 levels deep"#);
        // The reference's recursion ends after 2,000 calls.
        assert_eq!(play("const g = n => n && g(n - 1) + 1; ob.log(g(2000))"), "[2000]");
        // Freeing a long chain must not recurse along it either.
        assert_eq!(
            play_with(ScriptLimits::default(), "var a; for (let i = 0; i < 3e4; i++) a = [a]"),
            ""
        );
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(play_all).unwrap().join().unwrap();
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
    for code in cases("Greedy") {
        let error = play_with(ScriptLimits::default(), code);
        assert!(error.ends_with("over the `heap_bytes` limit of 8388608"), "{code}: {error}");
    }
}

#[test]
fn a_heap_can_run_out_anywhere() {
    let code = "class A { #x = new Map([[1, /a(b)/.exec('ab')]]); *g() { yield* [this.#x] } }
        const kept = [];
        function f(n, o) { for (;;) kept.push([...new A().g()], JSON.parse(JSON.stringify(o)), ob.time(), async () => n) }";
    for kibibytes in (0..600).step_by(4) {
        let mut tight = ScriptLimits::default();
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
