//! A transformed instance is the transform of the plain one, whatever the document and the calls.

use openbone_harness::generate::scenarios;
use openbone_harness::recording::Call;
use openbone_runtime::{Affine, Document, Error, InputValue, Instance, Placement, Playback, Rig};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// Makes a call on an instance whose world is `world` of the scenario's.
fn make(call: &Call, instance: &mut Instance, world: &Affine) -> Result<(), Error> {
    match *call {
        Call::Advance { dt, steps } => (0..steps).try_for_each(|_| instance.advance(dt))?,
        Call::SetAnimation { track, ref animation, looping, mix, .. } => {
            instance.set_animation(track, animation, Playback::new(looping).mix(mix))?
        }
        Call::AddAnimation { track, ref animation, looping, delay, mix } => {
            instance.queue_animation(track, animation, delay, Playback::new(looping).mix(mix))?
        }
        Call::Play { ref animation, looping } => instance.play(animation, looping)?,
        Call::SetSkin { ref name } => instance.set_skin(name.as_deref())?,
        Call::Place { x, y, scale_x, scale_y } => {
            instance.set_placement(Placement { x, y, scale_x, scale_y })
        }
        Call::EmitParticles { ref slot, count } => instance.emit_particles(slot, count)?,
        Call::ResetParticles => instance.reset_particles(),
        Call::ResetPhysics => instance.reset_physics(),
        Call::UseStateMachine { ref name } => instance.use_state_machine(name)?,
        Call::Fire { ref name } => instance.fire(name)?,
        Call::SetInput { ref name, ref value } => {
            let value: InputValue = match value {
                Value::Bool(value) => (*value).into(),
                _ => value.as_f64().map_or(value.as_str().unwrap_or("").into(), Into::into),
            };
            instance.set_input(name, value)?
        }
        Call::Pointer { kind, x, y } => {
            let [x, y] = world.apply(off_the_grid([x, y]));
            instance.pointer(kind.into(), x, y)
        }
        _ => {}
    }
    Ok(())
}

/// A point close by that comes back exactly from any of the [`worlds`], since they need few bits.
fn off_the_grid(point: [f64; 2]) -> [f64; 2] {
    point.map(|part| part.clamp(-1e4, 1e4).round() + 0.125)
}

/// Any shift, turn, scale, shear and mirror, in eighths.
fn worlds() -> impl Strategy<Value = Affine> {
    let eighths = |most: i32| (-8 * most..=8 * most).prop_map(|count| f64::from(count) / 8.0);
    (prop::array::uniform4(eighths(3)), prop::array::uniform2(eighths(500)))
        .prop_map(|([a, b, c, d], [x, y])| Affine { a, b, c, d, x, y })
        .prop_filter("flat", |it| it.a * it.d != it.b * it.c)
}

/// `Debug` tells any float from any other, and takes NaN for NaN.
macro_rules! same {
    ($moved:expr, $plain:expr) => {
        prop_assert_eq!(format!("{:?}", $moved), format!("{:?}", $plain))
    };
}

fn compare(moved: &mut Instance, plain: &mut Instance, world: Affine) -> Result<(), TestCaseError> {
    let carried = |vertices: &[[f32; 2]]| {
        Vec::from_iter(vertices.iter().map(|it| world.apply(it.map(f64::from)).map(|it| it as f32)))
    };
    for (moved, plain) in moved.bones().zip(plain.bones()) {
        same!((moved.world, moved.local), (world * plain.world, plain.local));
    }
    for slot in plain.rig().slot_ids() {
        same!(moved.slot(slot)?, plain.slot(slot)?);
        same!(moved.point(slot)?, plain.point(slot)?.map(|point| world * point));
        let area = plain.hit_polygon(slot)?;
        same!(moved.hit_polygon(slot)?, area.as_deref().map(carried));
        for corner in area.into_iter().flatten().take(4).filter(|it| (it[0] + it[1]).is_finite()) {
            let point @ [x, y] = off_the_grid(corner.map(f64::from));
            let [u, v] = world.apply(point);
            same!(moved.hit_test(slot, u, v)?, plain.hit_test(slot, x, y)?);
        }
    }
    same!(
        Vec::from_iter(moved.bounding_boxes().boxes().iter().map(|it| &it.vertices)),
        Vec::from_iter(plain.bounding_boxes().boxes().iter().map(|it| carried(&it.vertices)))
    );
    same!(Vec::from_iter(moved.drain_events()), Vec::from_iter(plain.drain_events()));
    same!(Vec::from_iter(moved.drain_reports()), Vec::from_iter(plain.drain_reports()));

    let (moved, plain) = (moved.draw_list(), plain.draw_list());
    same!((moved.len(), moved.masks().len()), (plain.len(), plain.masks().len()));
    for (moved, plain) in moved.masks().zip(plain.masks()) {
        same!((moved.vertices, moved.indices), (carried(plain.vertices), plain.indices));
    }
    let scale = (world.a * world.d - world.b * world.c).abs().sqrt();
    for (moved, plain) in moved.iter().zip(plain) {
        same!(moved.vertices(), carried(plain.vertices()));
        same!((moved.uvs(), moved.indices()), (plain.uvs(), plain.indices()));
        same!((moved.color(), moved.vertex_colors()), (plain.color(), plain.vertex_colors()));
        same!(moved.stroke().map(|it| it.width), plain.stroke().map(|it| it.width * scale));
        same!(moved.text().map(|it| it.matrix), plain.text().map(|it| world * it.matrix));
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_transformed_instance_is_the_transform_of_the_plain_one(scenario in scenarios(), world in worlds()) {
        let rig = Rig::new(&Document::from_value(scenario.document())?)?;
        let (mut moved, mut plain) = (Instance::new(&rig), Instance::new(&rig));
        moved.set_transform(world)?;
        for step in scenario.calls() {
            same!(make(&step.call, &mut moved, &world), make(&step.call, &mut plain, &Affine::IDENTITY));
            if step.call == Call::Sample {
                compare(&mut moved, &mut plain, world)?;
            }
        }
    }
}
