//! Which clip an armature plays when.
//!
//! A nested armature has a clock of its own. It starts a clip when it appears, when an action tells
//! it to, and when its host starts a clip of the same name. Nothing flows the other way, so a host's
//! schedule gives its guests' commands.

use super::INSTANT;
use super::timeline::{Cursor, loops};
use crate::model::{Action, ActionKind, Armature, Clip, Key, Timeline};
use crate::report::{Report, Result};

/// How many numbers one entry of a schedule counts for.
const ENTRY_COST: usize = 32;

/// The state of one armature at one time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Playhead<'a> {
    pub shown: bool,
    /// `None` in the setup pose. During a fade, the clip that fades out: it still picks displays.
    pub cursor: Option<Cursor<'a>>,
    /// The clip that fades in, and its weight.
    pub fading_in: Option<(Cursor<'a>, f64)>,
}

impl<'a> Playhead<'a> {
    /// Mixes what `value` gives for each clip that plays. Its flag is set for one that fades out.
    pub fn blend<V: AsMut<[f64]>>(&self, value: impl Fn(Option<Cursor<'a>>, bool) -> V) -> V {
        let mut mixed = value(self.cursor, self.fading_in.is_some());
        if let Some((cursor, weight)) = self.fading_in {
            for (from, to) in mixed.as_mut().iter_mut().zip(value(Some(cursor), false).as_mut()) {
                *from += (*to - *from) * weight;
            }
        }
        mixed
    }

    pub fn display(&self, armature: &Armature, slot: usize) -> Option<usize> {
        let keyed = self.cursor.and_then(|c| Some(*c.clip.displays.get(&slot)?.held(c)));
        keyed.unwrap_or(armature.slots[slot].display)
    }
}

/// What an armature is told from outside.
#[derive(Clone, Copy)]
pub(crate) enum Command<'a> {
    /// Appear, and start these clips in turn, or else the default one.
    Show(&'a [String]),
    Hide,
    /// The host is hidden. Unlike the host, its guest will go on from where it stands.
    Suspend,
    Resume,
    Play(&'a str),
    /// The host started a clip of this name: do the same, unless it plays already.
    Follow(&'a str),
}

#[derive(Clone, Copy)]
enum Motion<'a> {
    Hidden,
    Rest,
    /// `since` is when the clip started, or would have if it had never been suspended.
    Play {
        clip: &'a Clip,
        since: f64,
    },
    /// Both clips stand still while one fades into the other.
    Fade {
        from: Cursor<'a>,
        to: &'a Clip,
    },
}

/// A stretch of time in which one clip plays.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    pub clip: &'a Clip,
    /// The length of one of the clip's frames, in seconds.
    pub frame: f64,
    since: f64,
    from: f64,
    until: f64,
}

impl Stretch<'_> {
    /// The times at which the keys of `timeline` are reached.
    pub fn arrivals<T>(
        self,
        timeline: &Timeline<T>,
    ) -> impl Iterator<Item = (f64, &Key<T>)> + use<'_, T> {
        let Self { clip, frame, since, from, until } = self;
        (timeline.arrivals(clip, (from - since) / frame))
            .map(move |(elapsed, key)| (since + elapsed * frame, key))
            .skip_while(move |(time, _)| *time < from - INSTANT)
            .take_while(move |(time, _)| *time <= until + INSTANT)
    }
}

/// What an armature does from time 0 to `end`, in seconds.
pub(crate) struct Schedule<'a> {
    armature: &'a Armature,
    pub end: f64,
    /// Each lasts until the next starts. Never empty.
    motions: Vec<(f64, Motion<'a>)>,
    /// The clips that it was told to start, by others or by itself.
    started: Vec<(f64, &'a Clip)>,
    /// The actions that it passed.
    pub actions: Vec<(f64, &'a Action)>,
    /// How many actions the present clip has passed.
    passed: usize,
    /// When it was suspended, and in the middle of what.
    suspended: Option<(f64, Motion<'a>)>,
    outermost: bool,
}

impl<'a> Schedule<'a> {
    /// The armature that is being converted, as it plays `clip` once or stands in its setup pose.
    pub fn outermost(
        armature: &'a Armature,
        clip: Option<&'a Clip>,
        report: &mut Report,
    ) -> Result<Self> {
        let end =
            clip.map_or(0.0, |clip| f64::from(clip.frames) * clip.scale / armature.frame_rate);
        let mut schedule = Self::new(
            armature,
            end,
            clip.map_or(Motion::Rest, |clip| Motion::Play { clip, since: 0.0 }),
        );
        schedule.outermost = true;
        schedule.started.extend(clip.map(|clip| (0.0, clip)));
        schedule.run_until(end + INSTANT, report)?;
        Ok(schedule)
    }

    /// A nested armature under `commands`, which are in the order of their times.
    pub fn nested(
        armature: &'a Armature,
        end: f64,
        commands: &[(f64, Command)],
        report: &mut Report,
    ) -> Result<Self> {
        let mut schedule = Self::new(armature, end, Motion::Hidden);
        for &(time, command) in commands {
            report.spend(1, ENTRY_COST)?;
            schedule.run_until(time - INSTANT, report)?;
            schedule.obey(time, command);
        }
        schedule.run_until(end + INSTANT, report)?;
        Ok(schedule)
    }

    fn new(armature: &'a Armature, end: f64, first: Motion<'a>) -> Self {
        let (motions, started, actions) = (vec![(0.0, first)], Vec::new(), Vec::new());
        Self {
            armature,
            end,
            motions,
            started,
            actions,
            passed: 0,
            suspended: None,
            outermost: false,
        }
    }

    fn current(&self) -> (f64, Motion<'a>) {
        self.motions[self.motions.len() - 1]
    }

    fn obey(&mut self, time: f64, command: Command) {
        match (command, self.current().1) {
            (Command::Show(clips), _) => {
                self.motions.push((time, Motion::Rest));
                if let ([], Some(default)) = (clips, self.armature.default_clip) {
                    self.start(time, &self.armature.clips[default].name);
                }
                clips.iter().for_each(|clip| self.start(time, clip));
            }
            (Command::Resume, _) => {
                let motion = match self.suspended.take() {
                    Some((at, Motion::Play { clip, since })) => {
                        Motion::Play { clip, since: since + time - at }
                    }
                    Some((_, motion)) => motion,
                    None => return,
                };
                self.motions.push((time, motion));
            }
            (_, Motion::Hidden) => {}
            (Command::Suspend, motion) => {
                self.suspended = Some((time, motion));
                self.motions.push((time, Motion::Hidden));
            }
            (Command::Hide, _) => self.motions.push((time, Motion::Hidden)),
            (Command::Follow(name), Motion::Play { clip, .. } | Motion::Fade { to: clip, .. })
                if clip.name == name => {}
            (Command::Play(name) | Command::Follow(name), _) => self.start(time, name),
        }
    }

    fn start(&mut self, time: f64, name: &str) {
        let Some(index) = self.armature.find_clip(name) else { return };
        let clip = &self.armature.clips[index];
        let motion = match self.playhead_in(self.motions.len() - 1, time + INSTANT).cursor {
            Some(from) if clip.fade_in > 0.0 => Motion::Fade { from, to: clip },
            _ => Motion::Play { clip, since: time },
        };
        self.passed = 0;
        self.motions.push((time, motion));
        self.started.push((time, clip));
    }

    /// Lets the armature follow its own fades and actions. Each call ends at a command or at the end.
    fn run_until(&mut self, limit: f64, report: &mut Report) -> Result<()> {
        loop {
            let count = self.motions.len();
            report.spend(1, ENTRY_COST)?;
            match self.current() {
                (start, Motion::Fade { to, .. }) if start + to.fade_in < limit => {
                    let since = start + to.fade_in;
                    self.motions.push((since, Motion::Play { clip: to, since }));
                }
                (_, Motion::Play { clip, since }) => {
                    self.pass_actions(since, clip, limit, report)?
                }
                _ => {}
            }
            if self.motions.len() == count {
                return Ok(());
            }
        }
    }

    /// Stops early, after the frame on which the clip hands over to another.
    fn pass_actions(
        &mut self,
        since: f64,
        clip: &'a Clip,
        mut limit: f64,
        report: &mut Report,
    ) -> Result<()> {
        if clip.actions.is_empty() {
            return Ok(());
        }
        let plays = if self.outermost && self.motions.len() == 1 { 1 } else { usize::MAX };
        let all = loops(clip, 0).take(plays).flat_map(|base| {
            clip.actions.iter().map(move |(frame, action)| (base + f64::from(*frame), action))
        });
        report.borrow(self.passed, 1)?;
        let motions = self.motions.len();
        for (elapsed, action) in all.skip(self.passed) {
            let time = since + elapsed * clip.scale / self.armature.frame_rate;
            if time > limit {
                break;
            }
            report.spend(1, ENTRY_COST)?;
            self.actions.push((time, action));
            self.passed += usize::from(self.motions.len() == motions);
            // A clip that restarts itself at once never gets anywhere, and the end is the end.
            let stalls = elapsed == 0.0 && action.name == clip.name;
            let too_late = self.outermost && time > self.end - INSTANT;
            if action.is_hand_over() && !stalls && !too_late {
                self.start(time, &action.name);
            }
            if self.motions.len() > motions {
                limit = time + INSTANT;
            }
        }
        Ok(())
    }

    fn playhead_in(&self, motion: usize, time: f64) -> Playhead<'a> {
        let (start, kind) = self.motions[motion];
        let cursor = |clip: &'a Clip, seconds: f64| Cursor {
            clip,
            elapsed: seconds * self.armature.frame_rate / clip.scale,
            outermost: self.outermost && motion == 0,
        };
        let (cursor, fading_in) = match kind {
            Motion::Hidden => return Playhead::default(),
            Motion::Rest => (None, None),
            Motion::Play { clip, since } => (Some(cursor(clip, time - since)), None),
            Motion::Fade { from, to } => {
                (Some(from), Some((cursor(to, 0.0), ((time - start) / to.fade_in).min(1.0))))
            }
        };
        Playhead { shown: true, cursor, fading_in }
    }

    pub fn playhead(&self, time: f64) -> Playhead<'a> {
        let reached = self.motions.partition_point(|(start, _)| *start <= time);
        self.playhead_in(reached.saturating_sub(1), time)
    }

    /// The times at which it appears, goes, or starts a clip or a fade.
    pub fn changes(&self) -> impl Iterator<Item = f64> {
        self.motions.iter().map(|(start, _)| *start)
    }

    pub fn stretches(&self) -> impl Iterator<Item = Stretch<'a>> {
        let ends = self.changes().skip(1).chain([self.end]);
        self.motions.iter().zip(ends).filter_map(|(&(from, motion), until)| {
            let Motion::Play { clip, since } = motion else { return None };
            Some(Stretch { clip, frame: clip.scale / self.armature.frame_rate, since, from, until })
        })
    }

    /// The commands for an armature nested on `slot`. `shows` says which display indices show it.
    pub fn commands(
        &self,
        slot: usize,
        shows: impl Fn(Option<usize>) -> bool,
        plays: &'a [String],
        report: &mut Report,
    ) -> Result<Vec<(f64, Command<'a>)>> {
        let setup = &self.armature.slots[slot];
        let mut times: Vec<f64> = self.changes().collect();
        for stretch in self.stretches() {
            let timeline = stretch.clip.displays.get(&slot);
            for (time, _) in timeline.into_iter().flat_map(|timeline| stretch.arrivals(timeline)) {
                report.spend(1, ENTRY_COST)?;
                times.push(time);
            }
        }
        times.sort_by(f64::total_cmp);

        // A guest of the setup pose is there, and playing, before its host starts anything.
        let mut shown = shows(setup.display);
        let mut commands: Vec<_> =
            shown.then_some((0.0, Command::Show(plays))).into_iter().collect();
        commands.extend(self.motions.iter().map(|&(time, motion)| match motion {
            Motion::Hidden => (time, Command::Suspend),
            _ => (time, Command::Resume),
        }));
        commands
            .extend(self.started.iter().map(|&(time, clip)| (time, Command::Follow(&clip.name))));
        for time in times {
            let playhead = self.playhead(time + INSTANT);
            if playhead.shown && shown != shows(playhead.display(self.armature, slot)) {
                shown = !shown;
                commands.push((time, if shown { Command::Show(plays) } else { Command::Hide }));
            }
        }
        let is_for_guest = |action: &Action| {
            let aimed = action.slot.map_or(action.bone == Some(setup.bone), |aim| aim == slot);
            aimed && action.kind == ActionKind::Play
        };
        report.borrow(self.actions.len() + self.motions.len(), 4)?;
        let actions = self.actions.iter().filter(|(_, action)| is_for_guest(action));
        commands.extend(actions.map(|&(time, action)| (time, Command::Play(&action.name))));

        // Commands of one instant keep the order above.
        commands.sort_by_key(|(time, _)| (time / (10.0 * INSTANT)).round() as i64);
        Ok(commands)
    }
}

impl Action {
    /// Whether it makes its own armature play another clip.
    pub fn is_hand_over(&self) -> bool {
        self.kind == ActionKind::Play && self.slot.is_none() && self.bone.is_none()
    }
}
