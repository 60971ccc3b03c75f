//! The lines of the viewer's log. A document's text is quoted, so that it cannot steer a terminal.

use std::sync::Arc;

use openbone_runtime::{AudioCommand, AudioMix, Event, InputValue, Report};

pub(super) fn event(event: &Event) -> String {
    format!(
        "event     {:?} int={} float={} string={:?}",
        event.name, event.int, event.float, event.string
    )
}

pub(super) fn report(report: &Report) -> String {
    match report {
        Report::StateChange { layer, from: Some(from), to, .. } => {
            format!("state     {layer:?}: {from:?} -> {to:?}")
        }
        Report::StateChange { layer, from: None, to, .. } => format!("state     {layer:?}: {to:?}"),
        Report::InputChange { name, value, .. } => match value {
            InputValue::Number(value) => format!("input     {name:?} = {value}"),
            InputValue::Text(value) => format!("input     {name:?} = {value:?}"),
            other => format!("input     {name:?} = {other}"),
        },
        Report::Log { args, .. } => format!(
            "log       {}",
            args.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        ),
        Report::Error { message, .. } => format!("error     {message:?}"),
        Report::Dropped { what, count, limit, .. } => format!("dropped   {count} {what}: {limit}"),
        other => format!("report    {other:?}"),
    }
}

pub(super) fn audio(command: &AudioCommand, mix: &AudioMix) -> String {
    let what = match command {
        AudioCommand::Play(play) => {
            let name = mix
                .assets
                .iter()
                .find(|asset| asset.id == play.asset)
                .map_or(&play.asset, |asset| &asset.name);
            let verb = if play.looping { "loop" } else { "play" };
            format!(
                "{verb} {name:?} as #{} volume={} rate={} source={:?}",
                play.voice.0, play.volume, play.rate, play.source
            )
        }
        AudioCommand::Stop { voice, fade } => format!("stop #{} fade={fade}", voice.0),
        AudioCommand::Fade { voice, volume, duration } => {
            format!("fade #{} volume={volume} duration={duration}", voice.0)
        }
        AudioCommand::Mix { bus, muted } => {
            let verb = if *muted { "mute" } else { "unmute" };
            let name = |id: &Arc<str>| {
                mix.buses.iter().find(|bus| bus.id == *id).map_or(id, |bus| &bus.name).clone()
            };
            bus.as_ref().map_or_else(
                || format!("{verb} the master"),
                |id| format!("{verb} bus {:?}", name(id)),
            )
        }
        other => format!("{other:?}"),
    };
    format!("audio     {what}")
}
