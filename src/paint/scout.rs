//! Getting the surface ready where a stroke is heading, on threads that would otherwise be idle.
//!
//! A frame of a small brush is too short to share out, and most of its time would go on surface that is new: masks, normals
//! and the depth map. So a scout runs on beside several frames, and hands over all that it has made at once. The stroke does for
//! itself whatever is missing, so a wrong guess changes no paint.

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

use glam::Vec3;

use super::{Dab, Imprint, recipe::Applicator, wet_brick::WetBrick, wet_bricks::WetBricks};
use crate::{
    layers::Canvas,
    tree::{BrickId, BrickKey, Level, Tree},
    workers,
};

/// It looks ahead by so many times the brush's last step, and so many texels more.
const AHEAD: (f32, f32) = (1.5, 12.0);
/// And so far round that, for a turn.
const TURN_TEXELS: f32 = 2.0;
/// Laying a brick out may draw a tile of the depth map.
const LAID_OUT_PER_TASK: usize = 4;

/// The places that were missing, and their leaves laid out.
type Findings = (Tree, Vec<(BrickKey, Box<WetBrick>)>);

pub struct Scout {
    /// The middle of the newest imprint, and its step from that of the frame before.
    end: Vec3,
    step: Vec3,
    /// How far the last findings reach.
    ready: Vec3,
    /// While it is out: where to, and where it will leave its findings.
    errand: Option<(Vec3, Arc<Mutex<Option<Findings>>>)>,
}

fn newest(imprints: &[Imprint]) -> Option<Imprint> {
    imprints.iter().rfind(|imprint| imprint.copy == 0).copied()
}

/// Whether the stroke paints a surface on the canvas's own level.
fn helps(applicator: &Applicator, level: Level) -> bool {
    !applicator.inside && applicator.recipe.least_level <= level
}

/// On a panic rayon would abort. This way the stroke meets the same fault itself, where the window can keep the work safe.
fn set_off(work: impl FnOnce() + Send + 'static) {
    rayon::spawn(|| drop(catch_unwind(AssertUnwindSafe(work))));
}

impl Scout {
    /// The stroke's first imprint has to wait for the coarse levels one by one, so its depths are drawn meanwhile.
    pub fn new(canvas: &Canvas, applicator: &Arc<Applicator>, first: Imprint) -> Self {
        let (level, start, applicator) = (canvas.level(), first.dab.center, Arc::clone(applicator));
        if helps(&applicator, level) {
            set_off(move || applicator.look_ahead(&first, level));
        }
        Self { end: start, step: Vec3::ZERO, ready: start, errand: None }
    }

    /// Takes in its findings before a frame's imprints are painted. If those go beyond what is ready, it is worth helping it to finish.
    pub fn meet(&mut self, canvas: &mut Canvas, bricks: &mut WetBricks, imprints: &[Imprint]) {
        let Some(Imprint { dab, .. }) = newest(imprints) else { return };
        self.step = dab.center - mem::replace(&mut self.end, dab.center);
        let Some((goal, slot)) = &self.errand else { return };
        let findings = || slot.lock().expect("no holder panics");
        if (self.end - self.ready).dot(self.step) > 0.0 {
            workers::linger(|| findings().is_some());
        }
        let Some((scouted, ahead)) = findings().take() else { return };
        canvas.adopt(scouted);
        for (key, wet) in ahead {
            if let Some(id) = canvas.tree().find(key) {
                bricks.offer(id, wet);
            }
        }
        (self.ready, self.errand) = (*goal, None);
    }

    /// Sends it on from a frame's imprints, for `most` bricks at most, unless it is still out.
    pub fn send(&mut self, canvas: &Canvas, applicator: &Arc<Applicator>, imprints: &[Imprint], most: usize) {
        let (level, is_free) = (canvas.level(), self.errand.is_none() && self.step != Vec3::ZERO);
        let Some(last) = newest(imprints).filter(|_| is_free && helps(applicator, level)) else { return };
        let lead = (self.step * AHEAD.0).clamp_length_max(last.radius)
            + self.step.normalize_or_zero() * AHEAD.1 * level.texel();
        let next = Imprint {
            dab: Dab { center: self.end + lead, ..last.dab },
            radius: last.radius + TURN_TEXELS * level.texel(),
            ..last
        };
        let applicator = Arc::clone(applicator);
        let reaches = move |applicator: &Applicator, key| {
            next.reaches(key) & !last.encloses(key) && applicator.may_paint(key)
        };
        let (places, mut scouted) =
            (canvas.tree().frontier(level, |key| reaches(&applicator, key)), canvas.tree().empty());
        if places.is_empty() {
            self.ready = next.dab.center;
            return;
        }
        let slot = Arc::clone(&self.errand.insert((next.dab.center, Arc::default())).1);
        set_off(move || {
            let limits = (applicator.needs_normals(), most);
            let (leaves, ()) = workers::join(
                || scouted.grow_from(places, level, limits, |key| reaches(&applicator, key)),
                || applicator.look_ahead(&next, level),
            );
            let lay_out =
                |&id: &BrickId| (scouted[id].key, Box::new(WetBrick::ahead(&applicator, &scouted[id])));
            let ahead = workers::map(&leaves, LAID_OUT_PER_TASK, &lay_out);
            *slot.lock().expect("no holder panics") = Some((scouted, ahead));
        });
    }
}
