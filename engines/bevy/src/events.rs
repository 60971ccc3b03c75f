//! What a player tells the game. Each is a [`Message`] for a reader, and an [`EntityEvent`] for an observer.

use std::sync::Arc;

use bevy::ecs::event::EntityTrigger;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use openbone_runtime::{AudioCommand, InputValue, Report, TrackReport};

use crate::OpenBonePlayer;

/// A player has a new [instance](OpenBonePlayer::instance): its asset has loaded, changed or been replaced.
///
/// Handles of bones, animations and so on have to be looked up again. What an observer sets shows in the same frame.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct OpenBoneReady {
    /// The player's.
    pub entity: Entity,
    /// Whether it goes on where the last instance was. It does if the document itself is the same and no script ran.
    pub is_resumed: bool,
}

/// An animation's key, a listener or a script fired an event.
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct OpenBoneEvent {
    /// The player's.
    pub entity: Entity,
    /// Its name and payload.
    #[deref]
    pub event: openbone_runtime::Event,
}

/// An animation on a track started, looped, completed, was interrupted or ended.
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct OpenBoneTrack {
    /// The player's.
    pub entity: Entity,
    /// The track, the animation and the change.
    #[deref]
    pub report: TrackReport,
}

/// A layer of the state machine entered a state.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct OpenBoneState {
    /// The player's.
    pub entity: Entity,
    /// The layer's name.
    pub layer: Arc<str>,
    /// The state that it left, if it was in one.
    pub from: Option<Arc<str>>,
    /// The state that it entered.
    pub to: Arc<str>,
}

/// An input of the state machine took another value, or was fired.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct OpenBoneInput {
    /// The player's.
    pub entity: Entity,
    /// The input's name.
    pub name: Arc<str>,
    /// The new value. True when it was fired.
    pub value: InputValue,
}

/// A player starts, stops or mutes a sound. The feature `audio` carries these out, and without it another library can.
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct OpenBoneAudio {
    /// The player's.
    pub entity: Entity,
    /// What a [`Mixer`](openbone_runtime::Mixer) takes.
    #[deref]
    pub command: AudioCommand,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<OpenBoneReady>()
        .add_message::<OpenBoneEvent>()
        .add_message::<OpenBoneTrack>()
        .add_message::<OpenBoneState>()
        .add_message::<OpenBoneInput>()
        .add_message::<OpenBoneAudio>();
}

#[derive(SystemParam)]
pub(crate) struct Sender<'w, 's, E: Message> {
    commands: Commands<'w, 's>,
    messages: MessageWriter<'w, E>,
}

impl<E: Message + Clone + for<'a> EntityEvent<Trigger<'a> = EntityTrigger>> Sender<'_, '_, E> {
    pub fn send(&mut self, event: E) {
        self.messages.write(event.clone());
        self.commands.trigger(event);
    }
}

/// Runs on one thread, so that the order is the same in every run.
pub(crate) fn report(
    mut players: Query<(Entity, &mut OpenBonePlayer)>,
    mut inputs: Sender<OpenBoneInput>,
    mut states: Sender<OpenBoneState>,
    mut events: Sender<OpenBoneEvent>,
    mut tracks: Sender<OpenBoneTrack>,
    mut audio: Sender<OpenBoneAudio>,
) {
    for (entity, mut player) in &mut players {
        let Some(live) = player.live.as_mut() else { continue };
        let instance = &mut live.instance;
        instance.drain_events().for_each(|event| events.send(OpenBoneEvent { entity, event }));
        instance
            .drain_track_reports()
            .for_each(|report| tracks.send(OpenBoneTrack { entity, report }));
        instance.drain_audio().for_each(|command| audio.send(OpenBoneAudio { entity, command }));
        for report in Vec::from_iter(instance.drain_reports()) {
            match report {
                Report::StateChange { layer, from, to, .. } => {
                    states.send(OpenBoneState { entity, layer, from, to });
                }
                Report::InputChange { name, value, .. } => {
                    inputs.send(OpenBoneInput { entity, name, value });
                }
                Report::Log { args, .. } => {
                    let words = Vec::from_iter(args.iter().map(ToString::to_string));
                    info!("{}: a script logs {}", live.asset.name, words.join(" "));
                }
                Report::Error { message, .. } => live.warn(message),
                Report::Dropped { what, limit, .. } => {
                    live.warn(format_args!("{what} were dropped: {limit}"));
                }
                _ => {}
            }
        }
    }
}
