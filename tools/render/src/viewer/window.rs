//! The viewer's window and its event loop.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::{Duration, Instant};

use openbone_runtime::{Pointer, ScriptHost};
use softbuffer::{Context, Surface};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{self, NamedKey};
use winit::window::{Window, WindowId};

use super::{Key, Viewer};
use crate::{Error, MAX_SIDE, STEP};

/// After a stall, such as a drag of the window, time goes on from where it was.
const LONGEST_FRAME: f64 = 0.1;
/// A place that hits nothing, for a pointer that has left the window.
const FAR_AWAY: f64 = -1e9;

/// How time passes in the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// By the clock, until the window is closed.
    Clock,
    /// By [`STEP`] a frame, until this many frames have passed.
    Frames(u32),
}

/// Shows `viewer` in a resizable window, and calls `after_frame` after each frame.
///
/// It must be called on the main thread, and at most once in a process. [`Pace::Frames`]
/// needs no display, and runs unseen where there is none.
pub fn show<H: ScriptHost>(
    viewer: &mut Viewer<H>,
    title: &str,
    pace: Pace,
    after_frame: &mut dyn FnMut(&mut Viewer<H>),
) -> Result<(), Error> {
    let now = Instant::now();
    let mut app = App {
        viewer,
        title,
        pace,
        after_frame,
        surface: None,
        cursor: [FAR_AWAY; 2],
        shift: false,
        frames: 0,
        last_frame: now,
        next_frame: now,
        outcome: Ok(()),
    };
    match (connect(), pace) {
        (Ok(events), _) => events.run_app(&mut app).map_err(window_error)?,
        (Err(_), Pace::Frames(frames)) => (0..frames).try_for_each(|_| app.step(STEP))?,
        (Err(error), Pace::Clock) => return Err(error),
    }
    app.outcome
}

fn connect() -> Result<EventLoop<()>, Error> {
    #[cfg(target_os = "linux")]
    if std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err(window_error("there is no display (DISPLAY is not set)"));
    } else if xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        // winit would panic.
        return Err(window_error("libxkbcommon-x11 is not installed"));
    }
    EventLoop::new().map_err(window_error)
}

fn window_error(cause: impl ToString) -> Error {
    // winit starts a system error with the place in its own source that raised it.
    let cause = cause.to_string();
    let words = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    Error::Window(words.map_or(&*cause, |(_, words)| words).to_owned())
}

struct App<'a, H: ScriptHost> {
    viewer: &'a mut Viewer<H>,
    title: &'a str,
    pace: Pace,
    after_frame: &'a mut dyn FnMut(&mut Viewer<H>),
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    cursor: [f64; 2],
    shift: bool,
    frames: u32,
    last_frame: Instant,
    next_frame: Instant,
    outcome: Result<(), Error>,
}

impl<H: ScriptHost> App<'_, H> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Error> {
        let size = PhysicalSize::new(self.viewer.view.width(), self.viewer.view.height());
        let attributes = Window::default_attributes().with_title(self.title).with_inner_size(size);
        let window = Rc::new(events.create_window(attributes).map_err(window_error)?);
        let context = Context::new(Rc::clone(&window)).map_err(window_error)?;
        self.surface = Some(Surface::new(&context, window).map_err(window_error)?);
        Ok(())
    }

    fn step(&mut self, seconds: f64) -> Result<(), Error> {
        self.viewer.advance(seconds)?;
        self.frames = self.frames.saturating_add(1);
        (self.after_frame)(self.viewer);
        Ok(())
    }

    /// Plays and shows the next frame, if it is due.
    fn tick(&mut self, events: &ActiveEventLoop) -> Result<(), Error> {
        let now = Instant::now();
        if self.pace == Pace::Frames(self.frames) {
            events.exit();
        } else if now >= self.next_frame && !events.exiting() {
            let elapsed = (now - self.last_frame).as_secs_f64().min(LONGEST_FRAME);
            (self.last_frame, self.next_frame) =
                (now, now.max(self.next_frame + Duration::from_secs_f64(STEP)));
            self.step(if self.pace == Pace::Clock { elapsed } else { STEP })?;
            self.present()?;
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
        Ok(())
    }

    fn present(&mut self) -> Result<(), Error> {
        let frame = self.viewer.frame()?;
        let size = NonZeroU32::new(frame.width()).zip(NonZeroU32::new(frame.height()));
        let Some((surface, (width, height))) = self.surface.as_mut().zip(size) else {
            return Ok(());
        };
        surface.resize(width, height).map_err(window_error)?;
        let mut buffer = surface.buffer_mut().map_err(window_error)?;
        let stride = frame.width() as usize;
        for (y, (shown, drawn)) in
            buffer.chunks_mut(stride).zip(frame.pixels().chunks(stride)).enumerate()
        {
            for (x, (shown, &pixel)) in shown.iter_mut().zip(drawn).enumerate() {
                *shown = on_chequerboard(pixel, x, y);
            }
        }
        buffer.present().map_err(window_error)
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(size) => {
                self.viewer.resize(size.width.clamp(1, MAX_SIDE), size.height.clamp(1, MAX_SIDE))?
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = [position.x, position.y];
                self.viewer.pointer(Pointer::Move, position.x, position.y);
            }
            WindowEvent::CursorLeft { .. } => {
                self.viewer.pointer(Pointer::Move, FAR_AWAY, FAR_AWAY)
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                let pointer = if state.is_pressed() { Pointer::Down } else { Pointer::Up };
                self.viewer.pointer(pointer, self.cursor[0], self.cursor[1]);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => match logical_key.as_ref() {
                keyboard::Key::Named(NamedKey::Escape) | keyboard::Key::Character("q" | "Q") => {
                    events.exit()
                }
                key => meaning(key, self.shift).map_or(Ok(()), |key| self.viewer.key(key))?,
            },
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<(), Error>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl<H: ScriptHost> ApplicationHandler for App<'_, H> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_on_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(events, event);
        self.stop_on_error(events, outcome);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let outcome = self.tick(events);
        self.stop_on_error(events, outcome);
    }
}

fn meaning(key: keyboard::Key<&str>, shift: bool) -> Option<Key> {
    use keyboard::Key::{Character, Named};
    let tenths = if shift { 10 } else { 1 };
    Some(match key {
        Named(NamedKey::ArrowRight) => Key::NextAnimation,
        Named(NamedKey::ArrowLeft) => Key::PreviousAnimation,
        Named(NamedKey::ArrowUp) => Key::Adjust(tenths),
        Named(NamedKey::ArrowDown) => Key::Adjust(-tenths),
        Named(NamedKey::Space) => Key::Pause,
        Character("m" | "M") => Key::NextMachine,
        Character("s" | "S") => Key::NextSkin,
        Character("b" | "B") => Key::Bones,
        Character(digit) => Key::Input(digit.parse::<usize>().ok()?.checked_sub(1)?),
        _ => return None,
    })
}

/// A premultiplied pixel as `0x00RRGGBB`, over the usual sign for transparency.
fn on_chequerboard([r, g, b, a]: [u8; 4], x: usize, y: usize) -> u32 {
    let grey = if (x / 16 + y / 16).is_multiple_of(2) { 0x50 } else { 0x60 };
    let below = (grey * u16::from(255 - a) / 255) as u8;
    u32::from_be_bytes([
        0,
        r.saturating_add(below),
        g.saturating_add(below),
        b.saturating_add(below),
    ])
}
