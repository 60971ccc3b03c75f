//! Animations on tracks.

use std::ffi::c_char;

use openbone_runtime::{Instance, MixTimes, Playback, TrackMut};

use crate::arguments::{array, output};
use crate::instance::Player;
use crate::status::{Failure, Result, guard};
use crate::{Flag, OboneInstance, OboneStatus, Str};

/// As `mix`, this or any other negative number leaves a fade's length to obone_set_mix_times(), or else makes it 0.2 s.
pub const OBONE_DEFAULT_MIX: f64 = -1.0;

/// How long the fades between two animations take.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneMixTime<'a> {
    /// The animation that ends. Null stands for any.
    pub out_of: Str<'a>,
    /// The animation that begins. Null stands for any.
    pub into: Str<'a>,
    /// The length of the fade.
    pub seconds: f64,
}

/// What a track is playing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneTrack {
    /// Null if the track is empty or fading out. All else is then zero.
    pub animation: *const c_char,
    /// The seconds that it has played, counting every loop.
    pub time: f64,
    /// The animation's length.
    pub duration: f64,
    /// How far it has faded in, from 0 to 1.
    pub fade: f64,
    /// 1 is normal.
    pub speed: f64,
    /// Its weight over the tracks below.
    pub alpha: f64,
    /// Whether it does not loop and has reached its end.
    pub is_complete: bool,
}

fn number(track: i32) -> Result<usize> {
    track
        .try_into()
        .map_err(|_| Failure::argument(format!("there is no track {track}: they count from 0")))
}

fn playback(looping: Flag, mix: f64, speed: f64, alpha: f64) -> Playback {
    let playback = Playback::new(looping.is_set()).speed(speed).alpha(alpha);
    if mix < 0.0 && mix.is_finite() { playback } else { playback.mix(mix) }
}

fn playing(instance: &mut Instance, track: i32) -> Result<TrackMut<'_>> {
    let empty = || Failure::new(OboneStatus::Refused, format!("track {track} plays nothing"));
    instance.track_mut(number(track)?).ok_or_else(empty)
}

/// Plays an animation on track 0, with a short cross-fade from the one before. A running state machine is left.
#[unsafe(no_mangle)]
pub extern "C" fn obone_play(
    instance: Option<&OboneInstance>,
    animation: Str,
    looping: Flag,
) -> OboneStatus {
    guard(|| {
        Ok(Player::of(instance)?
            .instance
            .play(&animation.required("animation")?, looping.is_set())?)
    })
}

/// Plays an animation on a track, and drops what was queued there. A higher track goes over the lower ones, and all go
/// over a state machine.
///
/// `mix` is the seconds of the cross-fade, and `speed` is 1 for normal and negative for backwards. `alpha` is the weight,
/// from 0 to 1. One outside that is no error: it acts as the nearer of the two, and obone_get_track() gives it back as it
/// is. With OBONE_INSTANCE_REFERENCE_MIXING, one above 1 can overshoot the keys.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_animation(
    instance: Option<&OboneInstance>,
    track: i32,
    animation: Str,
    looping: Flag,
    mix: f64,
    speed: f64,
    alpha: f64,
) -> OboneStatus {
    guard(|| {
        let (track, animation) = (number(track)?, animation.required("animation")?);
        Ok(Player::of(instance)?.instance.set_animation(
            track,
            &animation,
            playback(looping, mix, speed, alpha),
        )?)
    })
}

/// Like obone_set_animation(), once the animation before has played for `delay` seconds or, with 0, has played through.
#[unsafe(no_mangle)]
pub extern "C" fn obone_queue_animation(
    instance: Option<&OboneInstance>,
    track: i32,
    animation: Str,
    delay: f64,
    looping: Flag,
    mix: f64,
    speed: f64,
    alpha: f64,
) -> OboneStatus {
    guard(|| {
        let (track, animation) = (number(track)?, animation.required("animation")?);
        let playback = playback(looping, mix, speed, alpha);
        Ok(Player::of(instance)?.instance.queue_animation(track, &animation, delay, playback)?)
    })
}

/// Like obone_set_animation(), but it fades in even on an empty track.
#[unsafe(no_mangle)]
pub extern "C" fn obone_fade_in(
    instance: Option<&OboneInstance>,
    track: i32,
    animation: Str,
    looping: Flag,
    mix: f64,
    speed: f64,
    alpha: f64,
) -> OboneStatus {
    guard(|| {
        let (track, animation) = (number(track)?, animation.required("animation")?);
        Ok(Player::of(instance)?.instance.fade_in(
            track,
            &animation,
            playback(looping, mix, speed, alpha),
        )?)
    })
}

/// Fades a track out to what lies beneath it, and drops what was queued there.
#[unsafe(no_mangle)]
pub extern "C" fn obone_fade_out(
    instance: Option<&OboneInstance>,
    track: i32,
    seconds: f64,
) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.fade_out(number(track)?, seconds)?))
}

/// Queues a fade out, with a `delay` like that of obone_queue_animation().
#[unsafe(no_mangle)]
pub extern "C" fn obone_queue_fade_out(
    instance: Option<&OboneInstance>,
    track: i32,
    delay: f64,
    seconds: f64,
) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.queue_fade_out(number(track)?, delay, seconds)?))
}

/// Stops a track and its looping sounds at once.
#[unsafe(no_mangle)]
pub extern "C" fn obone_clear_track(instance: Option<&OboneInstance>, track: i32) -> OboneStatus {
    guard(|| {
        Player::of(instance)?.instance.clear_track(number(track)?);
        Ok(())
    })
}

/// Stops every track and all their sounds at once.
#[unsafe(no_mangle)]
pub extern "C" fn obone_clear_tracks(instance: Option<&OboneInstance>) -> OboneStatus {
    guard(|| {
        Player::of(instance)?.instance.clear_tracks();
        Ok(())
    })
}

/// Changes the speed of what a track is playing.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_track_speed(
    instance: Option<&OboneInstance>,
    track: i32,
    speed: f64,
) -> OboneStatus {
    guard(|| Ok(playing(&mut Player::of(instance)?.instance, track)?.try_set_speed(speed)?))
}

/// Changes the weight of what a track is playing. It is like the `alpha` of obone_set_animation().
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_track_alpha(
    instance: Option<&OboneInstance>,
    track: i32,
    alpha: f64,
) -> OboneStatus {
    guard(|| Ok(playing(&mut Player::of(instance)?.instance, track)?.try_set_alpha(alpha)?))
}

/// Has a track jump to a time. The events and sounds on the way are left out.
#[unsafe(no_mangle)]
pub extern "C" fn obone_seek_track(
    instance: Option<&OboneInstance>,
    track: i32,
    seconds: f64,
) -> OboneStatus {
    guard(|| Ok(playing(&mut Player::of(instance)?.instance, track)?.try_seek(seconds)?))
}

/// Tells what a track is playing.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_track(
    instance: Option<&OboneInstance>,
    track: i32,
    status: Option<&mut OboneTrack>,
) -> OboneStatus {
    guard(|| {
        let status = output(status, "status")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        if let Some(it) = instance.track(number(track)?) {
            *status = OboneTrack {
                animation: lent.track.renew().text(it.animation),
                time: it.time,
                duration: it.duration,
                fade: it.fade,
                speed: it.speed,
                alpha: it.alpha,
                is_complete: it.is_complete,
            };
        }
        Ok(())
    })
}

/// Replaces the table of how long fades take. A fade uses the time of its pair, or else that into its animation, that out
/// of the old one, or that with neither.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_set_mix_times(
    instance: Option<&OboneInstance>,
    times: *const OboneMixTime,
    count: usize,
) -> OboneStatus {
    guard(|| {
        let instance = &mut Player::of(instance)?.instance;
        let mut table = MixTimes::new(instance.rig());
        // SAFETY: The header asks for that many.
        for time in unsafe { array(times, count, "times") }? {
            match (time.out_of.optional("out_of")?, time.into.optional("into")?) {
                (Some(from), Some(to)) => table.set(&from, &to, time.seconds),
                (Some(from), None) => table.set_out_of(&from, time.seconds),
                (None, Some(to)) => table.set_into(&to, time.seconds),
                (None, None) => table.set_default(time.seconds),
            }?;
        }
        Ok(instance.set_mix_times(&table)?)
    })
}
