//! What an engine needs of the types.

use openbone_runtime::{Error, Instance, Rig};

use crate::{hero, run};

#[test]
fn an_instance_goes_from_thread_to_thread_with_its_scripts_running() {
    let mut document = crate::hero_document();
    document["scripts"] = serde_json::json!([{ "id": "s", "code": "let n = 0; function onUpdate() { ob.emit('n' + ++n) }" }]);
    document["stateMachines"][0]["scripts"] = serde_json::json!(["s"]);
    let mut hero = Instance::new(&crate::rig(&document));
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
