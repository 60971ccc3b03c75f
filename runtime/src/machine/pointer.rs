//! Pointer events, and the listeners that answer them.

use super::scripts::Engine;
use super::{Run, ob};
use crate::draw::hit;
use crate::rig::machine::{Area, Gesture, Listener, StateMachine};
use crate::save::{saved, saved_enum, state};

/// What a mouse or a finger did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pointer {
    /// It was pressed.
    Down,
    /// It was released.
    Up,
    /// It moved.
    Move,
}

saved_enum!(Pointer { 0 => Down, 1 => Up, 2 => Move });

impl Pointer {
    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Up => "up",
            Self::Move => "move",
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct PointerState {
    /// In skeleton space. An event has no position while the transform flattens the skeleton.
    pub queue: Vec<(Pointer, Option<[f64; 2]>)>,
    pub position: [f64; 2],
    pub is_down: bool,
    /// Where the last event was in the host's world.
    pub in_world: Option<[f64; 2]>,
    /// Whether the transform has changed since then, or since the last step.
    pub is_displaced: bool,
    /// By [cell](crate::rig::machine::Listener::cell).
    contacts: Vec<Contact>,
    hit_area: Vec<[f32; 2]>,
}

state! {
    PointerState, (rig) {
        saved: queue, position, is_down, in_world, is_displaced, contacts;
        cached: hit_area = Vec::new();
        valid: |it| it.queue.len() <= rig.limits.events_per_step;
    }
}

impl PointerState {
    pub fn new(machine: &StateMachine) -> Self {
        Self { contacts: vec![Contact::default(); machine.listeners.len()], ..Self::default() }
    }

    pub fn fits(&self, machine: &StateMachine) -> bool {
        self.contacts.len() == machine.listeners.len()
    }
}

/// What a listener remembers of the pointer.
#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    is_hovered: bool,
    is_pressed: bool,
}

saved!(Contact { is_hovered, is_pressed });

impl Contact {
    /// Takes note of an event, and tells whether it completes `gesture`.
    fn completes(&mut self, gesture: Gesture, event: Pointer, is_hit: bool) -> bool {
        rule!("listener.pointer");
        rule!("listener.pointer", if gesture == Gesture::Down && event == Pointer::Down);
        rule!("listener.pointer", if gesture == Gesture::Up && event == Pointer::Up);
        rule!("listener.pointer", if gesture == Gesture::Move && event == Pointer::Move);
        rule!("listener.click", if gesture == Gesture::Click);
        rule!("listener.click", if gesture == Gesture::Click && event == Pointer::Up && self.is_pressed != is_hit);
        rule!("listener.click", if gesture == Gesture::Click && event != Pointer::Up && self.is_pressed);
        rule!("listener.hover", if gesture == Gesture::Enter);
        rule!("listener.hover", if gesture == Gesture::Exit);
        rule!("listener.hover", if matches!(gesture, Gesture::Enter | Gesture::Exit));
        match (gesture, event) {
            (Gesture::Down, Pointer::Down)
            | (Gesture::Up, Pointer::Up)
            | (Gesture::Move, Pointer::Move) => is_hit,
            (Gesture::Click, Pointer::Down) => {
                self.is_pressed |= is_hit;
                false
            }
            (Gesture::Click, Pointer::Up) => std::mem::take(&mut self.is_pressed) && is_hit,
            (Gesture::Enter | Gesture::Exit, _) => {
                let was_hovered = std::mem::replace(&mut self.is_hovered, is_hit);
                was_hovered != is_hit && is_hit == (gesture == Gesture::Enter)
            }
            _ => false,
        }
    }
}

impl<'a> Run<'a> {
    /// Works through the events since the last step, against that step's pose.
    pub(super) fn handle_pointer(&mut self, engine: &mut dyn Engine) {
        for index in 0..self.machine.pointer.queue.len() {
            let pointer = &mut self.machine.pointer;
            let (event, given) = pointer.queue[index];
            let position = given.unwrap_or(pointer.position);
            rule!("listener.pointer");
            rule!("listener.pointer", if index > 0);
            pointer.position = position;
            pointer.is_down = event == Pointer::Down || event == Pointer::Move && pointer.is_down;
            self.call_machine_scripts(engine, "onPointer", || ob::pointer_event(event, position));

            for listener in &self.definition.listeners {
                self.offer(engine, listener, event, given);
            }
        }
        self.machine.pointer.queue.clear();
        if std::mem::take(&mut self.machine.pointer.is_displaced) {
            self.follow_transform(engine);
        }
    }

    /// The skeleton has moved under a pointer that rests. That is no event, but it can begin or end a hover.
    #[cold]
    fn follow_transform(&mut self, engine: &mut dyn Engine) {
        let pointer = &mut self.machine.pointer;
        let Some(in_world) = pointer.in_world else { return };
        let position = self.pose.in_skeleton(in_world);
        pointer.position = position.unwrap_or(pointer.position);
        for listener in &self.definition.listeners {
            if matches!(listener.gesture, Gesture::Enter | Gesture::Exit) {
                self.offer(engine, listener, Pointer::Move, position);
            }
        }
    }

    /// Performs a listener's actions if the event completes its gesture.
    fn offer(
        &mut self,
        engine: &mut dyn Engine,
        listener: &'a Listener,
        event: Pointer,
        position: Option<[f64; 2]>,
    ) {
        let pointer = &mut self.machine.pointer;
        let is_hit = match listener.area {
            Area::Everywhere => true,
            Area::Slot(slot) => position
                .is_some_and(|at| hit::test(self.rig, self.pose, slot, at, &mut pointer.hit_area)),
            Area::Nowhere => false,
        };
        if pointer.contacts[listener.cell].completes(listener.gesture, event, is_hit) {
            rule!("listener.pointer", if matches!(listener.area, Area::Everywhere));
            probed!(super::marks::listener(&listener.actions));
            self.perform(engine, &listener.actions, None);
        }
    }
}
