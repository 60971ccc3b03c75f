//! `obone adapter`. A step of CI compiles the files and checks them as ports.

use crate::sandbox::Sandbox;

#[test]
fn a_starter_has_the_same_loop_and_none_of_upstreams_names() {
    let sandbox = Sandbox::new();
    for (language, loop_line) in [("java", "void main("), ("csharp", "void Main(")] {
        let adapter = sandbox.run(0, &["adapter", language]).stdout;
        let starter = sandbox.run(0, &["adapter", language, "--starter"]).stdout;
        assert!(adapter.contains(loop_line) && starter.contains(loop_line), "{language}");
        assert!(adapter.contains("OpenBoneInstance"), "{language}");
        for name in ["OpenBoneInstance", "com.openbone", "using OpenBone;"] {
            assert!(!starter.contains(name), "{language}: {name}");
        }
        assert_eq!(starter.matches("class RuntimePort").count(), 1, "{language}");
    }
}

#[test]
fn an_edited_adapter_is_not_overwritten() {
    let sandbox = Sandbox::new();
    let write = ["adapter", "java", "-o", "port/Adapter.java"];
    sandbox.run(0, &write);
    sandbox.run(0, &write);
    assert_eq!(sandbox.read(write[3]), sandbox.run(0, &write[..2]).stdout);

    sandbox.write(write[3], "my port");
    sandbox.run(2, &write).says("Adapter.java exists and differs");
    assert_eq!(sandbox.read(write[3]), "my port");
}
