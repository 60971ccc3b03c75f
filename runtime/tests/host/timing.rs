//! How time passes on smooth tracks: ends, reversals and queues.

use openbone_runtime::TrackChange::{Complete, End, Interrupt, Loop, Start};
use openbone_runtime::{Instance, Mixing, Playback};

use crate::assert_near;
use crate::tracks::{assert_reports, over, puppet};

fn smooth() -> Instance {
    let mut puppet = puppet();
    puppet.set_mixing(Mixing::Smooth);
    puppet
}

fn once() -> Playback {
    Playback::new(false).mix(0.0)
}

/// What track 0 plays after a step, and its time.
fn after(puppet: &mut Instance, dt: f64) -> (&str, f64) {
    puppet.advance(dt).unwrap();
    puppet.track(0).map(|it| (it.animation, it.time)).unwrap()
}

#[test]
fn a_one_shot_that_plays_backwards_completes_for_its_queue() {
    let mut puppet = smooth();
    puppet.set_animation(0, "up", once().speed(-2.0).alpha(0.5)).unwrap();
    assert_eq!(after(&mut puppet, 0.25), ("up", 0.5));
    let status = puppet.track(0).unwrap();
    assert_eq!((status.is_complete, status.speed, status.alpha), (false, -2.0, 0.5));

    let mut alone = puppet.clone();
    assert_eq!(after(&mut alone, 9.0), ("up", 0.0));
    assert!(alone.track(0).unwrap().is_complete);

    puppet.queue_animation(0, "left", 0.0, once()).unwrap();
    assert_eq!(after(&mut puppet, 0.5), ("left", 0.25));
    assert_reports(&mut puppet, &[("up", Start), ("up", Complete), ("up", End), ("left", Start)]);
}

#[test]
fn a_finished_one_shot_moves_at_once_when_it_is_reversed() {
    let mut puppet = smooth();
    puppet.set_animation(0, "up", once()).unwrap();
    for (speed, turned, end) in [(1.0, 0.25, 1.0), (-1.0, 0.75, 0.0), (1.0, 0.25, 1.0)] {
        puppet.track_mut(0).unwrap().set_speed(speed);
        assert!(!puppet.track(0).unwrap().is_complete);
        assert_eq!([0.25, 3.0, 3.0].map(|dt| after(&mut puppet, dt).1), [turned, end, end]);
        assert_eq!(puppet.drain_events().len(), usize::from(speed > 0.0));
    }
    assert_reports(
        &mut puppet,
        &[("up", Start), ("up", Complete), ("up", Complete), ("up", Complete)],
    );
}

#[test]
fn a_delay_goes_on_counting_at_either_end() {
    for speed in [2.0, -2.0] {
        let mut puppet = smooth();
        puppet.set_animation(0, "up", once().speed(speed)).unwrap();
        puppet.queue_animation(0, "left", 3.0, once()).unwrap();
        assert_eq!(after(&mut puppet, 1.25).0, "up");
        assert_eq!(after(&mut puppet, 0.5), ("left", 0.25));
    }
}

#[test]
fn a_queue_waits_for_the_end_of_the_present_lap() {
    for speed in [1.0, -1.0] {
        let mut puppet = smooth();
        puppet.set_animation(0, "up", over(0.0).speed(speed)).unwrap();
        puppet.advance(2.25).unwrap();
        puppet.drain_track_reports().for_each(drop);
        puppet.queue_animation(0, "left", 0.0, once()).unwrap();
        assert_eq!(after(&mut puppet, 0.5).0, "up");
        assert_eq!(after(&mut puppet, 0.5), ("left", 0.25));
        assert_reports(
            &mut puppet,
            &[("up", Loop), ("up", Interrupt), ("up", End), ("left", Start)],
        );
    }
}

#[test]
fn a_chain_takes_as_long_at_any_frame_rate() {
    for steps in [1, 7, 60, 333] {
        let mut puppet = smooth();
        puppet.set_animation(0, "up", once().speed(3.0)).unwrap();
        puppet.queue_animation(0, "right", 0.0, over(0.1).speed(1.5)).unwrap();
        puppet.queue_fade_out(0, 0.0, 0.3).unwrap();
        puppet.queue_animation(0, "left", 0.0, once()).unwrap();
        (0..steps).for_each(|_| puppet.advance(2.0 / f64::from(steps)).unwrap());
        assert_near(&[puppet.track(0).unwrap().time], &[0.7]);
        let fired = Vec::from_iter(puppet.drain_events().map(|it| it.animation.to_string()));
        assert_eq!(fired, ["up", "right", "left"]);
    }
}
