//! IK, transform, path and physics constraints.

mod ik;
mod marks;
mod path;
mod physics;
pub(crate) mod pin;
mod spline;
mod transform;

use self::path::Route;
use self::physics::Spring;
use self::pin::Pins;
use crate::pose::Pose;
use crate::pose::solver::Solver;
use crate::rig::RigData;
use crate::rig::attachment::Kind;
use crate::rig::constraint::Rule;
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

    pub fn move_masses(&mut self, movement: &Affine) {
        self.springs.iter_mut().flatten().for_each(|spring| spring.move_by(movement));
    }

    pub fn reset_physics(&mut self) {
        rule!("physics.reset", if self.springs.iter().any(Option::is_some));
        self.springs.fill(None);
    }
}

/// Works out the world matrices with the active constraints applied in order.
pub(crate) fn solve(pose: &mut Pose, memory: &mut Memory, pins: &Pins, rig: &RigData, dt: f64) {
    simd::dispatch(
        #[inline(always)]
        || solve_in_order(pose, memory, pins, rig, dt),
    );
}

#[inline(always)]
fn solve_in_order(pose: &mut Pose, memory: &mut Memory, pins: &Pins, rig: &RigData, dt: f64) {
    let Pose { outfit, placement, transform, bones, slots, settings, .. } = pose;
    let unit =
        [placement.scale_x, placement.scale_y].map(|scale| rig.constraints.reference_scale * scale);
    let mut solver = Solver::new(rig, outfit, placement.matrix(), bones);
    for constraint in rig
        .constraints
        .in_order
        .iter()
        .filter(|constraint| outfit.active_constraints[constraint.id])
    {
        if !pins.is_empty() {
            pin::hold(pins, &mut solver, &outfit.active_bones, transform);
        }
        let settings = &settings[constraint.id];
        probed!(marks::constraint(&solver, constraint, settings));
        match &constraint.kind {
            Rule::Ik(width) => ik::solve(&mut solver, constraint, *width, settings, unit[0]),
            Rule::Transform(rule) => transform::solve(&mut solver, constraint, rule, settings),
            Rule::Path(rule) => {
                let shown = outfit
                    .attachment(slots.look(rule.slot).shown)
                    .map(|id| &rig.wardrobe.attachments[id].kind);
                rule!("path.target", if !matches!(shown, Some(Kind::Path { .. })));
                rule!("path.target", if path::is_off(settings));
                if let Some(Kind::Path { knots, is_closed }) = shown
                    && !path::is_off(settings)
                {
                    let movers = knots.bones().iter().copied();
                    rule!("path.target");
                    rule!("path.target", if !knots.bones().is_empty());
                    rule!("path.target", if !slots.offsets(rig, rule.slot, knots).is_empty());
                    rule!("path.target", degenerate if knots.len() < 6 || knots.len() % 3 != 0);
                    let worlds = solver.worlds(movers.chain([constraint.target]));
                    let route = &mut memory.routes[rule.index];
                    route.spline.set(*is_closed, |points| {
                        knots.pose(
                            worlds,
                            constraint.target,
                            slots.offsets(rig, rule.slot, knots),
                            points,
                        );
                    });
                    path::solve(&mut solver, constraint, rule, settings, route);
                }
            }
            Rule::Physics(rule) => {
                let step = physics::Step { rule, settings, unit, dt };
                physics::solve(
                    &mut solver,
                    constraint.target,
                    &mut memory.springs[constraint.id],
                    &step,
                );
            }
        }
    }
    if !pins.is_empty() {
        pin::hold(pins, &mut solver, &outfit.active_bones, transform);
        solver.worlds(outfit.free_bones.iter().copied());
    }
    solver.finish();
}
