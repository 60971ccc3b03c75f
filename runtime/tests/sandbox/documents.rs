//! Scripts in an instance, under the default limits.

use std::time::Duration;

use openbone_runtime::{Document, Error, Instance, QuickJs, Report, Rig, ScriptHost, ScriptLimits};
use serde_json::{Value, json};

const STEP: f64 = 1.0 / 60.0;
const OVER_BUDGET: &str = "over the `call` limit of 1000 checks";

fn started(document: &[u8]) -> Instance {
    let mut instance = Instance::new(&Rig::from_bytes(document).unwrap());
    instance.use_state_machine("main").unwrap();
    instance
}

/// The lamp, with this for its script.
fn lamp(code: &str) -> Rig {
    let mut lamp: Value =
        serde_json::from_slice(include_bytes!("../../examples/lamp.obone")).unwrap();
    lamp["scripts"][0]["code"] = code.into();
    let inputs = lamp["stateMachines"][0]["inputs"].as_array_mut().unwrap();
    inputs.push(json!({ "id": "text", "name": "text", "type": "string", "default": "" }));
    Rig::new(&Document::from_value(&lamp).unwrap()).unwrap()
}

fn stepped<H: ScriptHost>(mut instance: Instance<H>) -> Instance<H> {
    instance.use_state_machine("main").unwrap();
    instance.advance(STEP).unwrap();
    instance
}

fn errors(instance: &mut Instance) -> Vec<String> {
    let message =
        |report| if let Report::Error { message, .. } = report { Some(message) } else { None };
    instance.drain_reports().filter_map(message).collect()
}

/// It searches 150 million elements, which takes the reference far longer than its 16 ms.
#[test]
fn a_busy_script_ends_at_its_budget() {
    let mut instance = started(include_bytes!("documents/busy.obone"));
    instance.advance(0.0).unwrap();
    assert_eq!(errors(&mut instance), [format!(r#"script "s0", function onStart: {OVER_BUDGET}"#)]);
    assert_eq!(instance.bone("root").unwrap().world.x, 0.0);
}

#[test]
fn scripts_that_would_stall_fail_in_every_step() {
    let documents: [&[u8]; 3] = [
        include_bytes!("documents/stall.obone"),
        include_bytes!("documents/loop.obone"),
        include_bytes!("documents/emit.obone"),
    ];
    for mut instance in documents.map(started) {
        for _ in 0..10 {
            instance.advance(STEP).unwrap();
            assert!(instance.drain_events().count() < 20_000);
            assert_eq!(
                errors(&mut instance),
                [format!(r#"script "s0", function onUpdate: {OVER_BUDGET}"#)]
            );
        }
    }
}

#[test]
fn endless_recursion_is_an_error_on_a_small_stack() {
    let play = || {
        let mut instance = started(include_bytes!("documents/recursion.obone"));
        instance.advance(STEP).unwrap();
        errors(&mut instance)
    };
    let errors =
        std::thread::Builder::new().stack_size(256 << 10).spawn(play).unwrap().join().unwrap();
    let cause = "line 1: over the `stack_bytes` limit of 2097152";
    assert_eq!(errors, [format!(r#"script "listed", function onUpdate: {cause}"#)]);
}

#[test]
fn scripts_run_unless_the_host_goes_without() {
    let rig = lamp("function onUpdate() { ob.setBone('arm', { x: 7 }) }");
    let x = |instance: &Instance| instance.bone("arm").unwrap().local.x;
    assert_eq!(x(&stepped(Instance::new(&rig))), 7.0);
    assert_eq!(x(&stepped(Instance::without_scripts(&rig))), x(&Instance::new(&rig)));
    assert_eq!(x(&stepped(Instance::without_scripts(&rig).clone())), x(&Instance::new(&rig)));
}

#[test]
fn running_scripts_move_between_threads() {
    let mut instance =
        stepped(Instance::new(&lamp("let x = 0; onUpdate = () => ob.setBone('arm', { x: ++x })")));
    std::thread::scope(|scope| scope.spawn(|| instance.advance(STEP).unwrap()).join().unwrap());
    instance.advance(STEP).unwrap();
    assert_eq!(instance.bone("arm").unwrap().local.x, 3.0);
}

#[test]
fn a_clone_does_not_go_on_without_the_scripts_that_ran() {
    let mut original =
        Instance::new(&lamp("let x = 0; onUpdate = () => ob.setBone('arm', { x: ++x })"));
    original.use_state_machine("main").unwrap();
    let mut early = original.clone();
    early.advance(STEP).unwrap();
    assert_eq!(early.bone("arm").unwrap().local.x, 1.0);

    let mut late = early.clone().clone();
    assert_eq!(late.advance(STEP), Err(Error::ScriptsNotCloned));
    assert_eq!(stepped(late).bone("arm").unwrap().local.x, 1.0);
}

#[test]
fn the_step_in_which_the_clock_stops_a_script_fails() {
    let mut limits = ScriptLimits::default();
    (limits.call, limits.deadline) =
        (openbone_runtime::Budget::Checks(u64::MAX), Duration::from_millis(50));
    let mut instance =
        Instance::with_scripts(&lamp("function onUpdate() { for (;;); }"), QuickJs::new(limits));
    instance.use_state_machine("main").unwrap();
    let error = instance.advance(STEP).unwrap_err();
    assert!(matches!(error, Error::ScriptTimeout(_)));
    assert!(
        error.to_string().ends_with(r#"", function onUpdate: over the `deadline` limit of 50ms"#),
        "{error}"
    );
    assert_eq!(instance.advance(STEP), Ok(()));
}

/// The reference joins such a rotation to the shear as text, so that `"30"` turns one axis by 300° and the other by 30900°.
#[test]
fn numbers_in_strings_pose_as_numbers() {
    let head = |values| {
        let rig = lamp(&format!("function onUpdate() {{ ob.setBone('head', {values}) }}"));
        stepped(Instance::new(&rig)).bone("head").unwrap()
    };
    assert_eq!(head("{ x: (1.25).toFixed(2), rotation: '30' }"), head("{ x: 1.25, rotation: 30 }"));
    assert_eq!(head("{ rotation: '30' }").local.rotation, 30.0);
}

#[test]
fn a_bone_that_a_script_switched_off_comes_back_when_overrides_are_cleared() {
    let mut instance =
        stepped(Instance::new(&lamp("function onStart() { ob.setBone('head', { active: 0 }) }")));
    let hidden = instance.draw_list().into_iter().count();
    assert!(!instance.bone("head").unwrap().active);
    instance.clear_overrides();
    instance.advance(STEP).unwrap();
    assert!(instance.bone("head").unwrap().active);
    assert!(instance.draw_list().into_iter().count() > hidden);
}

#[test]
fn half_of_an_emoji_is_forgotten_when_the_host_sets_the_input() {
    let code = "onStart = () => ob.setInput('text', '😀'[0]); onUpdate = () => ob.log(ob.input('text').charCodeAt(0))";
    let mut instance = stepped(Instance::new(&lamp(code)));
    instance.set_input("text", "\u{fffd}").unwrap();
    instance.advance(STEP).unwrap();
    let logged =
        |report| if let Report::Log { args, .. } = report { args[0].as_u64() } else { None };
    assert_eq!(instance.drain_reports().filter_map(logged).collect::<Vec<_>>(), [0xD83D, 0xFFFD]);
}

/// An argument too many sends a call of `ob` the long way, as JSON.
#[test]
fn calls_without_json_do_what_those_with_it_do() {
    let code = "const call = (method, ...args) => { try { ob.log(ob[method](...args, ...MORE)) } catch (e) { ob.log(e.message) } };
        function onUpdate() {
            for (const name of ['head', 'text', 'brightness', 'poke', 'missing', 'é', '😀'[0], 1]) {
                for (const value of [2.5, -0, NaN, 1 / 0, true, '3', null]) {
                    call('setInput', name, value), call('input', name), call('fire', name);
                    call('setBone', name, { x: value, shearY: 7 }), call('bone', name);
                }
            }
            const hidden = Object.defineProperty({ y: 2 }, 'x', { value: 9 });
            const getter = { get rotation() { return ob.time() + 5 } };
            for (const values of [hidden, getter, { __proto__: { scaleX: 3, toJSON: () => ({ scaleY: 2 }) } }, [1], {}]) {
                call('setBone', 'arm', values);
            }
            call('bone', 'arm'), call('time'), call('pointer');
        }";
    let [short, long] = ["[]", "[0]"].map(|more| {
        let mut instance = stepped(Instance::new(&lamp(&code.replace("MORE", more))));
        instance.advance(STEP).unwrap();
        (instance.drain_reports().collect::<Vec<_>>(), instance.bone("arm").unwrap().local)
    });
    assert_eq!(format!("{short:?}"), format!("{long:?}"));
    assert!(short.0.len() > 500);
    assert_eq!((short.1.y, short.1.scale_y), (2.0, 2.0));
}
