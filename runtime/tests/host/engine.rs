//! What an engine needs of the types.

use openbone_runtime::{Error, ErrorPlace, Instance, Limit, LoadErrorKind, Rig};
use serde_json::json;

use crate::{hero, hero_document, rig, run};

fn scripted(code: &str) -> Instance {
    let mut document = hero_document();
    document["scripts"] = json!([{ "id": "s", "code": code }]);
    document["stateMachines"][0]["scripts"] = json!(["s"]);
    Instance::new(&rig(&document))
}

#[test]
fn an_instance_goes_from_thread_to_thread_with_its_scripts_running() {
    let mut hero = scripted("let n = 0; function onUpdate() { ob.emit('n' + ++n) }");
    if cfg!(not(feature = "scripting")) {
        return assert_eq!(hero.use_state_machine("main"), Err(Error::NeedsScripts));
    }
    hero.use_state_machine("main").unwrap();
    for _ in 0..3 {
        std::thread::scope(|scope| _ = scope.spawn(|| run(&mut hero, 1)));
    }
    assert_eq!(
        Vec::from_iter(hero.drain_events().map(|it| it.name.to_string())),
        ["n1", "n2", "n3"]
    );

    hero.draw_list();
    let count = || hero.built_draw_list().unwrap().len() + hero.bones().len();
    assert_eq!(std::thread::scope(|scope| scope.spawn(count).join().unwrap()), 11);
}

#[test]
fn an_inputs_id_is_good_for_its_own_state_machine_alone() {
    let find =
        |rig: &Rig, machine| rig.find_state_machine(machine).unwrap().find_input("i_hit").unwrap();
    let mut instance = hero();
    let own = find(instance.rig(), "m_main");
    instance.use_state_machine("main").unwrap();
    instance.set_input(own, true).unwrap();
    assert_eq!(instance.input(own), Some(&true.into()));
    for foreign in [find(instance.rig(), "other"), find(hero().rig(), "main")] {
        assert_eq!(instance.fire(foreign), Err(Error::ForeignId));
        assert_eq!(instance.input(foreign), None);
    }
}

#[test]
fn a_failure_to_load_has_a_kind_and_a_place() {
    let failure = |text: &str| {
        let error = Rig::from_bytes(text.as_bytes()).unwrap_err();
        (error.kind(), error.place().clone())
    };
    assert_eq!(failure(r#"{"armature":[]}"#), (LoadErrorKind::Foreign, ErrorPlace::File));
    assert_eq!(failure(r#"{"format":"openbone","version":2}"#).0, LoadErrorKind::NewerVersion);
    assert_eq!(
        failure("{\n  x"),
        (LoadErrorKind::Damaged, ErrorPlace::Text { line: 2, column: 3 })
    );
    assert_eq!(
        failure(r#"{"format":"openbone","skeleton":7}"#),
        (LoadErrorKind::Invalid, ErrorPlace::Path("skeleton".into()))
    );
    assert!(
        matches!(failure(&"[".repeat(200)).0, LoadErrorKind::Limit(it) if it.kind == Limit::Nesting)
    );
}

/// Its point is lost unless this crate is tested alone, since the others turn on the features of `serde_json`.
#[test]
#[cfg(feature = "scripting")]
fn scripts_get_exact_numbers_and_ordered_keys_from_a_plain_serde_json() {
    use openbone_runtime::{Pointer, Report, ScriptErrorKind};

    let mut hero = scripted(
        "function onPointer(p) { ob.emit(Object.keys(p).join() + Object.keys(ob.pointer()), { float: p.x }) }
         function onUpdate() { while (true); }",
    );
    hero.use_state_machine("main").unwrap();
    let numbers = Vec::from_iter((1..40).map(|it| f64::from(it).sqrt() / 7e30));
    numbers.iter().for_each(|&x| hero.pointer(Pointer::Move, x, 0.0));
    run(&mut hero, 1);
    let events = Vec::from_iter(hero.drain_events());
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.float)), numbers);
    assert_eq!(&*events[0].name, "type,x,yx,y,down");
    assert!(matches!(
        hero.drain_reports().next(),
        Some(Report::Error { kind: ScriptErrorKind::Budget, .. })
    ));
}
