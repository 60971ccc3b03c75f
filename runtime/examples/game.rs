//! A tiny action game without a window, which checks at each step that what should happen does.
//!
//! ```sh
//! cargo run -p openbone-runtime --example game
//! ```
//!
//! A hero runs at a rival, swings a sword, turns round and runs back with a lamp. In between, the game is saved, loaded
//! and rolled back, and at last it is made ready for a renderer.

use std::error::Error;

use openbone_runtime::scene::{self, Masks, Scene, Step, Tint};
use openbone_runtime::{
    Affine, AnimationId, BoneProperty, Color, ConstraintProperty, InputId, Instance, MixTimes,
    NameKind, Playback, Pointer, RestoreError, Rig, RootMotion, TrackChange,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const DT: f64 = 1.0 / 60.0;
/// The fighters are drawn at half their size.
const SIZE: f64 = 0.5;
/// The state machine moves the legs, and this track goes over it.
const ARMS: usize = 0;

/// What a frame names, looked up once.
#[derive(Clone, Copy)]
struct Handles {
    moving: InputId,
    swing: AnimationId,
    flinch: AnimationId,
}

impl Handles {
    fn find(rig: &Rig) -> Option<Self> {
        Some(Self {
            moving: rig.find_state_machine("legs")?.find_input("moving")?,
            swing: rig.find_animation("swing")?,
            flinch: rig.find_animation("flinch")?,
        })
    }
}

struct Fighter {
    body: Instance,
    handles: Handles,
}

impl Fighter {
    fn spawn(rig: &Rig, times: &MixTimes, x: f64, facing: f64) -> Result<Self> {
        let mut body = Instance::without_scripts(rig);
        body.set_mix_times(times)?;
        body.use_state_machine("legs")?;
        body.set_root_motion("root", RootMotion::X)?;
        body.teleport(Affine::from_translation(x, 0.0) * Affine::from_scale(facing * SIZE, SIZE))?;
        body.advance(0.0)?;
        Ok(Self { body, handles: Handles::find(rig).ok_or("this is not the hero's document")? })
    }

    fn x(&self) -> f64 {
        self.body.transform().x
    }

    fn at(&self, bone: &str) -> Result<[f64; 2]> {
        Ok(self.body.bone(bone)?.world.origin())
    }

    /// Takes a step, and goes as far as the animations say.
    fn update(&mut self) -> Result {
        self.body.advance(DT)?;
        let [x, y] = self.body.take_root_motion();
        Ok(self.body.set_transform(Affine::from_translation(x, y) * self.body.transform())?)
    }

    fn wait(&mut self, frames: usize) -> Result {
        (0..frames).try_for_each(|_| self.update())
    }

    fn run(&mut self, is_running: bool) -> Result {
        self.body.set_input(self.handles.moving, is_running)?;
        Ok(self.body.set_emitting("dust", Some(is_running))?)
    }

    fn turn_round(&mut self) -> Result {
        Ok(self.body.set_transform(self.body.transform() * Affine::from_scale(-1.0, 1.0))?)
    }

    /// Plays an animation once over the legs, and fades it out again.
    fn act(&mut self, animation: AnimationId) -> Result {
        self.body.fade_in(ARMS, animation, Playback::new(false))?;
        Ok(self.body.queue_fade_out(ARMS, 0.0, 0.2)?)
    }

    fn draws(&mut self, attachment: &str) -> bool {
        self.body.draw_list().iter().any(|item| item.attachment_name() == attachment)
    }
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn main() -> Result {
    let rig = Rig::from_bytes(include_bytes!("hero.obone"))?;
    let mut times = MixTimes::new(&rig);
    times.set_default(0.15)?.set("swing", "flinch", 0.25)?;
    let mut hero = Fighter::spawn(&rig, &times, 0.0, 1.0)?;
    let mut rival = Fighter::spawn(&rig, &times, 200.0, -1.0)?;

    face_each_other(&hero, &rival)?;
    dress(&mut hero)?;
    run_up(&mut hero, &rival)?;
    fight(&mut hero, &mut rival)?;
    steer(&mut rival)?;
    carry_a_lamp(&mut hero)?;
    save_and_roll_back(&rig, &mut hero)?;
    draw(&rig, &mut hero, &mut rival)
}

fn face_each_other(hero: &Fighter, rival: &Fighter) -> Result {
    for (own, mirrored) in hero.body.bones().zip(rival.body.bones()) {
        assert!(distance(mirrored.world.origin(), [200.0 - own.world.x, own.world.y]) < 1e-9);
    }
    assert!(rival.at("shin")?[0] < rival.x(), "the knee points the way that the rival looks");
    println!("The rival is the hero's mirror image.");
    Ok(())
}

fn dress(hero: &mut Fighter) -> Result {
    assert!(!hero.draws("sword") && !hero.draws("hat") && !hero.draws("cape"));
    hero.body.set_skins(["crowned", "caped"])?;
    hero.body.set_attachment("weapon", Some("sword"))?;
    hero.update()?;
    assert!(hero.draws("sword") && hero.draws("hat") && hero.draws("cape"));

    let refused = hero.body.set_attachment("weapon", Some("bow"));
    assert!(
        matches!(refused, Err(openbone_runtime::Error::NotFound(it)) if it.kind() == NameKind::Attachment)
    );
    println!("The hero wears a crown and a cape, and holds a sword.");
    Ok(())
}

fn run_up(hero: &mut Fighter, rival: &Fighter) -> Result {
    assert!(!hero.draws("dust"));
    hero.run(true)?;
    let mut frames = 0;
    while rival.x() - hero.x() > 60.0 {
        hero.update()?;
        frames += 1;
        assert!(frames < 120, "the run's root motion takes the hero 100 units a second");
    }
    let steps = hero.body.drain_events().filter(|event| event.track.is_none()).count();
    assert_eq!(steps, 3);

    let dust = hero.body.draw_list().iter().find(|item| item.slot_name() == "dust");
    let oldest = f64::from(dust.ok_or("no dust")?.vertices()[0][0]);
    assert!(oldest < hero.x() - 25.0, "dust stays where it was kicked up");
    hero.run(false)?;
    hero.wait(60)?;
    assert!(!hero.draws("dust"));
    println!("The hero runs to {:.0} in {steps} steps.", hero.x());
    Ok(())
}

/// The rival swings a moment too late, and is interrupted.
fn fight(hero: &mut Fighter, rival: &mut Fighter) -> Result {
    let (mut damage, mut largest_step) = (0.0, 0.0_f64);
    hero.act(hero.handles.swing)?;
    for frame in 0..90 {
        if frame == 12 {
            rival.act(rival.handles.swing)?;
        }
        let before = [hero.at("hand")?, rival.at("hand")?];
        hero.update()?;
        rival.update()?;
        largest_step = largest_step.max(distance(before[0], hero.at("hand")?));
        largest_step = largest_step.max(distance(before[1], rival.at("hand")?));

        for event in Vec::from_iter(hero.body.drain_events()) {
            let [hilt, tip] =
                [0.0, 65.0].map(|x| hero.body.bone("hand").map(|it| it.world.apply([x, 0.0])));
            let is_hit = rival.body.bounding_boxes().touching_segment(hilt?, tip?).next().is_some();
            if &*event.name == "strike" && event.track == Some(ARMS) && is_hit {
                damage += event.int;
                rival.act(rival.handles.flinch)?;
                rival
                    .body
                    .set_slot_color("body", Some(Color { g: 0.2, b: 0.2, ..Color::WHITE }))?;
                rival.body.set_slot_dark("head", Some(Color::WHITE))?;
            }
        }
    }
    assert_eq!(damage, 7.0);
    assert_eq!(rival.body.drain_events().len(), 0, "a swing that is cut short does not strike");
    assert!(largest_step < 7.0, "a hand jumped by {largest_step}");
    assert_eq!(rival.body.slot("body")?.color.g, 0.2);
    assert_eq!(rival.body.slot("head")?.dark, Some(Color::WHITE));

    use TrackChange::{Complete, End, Interrupt, Start};
    let Handles { swing, flinch, .. } = rival.handles;
    assert_eq!(
        Vec::from_iter(rival.body.drain_track_reports().map(|report| (report.id, report.change))),
        [
            (swing, Start),
            (swing, Interrupt),
            (flinch, Start),
            (swing, End),
            (flinch, Complete),
            (flinch, End)
        ]
    );
    println!(
        "The hero deals {damage} damage. No hand moves more than {largest_step:.1} in a frame."
    );
    Ok(())
}

fn steer(rival: &mut Fighter) -> Result {
    let (hair, head) = (rival.body.bone("hair")?.world, rival.body.bone("head")?.local);
    let stone = [rival.x() - 15.0, 12.0];
    rival.body.pin_bone("foot", Some(stone))?;
    rival.body.offset_bone("head", BoneProperty::Rotation, 20.0)?;
    rival.wait(1)?;
    let heel = |rival: &Fighter| rival.body.bone("shin").map(|it| it.world.apply([50.0, 0.0]));
    assert!(distance(heel(rival)?, stone) < 1e-6, "IK reaches a point of the world");
    assert_eq!(rival.body.bone("head")?.local.rotation, head.rotation + 20.0);

    rival.body.clear_overrides();
    rival.body.pin_bone("foot", Some(stone))?;
    rival.body.override_constraint("leg", ConstraintProperty::Mix, Some(0.0))?;
    rival.body.override_constraint("sway", ConstraintProperty::Wind, Some(-2000.0))?;
    rival.wait(60)?;
    assert!(distance(heel(rival)?, stone) > 10.0);
    let [before, now] = [hair, rival.body.bone("hair")?.world].map(|it| it.apply([35.0, 0.0]));
    assert!(now[1] > before[1] + 3.0, "the wind lifts the hair from {before:?} to {now:?}");

    let [x, y] = rival.at("body")?;
    rival.body.pointer(Pointer::Down, x, y);
    rival.update()?;
    assert_eq!(rival.body.input("picked"), Some(&true.into()));
    println!("The rival steps on a stone, stands in the wind, and is clicked on.");
    Ok(())
}

fn carry_a_lamp(hero: &mut Fighter) -> Result {
    let mut lamp = Instance::without_scripts(&Rig::from_bytes(include_bytes!("lamp.obone"))?);
    lamp.play("sway", true)?;
    hero.body.set_attachment("weapon", None)?;
    hero.turn_round()?;
    hero.run(true)?;
    hero.body.fade_in(ARMS, hero.handles.swing, Playback::new(true).alpha(0.3))?;
    hero.body.drain_track_reports().for_each(drop);
    let start = hero.x();
    for _ in 0..40 {
        hero.update()?;
        lamp.set_transform(hero.body.point("grip")?.ok_or("no grip")?)?;
        lamp.advance(DT)?;
        assert!(distance(lamp.bone("arm")?.world.origin(), hero.at("hand")?) < 1e-9);
    }
    assert!(hero.x() < start - 50.0);
    assert!(hero.body.drain_track_reports().map(|it| it.change).eq([TrackChange::Loop]));
    hero.body.fade_out(ARMS, 0.5)?;
    println!("The hero turns round, and carries a lamp to {:.0}.", hero.x());
    hero.wait(5)
}

fn save_and_roll_back(rig: &Rig, hero: &mut Fighter) -> Result {
    let (file, agreed) = (hero.body.save(), hero.body.clone());
    let mut peer = Fighter { body: Instance::without_scripts(rig), handles: hero.handles };
    let refused = peer.body.restore(&file[..file.len() / 2]);
    assert_eq!(refused, Err(RestoreError::Damaged.into()));
    peer.body.restore(&file)?;

    // The peer stops, on a thread of its own. The hero has not heard of that yet, and runs on.
    let stop = |fighter: &mut Fighter| fighter.run(false).and_then(|()| fighter.wait(20));
    std::thread::scope(|scope| scope.spawn(|| stop(&mut peer)).join().expect("no panic"))?;
    hero.wait(20)?;
    assert_ne!(hero.body.checksum(), peer.body.checksum());

    hero.body.clone_from(&agreed);
    stop(hero)?;
    assert_eq!(hero.body.checksum(), peer.body.checksum());
    assert!(hero.body.bones().eq(peer.body.bones()));
    println!("A peer joins from {} bytes, and agrees after a rollback.", file.len());
    Ok(())
}

fn draw(rig: &Rig, hero: &mut Fighter, rival: &mut Fighter) -> Result {
    let mut scene = Scene::new(Masks::Clip);
    // The rival has just been hit, and flashes.
    for (fighter, hurt) in [(hero, 0.0), (rival, 0.8)] {
        fighter.body.draw_list();
        // From here on the list and the bones can be read side by side.
        let fighter = &*fighter;
        let list = fighter.body.built_draw_list().ok_or("it was built above")?;
        let (bounds, [x, y]) = (list.bounds().ok_or("nothing is drawn")?, fighter.at("head")?);
        assert!(bounds.contains(x, y) && bounds.max_y < 240.0 * SIZE);
        scene.add_tinted(&list, Tint::new(Color::WHITE).flash(Color::WHITE, hurt))?;
    }

    // A renderer would upload these once, and `scene.vertex_bytes()` and `scene.index_bytes()` in each frame.
    let textures = Vec::from_iter(scene::textures(rig).map(|(key, _)| Some(key)));
    assert_eq!(textures.len(), 2, "the cape's cloth, and the dot of the dust");
    let (mut batches, mut indices, mut texts) = (Vec::new(), 0, 0);
    for step in scene.steps() {
        match step {
            Step::Draw(batch) => {
                batches.push(batch.texture);
                indices += batch.indices.len();
            }
            Step::Text(_) => texts += 1,
            Step::Mask(_) | Step::Unmask(_) => unreachable!("this scene clips on the CPU"),
        }
    }
    // The hero's dust, cape and shapes, and after the hero's name all of the rival's shapes.
    assert_eq!(batches, [textures[1], textures[0], None, None]);
    assert_eq!((indices, texts), (scene.indices().len(), 2));
    println!("Both are drawn as {} triangles in {} batches.", indices / 3, batches.len());
    Ok(())
}

#[test]
fn the_game_plays_through() -> Result {
    main()
}
