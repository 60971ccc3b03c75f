//! Pointer events, and the listeners that answer them.

use super::scripts::Engine;
use super::{Run, ob};
use crate::draw::hit;
use crate::rig::machine::{Area, Gesture, StateMachine};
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
    /// By [cell](crate::rig::machine::Listener::cell).
    contacts: Vec<Contact>,
    hit_area: Vec<[f32; 2]>,
}

state! {
    PointerState, (rig) {
        saved: queue, position, is_down, contacts;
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

impl Run<'_> {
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
                let pointer = &mut self.machine.pointer;
                let is_hit = match listener.area {
                    Area::Everywhere => true,
                    Area::Slot(slot) => {
                        given.is_some()
                            && hit::test(self.rig, self.pose, slot, position, &mut pointer.hit_area)
                    }
                    Area::Nowhere => false,
                };
                if pointer.contacts[listener.cell].completes(listener.gesture, event, is_hit) {
                    rule!("listener.pointer", if matches!(listener.area, Area::Everywhere));
                    probed!(super::marks::listener(&listener.actions));
                    self.perform(engine, &listener.actions, None);
                }
            }
        }
        self.machine.pointer.queue.clear();
    }
}
