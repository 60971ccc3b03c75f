//! IK, transform, path and physics constraints.

mod ik;
mod marks;
mod path;
mod physics;
pub(crate) mod pin;
mod spline;
mod transform;
mod wave;

use self::path::Route;
use self::physics::Spring;
use self::pin::Pins;
use crate::cache::prefetch;
use crate::hooks::PROBED;
use crate::pose::Pose;
use crate::pose::solver::Solver;
use crate::pose::workspace::Workspace;
use crate::rig::RigData;
use crate::rig::constraint::{Constraint, Rule, Settings};
use crate::rig::schedule::Job;
use crate::save::state;
use crate::{Affine, simd};

/// What constraints carry from one frame to the next.
#[derive(Debug)]
pub(crate) struct Memory {
    /// By constraint id. None until a physics constraint is first solved.
    springs: Vec<Option<Spring>>,
    routes: Vec<Route>,
}

state! {
    Memory, (rig) {
        saved: springs[rig.constraints.setup.len()];
        cached: routes = vec![Route::default(); rig.constraints.paths];
    }
}

impl Memory {
    pub fn new(rig: &RigData) -> Self {
        Self {
            springs: vec![None; rig.constraints.setup.len()],
            routes: vec![Route::default(); rig.constraints.paths],
        }
    }

    pub fn prefetch(&self) {
        prefetch(&self.springs);
        prefetch(&self.routes);
    }

    pub fn move_masses(&mut self, movement: &Affine) {
        self.springs.iter_mut().flatten().for_each(|spring| spring.move_by(movement));
    }

    pub fn reset_physics(&mut self) {
        rule!("physics.reset", if self.springs.iter().any(Option::is_some));
        self.springs.fill(None);
    }
}

/// A task of an active constraint.
#[derive(Clone, Copy)]
struct Work<'a> {
    constraint: &'a Constraint,
    settings: &'a Settings,
    /// See [`Task::link`](crate::rig::schedule::Task::link).
    link: usize,
}

/// Works out the world matrices with the active constraints applied in order.
pub(crate) fn solve(pose: &mut Pose, memory: &mut Memory, pins: &Pins, rig: &RigData, dt: f64) {
    Workspace::with(&rig.bones, |workspace| {
        simd::dispatch(
            #[inline(always)]
            || solve_waves(pose, (memory, workspace), pins, rig, dt),
        );
    });
}

#[inline(always)]
fn solve_waves(
    pose: &mut Pose,
    (memory, workspace): (&mut Memory, &mut Workspace),
    pins: &Pins,
    rig: &RigData,
    dt: f64,
) {
    let Pose { outfit, placement, transform, bones, slots, settings, .. } = pose;
    let unit =
        [placement.scale_x, placement.scale_y].map(|scale| rig.constraints.reference_scale * scale);
    let mut solver = Solver::new(rig, outfit, placement.matrix(), bones, workspace);
    let (constraints, active, settings) =
        (&*rig.constraints.in_order, &*outfit.active_constraints, &**settings);
    // Pins are put back between any two constraints, so those cannot trade places.
    for wave in rig.schedule.waves(!pins.is_empty() || PROBED) {
        let job = wave[0].job;
        let wave = wave.iter().filter_map(
            #[inline(always)]
            |task| {
                let constraint = &constraints[task.constraint as usize];
                let settings = &settings[constraint.id];
                active[constraint.id].then_some(Work {
                    constraint,
                    settings,
                    link: task.link as usize,
                })
            },
        );
        about!(bones: wave.clone().flat_map(|work| work.constraint.bones.iter().copied()));
        if (!pins.is_empty() || PROBED) && job != Job::Follow {
            for Work { constraint, settings, .. } in wave.clone() {
                pin::hold(pins, &mut solver, &outfit.active_bones, transform);
                probed!(marks::constraint(&solver, constraint, settings));
            }
        }
        match job {
            Job::Aim => ik::aim(&mut solver, wave),
            Job::Bend => ik::bend(&mut solver, wave, unit[0]),
            Job::Transform => {
                for Work { constraint, settings, .. } in wave {
                    let Rule::Transform(rule) = &constraint.kind else { continue };
                    transform::solve(&mut solver, constraint, rule, settings);
                }
            }
            Job::Route => {
                for work in wave {
                    path::route(&mut solver, work, (rig, outfit, slots), &mut memory.routes);
                }
            }
            Job::Follow => path::follow(&mut solver, wave, &memory.routes),
            Job::Physics => physics::solve(&mut solver, wave, &mut memory.springs, unit, dt),
        }
    }
    if !pins.is_empty() {
        pin::hold(pins, &mut solver, &outfit.active_bones, transform);
        solver.worlds(outfit.free_bones.iter().copied());
    }
    solver.finish();
}
