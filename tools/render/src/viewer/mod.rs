//! An interactive viewer. [`Viewer`] is its state, which needs no display; [`show`] gives it a window.

mod log;
mod speakers;
mod window;

use openbone_runtime::{Color, InputInfo, InputKind, InputValue, Instance, Pointer, ScriptHost};

use self::speakers::Speakers;
pub use self::window::{Pace, show};
use crate::{Area, Assets, Error, Fit, Frame, Renderer, Run, View, draw_bones};

/// A key that the viewer answers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// Plays the next animation, leaving the state machine.
    NextAnimation,
    /// Plays the previous animation, leaving the state machine.
    PreviousAnimation,
    /// Starts the next state machine afresh.
    NextMachine,
    /// Wears the next skin.
    NextSkin,
    /// Toggles, fires or selects the state machine's input of this index.
    Input(usize),
    /// Adds this many tenths to the selected number input.
    Adjust(i32),
    /// Shows or hides the bones.
    Bones,
    /// Stops time, or lets it go on.
    Pause,
}

/// What a [`Viewer`] starts with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The part of skeleton space to show.
    pub area: Area,
    /// How it is scaled into the window.
    pub fit: Fit,
    /// The window's first width and height.
    pub size: [u32; 2],
    /// What lies behind the rig.
    pub background: Option<Color>,
    /// Whether the bones show.
    pub bones: bool,
    /// The name of the animation that the instance plays, if it does.
    pub animation: Option<String>,
    /// The name of the state machine that it runs, if it does.
    pub machine: Option<String>,
    /// The name of the skin that it wears, if not the default.
    pub skin: Option<String>,
}

impl Settings {
    /// Shows all of `area` in a window of `size`, with no background and no bones.
    pub fn new(area: Area, size: [u32; 2]) -> Self {
        let (fit, background, bones, animation, machine, skin) = Default::default();
        Self { area, fit, size, background, bones, animation, machine, skin }
    }
}

/// A run that answers to a pointer and keys, and keeps a log of what happens in it.
pub struct Viewer<H: ScriptHost> {
    run: Run<H>,
    renderer: Renderer,
    view: View,
    settings: Settings,
    /// The number input that [`Key::Adjust`] changes; the first if `None`.
    selected: Option<usize>,
    paused: bool,
    speakers: Option<Speakers>,
    log: Vec<String>,
    warnings: Vec<String>,
}

impl<H: ScriptHost> Viewer<H> {
    /// A silent viewer of `run`, whose rig is that of `renderer`.
    pub fn new(run: Run<H>, renderer: Renderer, settings: Settings) -> Result<Self, Error> {
        let view = View::new(settings.area, settings.size[0], settings.size[1], settings.fit)?;
        let (log, warnings) = Default::default();
        let mut viewer = Self {
            run,
            renderer,
            view,
            settings,
            selected: None,
            paused: false,
            speakers: None,
            log,
            warnings,
        };
        viewer.note_inputs();
        Ok(viewer)
    }

    /// Plays sound from now on, or warns that this build or this machine cannot.
    pub fn unmute(&mut self, assets: &Assets) -> Result<(), Error> {
        self.speakers = Speakers::open(self.run.instance().rig(), assets, &mut self.warnings)?;
        Ok(())
    }

    /// Fits the picture to a new size.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<(), Error> {
        self.view = View::new(self.settings.area, width, height, self.settings.fit)?;
        Ok(())
    }

    /// Passes on what the pointer does at a pixel of the picture.
    pub fn pointer(&mut self, pointer: Pointer, x: f64, y: f64) {
        // While time stands, movement would only pile up.
        if !(self.paused && pointer == Pointer::Move) {
            let [x, y] = self.view.to_skeleton(x, y);
            self.run.instance_mut().pointer(pointer, x, y);
        }
    }

    /// Acts on a key. One that means nothing for this document does nothing.
    pub fn key(&mut self, key: Key) -> Result<(), Error> {
        match key {
            Key::NextAnimation => self.switch_animation(1)?,
            Key::PreviousAnimation => self.switch_animation(-1)?,
            Key::NextMachine => self.switch_machine()?,
            Key::NextSkin => self.switch_skin()?,
            Key::Input(index) => self.use_input(index)?,
            Key::Adjust(tenths) => self.adjust(tenths)?,
            Key::Bones => self.settings.bones ^= true,
            Key::Pause => self.paused ^= true,
        }
        if self.paused {
            self.run.instance_mut().advance(0.0)?;
        }
        Ok(())
    }

    /// Plays on for `seconds`, unless paused.
    pub fn advance(&mut self, seconds: f64) -> Result<(), Error> {
        let end = self.run.time() + if self.paused { 0.0 } else { seconds };
        self.drain();
        while self.run.step_towards(end)? {
            self.drain();
        }
        Ok(())
    }

    /// The picture as of now.
    pub fn frame(&mut self) -> Result<Frame, Error> {
        let instance = self.run.instance_mut();
        let mut frame =
            self.renderer.render(&instance.draw_list(), &self.view, self.settings.background)?;
        if self.settings.bones {
            draw_bones(&mut frame, instance, &self.view);
        }
        Ok(frame)
    }

    /// A line for each event, report, audio command and switch since the last call.
    pub fn take_log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }

    /// The assets that could not be used, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.drain(..).chain(self.renderer.take_warnings()).collect()
    }

    fn instance(&self) -> &Instance<H> {
        self.run.instance()
    }

    fn note(&mut self, line: String) {
        self.log.push(format!("{:8.3}  {line}", self.run.time()));
    }

    fn drain(&mut self) {
        let instance = self.run.instance_mut();
        let rig = instance.rig().clone();
        let mut lines: Vec<String> =
            instance.drain_reports().map(|report| log::report(&report)).collect();
        lines.extend(instance.drain_events().map(|event| log::event(&event)));
        for command in instance.drain_audio() {
            lines.push(log::audio(&command, rig.audio()));
            self.speakers.iter().for_each(|speakers| speakers.handle(&command));
        }
        lines.into_iter().for_each(|line| self.note(line));
    }

    fn switch_animation(&mut self, by: isize) -> Result<(), Error> {
        let names = self.instance().rig().animations().map(|animation| animation.name);
        let Some(name) = neighbour(names, self.settings.animation.as_deref(), by) else {
            return Ok(());
        };
        self.run.instance_mut().play(&name, true)?;
        self.note(format!("animation {name:?}"));
        (self.settings.animation, self.settings.machine) = (Some(name), None);
        Ok(())
    }

    fn switch_machine(&mut self) -> Result<(), Error> {
        let names = self.instance().rig().state_machines().map(|machine| machine.name);
        let Some(name) = neighbour(names, self.settings.machine.as_deref(), 1) else {
            return Ok(());
        };
        self.run.instance_mut().use_state_machine(&name)?;
        self.note(format!("machine   {name:?}"));
        (self.settings.machine, self.selected) = (Some(name), None);
        self.note_inputs();
        Ok(())
    }

    fn switch_skin(&mut self) -> Result<(), Error> {
        let rig = self.instance().rig();
        let worn = self.settings.skin.as_deref().or(rig.skins().next());
        let Some(name) = neighbour(rig.skins(), worn, 1) else { return Ok(()) };
        self.run.instance_mut().set_skin(Some(&name))?;
        self.note(format!("skin      {name:?}"));
        self.settings.skin = Some(name);
        Ok(())
    }

    /// The inputs of the running state machine that keys can set.
    fn inputs(&self) -> Vec<InputInfo> {
        let running = self.settings.machine.as_deref();
        let machine =
            self.instance().rig().state_machines().find(|machine| Some(machine.name) == running);
        let inputs = machine.into_iter().flat_map(|machine| machine.inputs);
        inputs.filter(|input| key_verb(input.kind).is_some()).cloned().collect()
    }

    fn note_inputs(&mut self) {
        for (input, key) in self.inputs().iter().zip(1..=9) {
            self.note(format!(
                "key {key}     {} {:?}",
                key_verb(input.kind).unwrap_or_default(),
                input.name
            ));
        }
    }

    fn use_input(&mut self, index: usize) -> Result<(), Error> {
        let Some(InputInfo { name, kind, .. }) = self.inputs().into_iter().nth(index) else {
            return Ok(());
        };
        let instance = self.run.instance_mut();
        match kind {
            InputKind::Trigger => instance.fire(&name)?,
            InputKind::Bool => {
                let on = matches!(instance.input(&name), Some(InputValue::Bool(true)));
                instance.set_input(&name, !on)?;
            }
            _ => {
                self.selected = Some(index);
                self.note(format!("selected  {name:?}"));
            }
        }
        Ok(())
    }

    fn adjust(&mut self, tenths: i32) -> Result<(), Error> {
        let inputs = self.inputs();
        let index = self
            .selected
            .or_else(|| inputs.iter().position(|input| input.kind == InputKind::Number));
        let Some(input) = index.and_then(|index| inputs.get(index)) else { return Ok(()) };
        if let Some(&InputValue::Number(value)) = self.instance().input(&input.name) {
            // Adding in tenths keeps 0.1 + 0.2 at 0.3.
            self.run
                .instance_mut()
                .set_input(&input.name, (value * 10.0 + f64::from(tenths)) / 10.0)?;
        }
        Ok(())
    }
}

fn key_verb(kind: InputKind) -> Option<&'static str> {
    match kind {
        InputKind::Bool => Some("toggles"),
        InputKind::Trigger => Some("fires"),
        InputKind::Number => Some("selects"),
        _ => None,
    }
}

/// The name `by` places from `current`, going round; the first if there is no current one.
fn neighbour<'a>(
    names: impl Iterator<Item = &'a str>,
    current: Option<&str>,
    by: isize,
) -> Option<String> {
    let names: Vec<&str> = names.collect();
    let index = names.iter().position(|name| Some(*name) == current);
    let index =
        index.map_or(0, |index| (index as isize + by).rem_euclid(names.len() as isize) as usize);
    names.get(index).map(|name| (*name).to_owned())
}
