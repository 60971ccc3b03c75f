//! Playing animations on tracks.

use std::sync::Arc;

use super::{Instance, Lookup, MixTimes};
use crate::animation::changes::Change;
use crate::animation::track::Request;
use crate::animation::tracks::Ground;
use crate::error::finite;
use crate::{AnimationId, Error, Mixing, Playback, ScriptHost, TrackChange, TrackMut, TrackStatus};

/// Something that happened to an animation on a track.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackReport {
    /// The track's number.
    pub track: usize,
    /// The animation's name.
    pub animation: Arc<str>,
    /// The animation's handle.
    pub id: AnimationId,
    /// What happened.
    pub change: TrackChange,
}

/// # Animations
///
/// A higher track goes over the lower ones in what it keys.
///
/// A new instance mixes its tracks as the reference does, bit for bit, until it is asked for something that the reference
/// cannot do: a track over a state machine, [`fade_in`](Self::fade_in), a [`fade_out`](Self::fade_out) of something that
/// plays, or [`set_mix_times`](Self::set_mix_times). That turns on [smooth mixing](Mixing::Smooth) for all its tracks.
/// [`mixing`](Self::mixing) tells which is on, and [`set_mixing`](Self::set_mixing) chooses.
impl<H: ScriptHost> Instance<H> {
    /// Plays an animation on track 0, with a short cross-fade from the one before. A running state machine is left.
    pub fn play(
        &mut self,
        animation: impl Lookup<AnimationId>,
        looping: bool,
    ) -> Result<(), Error> {
        let request = self.request(animation, Playback::new(looping))?;
        let ground = if self.state.machine.is_some() { Ground::Never } else { Ground::LowerTracks };
        self.state.leave_machine(&mut self.scripts);
        rule!("track.set", if self.track(0).is_some());
        self.set_track(0, ground, request);
        Ok(())
    }

    /// Plays an animation on a track, and drops what was queued there.
    ///
    /// An empty track starts at full weight, unless mixing is smooth and something plays beneath it or it was faded out.
    /// While a state machine runs, the animation fades in over it, which turns on smooth mixing.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Playback, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.set_animation(0, "sway", Playback::new(true))?;
    /// lamp.set_animation(1, "nod", Playback::new(false).speed(2.0).alpha(0.5))?;
    /// lamp.advance(0.5)?;
    /// assert!(lamp.track(1).unwrap().is_complete);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_animation(
        &mut self,
        track: usize,
        animation: impl Lookup<AnimationId>,
        playback: Playback,
    ) -> Result<(), Error> {
        let request = self.request(animation, playback)?;
        rule!("machine.switch", if self.state.machine.is_some());
        self.layer_over_machine();
        self.set_track(track, self.ground(), request);
        Ok(())
    }

    /// Has an animation follow the one before it on a track, once that has played for `delay` seconds or, with a
    /// `delay` of 0, once it has played through. On an empty track it starts at once.
    ///
    /// In smooth mixing a loop has played through at the end of its present lap, and in the reference's from the end of
    /// its first. Like [`set_animation`](Self::set_animation), this plays over a state machine.
    pub fn queue_animation(
        &mut self,
        track: usize,
        animation: impl Lookup<AnimationId>,
        delay: f64,
        playback: Playback,
    ) -> Result<(), Error> {
        let request = self.request(animation, playback)?;
        let delay = finite("a delay", delay)?;
        self.layer_over_machine();
        self.queue_on_track(track, request, delay);
        Ok(())
    }

    /// Fades an animation in over whatever the track shows: another animation, an unfinished fade, or only what lies
    /// beneath, a state machine included. It drops what was queued there. Ours, outside the spec.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Playback, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::without_scripts(&rig);
    /// lamp.use_state_machine("main")?;
    /// lamp.fade_in(1, "nod", Playback::new(false).mix(0.1))?;
    /// lamp.queue_fade_out(1, 0.0, 0.2)?;
    /// lamp.advance(0.2)?;
    /// assert_eq!(lamp.bone("head")?.local.rotation, -110.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fade_in(
        &mut self,
        track: usize,
        animation: impl Lookup<AnimationId>,
        playback: Playback,
    ) -> Result<(), Error> {
        let request = self.request(animation, playback)?;
        self.check_not_held()?;
        self.state.tracks.make_smooth();
        self.set_track(track, Ground::Always, request);
        Ok(())
    }

    /// Fades a track out to what lies beneath it, and drops what was queued there. Ours, outside the spec.
    ///
    /// A track that is empty, or that would be within `seconds`, is left to itself. So this can be called in every frame.
    pub fn fade_out(&mut self, track: usize, seconds: f64) -> Result<(), Error> {
        let request = Request::nothing(finite("a fade's length", seconds)?);
        self.check_not_held()?;
        if self.state.tracks.is_empty(track) {
            self.state.tracks.drop_queue(track);
        } else {
            self.state.tracks.make_smooth();
            self.set_track(track, Ground::Always, request);
        }
        Ok(())
    }

    /// Queues a [`fade_out`](Self::fade_out), with a `delay` like that of [`queue_animation`](Self::queue_animation).
    /// On an empty track it does nothing. Ours, outside the spec.
    pub fn queue_fade_out(&mut self, track: usize, delay: f64, seconds: f64) -> Result<(), Error> {
        let request = Request::nothing(finite("a fade's length", seconds)?);
        let delay = finite("a delay", delay)?;
        self.check_not_held()?;
        if !self.state.tracks.is_empty(track) {
            self.state.tracks.make_smooth();
            self.queue_on_track(track, request, delay);
        }
        Ok(())
    }

    /// Sets how long the fades take that begin from now on without a [`Playback::mix`]. Ours, outside the spec.
    ///
    /// Instances share the table as it is now, and do not see later changes to it.
    pub fn set_mix_times(&mut self, times: &MixTimes) -> Result<(), Error> {
        self.check_not_held()?;
        self.state.tracks.set_mix_times(times.table_for(self.rig())?);
        Ok(())
    }

    /// The way in which its tracks are mixed just now.
    pub fn mixing(&self) -> Mixing {
        if self.state.tracks.is_smooth() { Mixing::Smooth } else { Mixing::Reference }
    }

    /// Holds it to one way of mixing, until this is called again.
    ///
    /// [`Mixing::Reference`] is for a host that needs the reference's bits whatever it calls. Tracks then rest while a
    /// state machine runs, and the calls that only smooth mixing has return [`Error::ReferenceMixing`]. If mixing was
    /// smooth, this clears the tracks and forgets the mix times.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Mixing, Playback, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::without_scripts(&rig);
    /// lamp.set_mixing(Mixing::Reference);
    /// lamp.use_state_machine("main")?;
    /// lamp.set_animation(1, "nod", Playback::new(false))?;
    /// lamp.advance(0.2)?;
    /// assert_eq!(lamp.track(1).unwrap().time, 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_mixing(&mut self, mixing: Mixing) {
        let state = &mut self.state;
        match mixing {
            Mixing::Reference => state.tracks.hold_to_reference(&state.rig.0, &mut state.outbox),
            Mixing::Smooth => state.tracks.make_smooth(),
        }
    }

    /// Stops a track's animation and its looping sounds at once.
    pub fn clear_track(&mut self, track: usize) {
        self.state.tracks.clear(&self.state.rig.0, track, &mut self.state.outbox);
    }

    /// Stops every track at once, with its queue and all its sounds.
    pub fn clear_tracks(&mut self) {
        self.state.tracks.clear_all(&self.state.rig.0, &mut self.state.outbox);
    }

    /// What a track is playing, unless it is empty or fading out.
    pub fn track(&self, track: usize) -> Option<TrackStatus<'_>> {
        self.state.tracks.status(&self.state.rig.0, track)
    }

    /// What a track is playing, if anything, to change its speed, its weight or its time without starting it again.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.play("sway", true)?;
    /// if let Some(mut track) = lamp.track_mut(0) {
    ///     track.seek(1.0);
    ///     track.set_speed(2.0);
    /// }
    /// lamp.advance(0.25)?;
    /// assert_eq!(lamp.track(0).unwrap().time, 1.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn track_mut(&mut self, track: usize) -> Option<TrackMut<'_>> {
        self.state.tracks.current_mut(track)
    }

    /// Takes what happened on the tracks, oldest first. Ours, outside the spec; it does not turn on smooth mixing.
    ///
    /// Until this is first called, only the latest 64 reports are kept. After that,
    /// [`Limits::backlog`](crate::Limits::backlog) are.
    pub fn drain_track_reports(&mut self) -> impl ExactSizeIterator<Item = TrackReport> {
        let rig = &self.state.rig.0;
        self.state.tracks.changes.drain().map(|Change { track, animation, change }| TrackReport {
            track,
            animation: rig.animations[animation].name.clone(),
            id: rig.key.animation(animation),
            change,
        })
    }

    fn request(
        &self,
        animation: impl Lookup<AnimationId>,
        playback: Playback,
    ) -> Result<Request, Error> {
        let animation = Some(animation.look_up(self.rig())?.id);
        Ok(Request { animation, playback: playback.checked()? })
    }

    fn check_not_held(&self) -> Result<(), Error> {
        if self.state.tracks.is_held() { Err(Error::ReferenceMixing) } else { Ok(()) }
    }

    /// Starting a machine clears the tracks, so this wakes none that rested.
    fn layer_over_machine(&mut self) {
        if self.state.machine.is_some() && !self.state.tracks.is_held() {
            self.state.tracks.make_smooth();
        }
    }

    fn ground(&self) -> Ground {
        if self.state.machine.is_some() { Ground::Always } else { Ground::LowerTracks }
    }

    fn set_track(&mut self, track: usize, ground: Ground, request: Request) {
        let state = &mut self.state;
        state.mark_host_call();
        state.tracks.set(&state.rig.0, (track, ground), request, &mut state.outbox);
    }

    fn queue_on_track(&mut self, track: usize, request: Request, delay: f64) {
        let (ground, state) = (self.ground(), &mut self.state);
        state.tracks.queue(&state.rig.0, (track, ground), (request, delay), &mut state.outbox);
    }
}
