//! Placing dabs along a path, by distance over the surface.
//!
//! The path is probed at steps that depend only on what the last probe found, never on where one
//! pointer event ends and the next begins. So the same path gives the same dabs at any event rate.

use glam::DVec3;

/// Probes between two dabs where the path and the surface run side by side.
const PROBES_PER_DAB: f64 = 4.0;

/// Two probes that land further apart than this many steps are on different surfaces: the path
/// has jumped a silhouette. It is the stretch of a surface seen at 85°.
const JUMP: f64 = 12.0;

/// Lets a probe or a dab that is due exactly at the end of a segment fall into it despite rounding.
const SLACK: f64 = 1e-6;

/// What a probe finds.
#[derive(Clone, Copy)]
pub struct Contact<T> {
    /// In the world.
    pub position: DVec3,
    /// The length in the world of one unit of the path there: a pixel's size, or one.
    pub scale: f64,
    /// The share of the brush's full size that a dab there has.
    pub size: f64,
    pub surface: T,
}

/// Steadies a path of pixels: the brush is towed behind the pointer on a rope, and stands still while
/// that is slack.
pub struct Stabiliser {
    rope: f64,
    /// The pointer and the brush, once they are anywhere.
    ends: Option<(DVec3, DVec3)>,
}

impl Stabiliser {
    /// In pixels, at full strength.
    const LONGEST_ROPE: f64 = 80.0;

    pub fn new(strength: f32) -> Self {
        Self { rope: Self::LONGEST_ROPE * f64::from(strength), ends: None }
    }

    /// Moves the pointer, and gives the brush's way. It is towed a pixel at a time, so the event rate
    /// makes no difference.
    pub fn tow(&mut self, to: DVec3) -> Vec<DVec3> {
        let Some((from, brush)) = self.ends.as_mut().filter(|_| self.rope > 0.0) else {
            self.ends = Some((to, to));
            return vec![to];
        };
        let start = std::mem::replace(from, to);
        let steps = start.distance(to).ceil();
        let step = |step: u32| {
            let pointer = start.lerp(to, f64::from(step) / steps);
            *brush = pointer + (*brush - pointer).clamp_length_max(self.rope);
            *brush
        };
        (1..=steps as u32).map(step).collect()
    }
}

/// Walks a path of pixels (with z zero) or of 3D points.
pub struct PathWalker {
    /// From dab to dab, in the world.
    spacing: f64,
    /// In the path's units. It bounds what a path can step over unnoticed.
    longest_step: f64,
    /// Where the path has got to, if it has begun.
    end: Option<DVec3>,
    /// The length of the present step, and what is left of it.
    step: f64,
    ahead: f64,
    /// The last probe's place on the path, and its position and scale, if it found surface.
    last: Option<(DVec3, Contact<()>)>,
    /// Surface covered since the last dab.
    covered: f64,
}

impl PathWalker {
    pub fn new(spacing: f64, longest_step: f64) -> Self {
        Self { spacing, longest_step, end: None, step: 0.0, ahead: 0.0, last: None, covered: 0.0 }
    }

    /// The fewest steps in which a path can be walked from here.
    pub fn steps_along(&self, path: &[DVec3]) -> f64 {
        let starts = self.end.iter().chain(path.first()).take(1).chain(path);
        starts.zip(path).map(|(from, to)| from.distance(*to)).sum::<f64>() / self.longest_step
    }

    /// Goes straight on to `point`, and adds the dabs that fall on the way.
    pub fn advance<T>(
        &mut self,
        point: DVec3,
        probe: impl Fn(DVec3) -> Option<Contact<T>>,
        dabs: &mut Vec<T>,
    ) {
        let start = self.end.replace(point).unwrap_or(point);
        let (direction, length) = (point - start).normalize_and_length();
        let mut walked = 0.0;
        while walked + self.ahead <= length + self.step * SLACK {
            walked += self.ahead;
            self.step_to(start + direction * walked, &probe, dabs);
            self.ahead = self.step;
        }
        self.ahead -= length - walked;
    }

    fn step_to<T>(&mut self, place: DVec3, probe: impl Fn(DVec3) -> Option<Contact<T>>, dabs: &mut Vec<T>) {
        let Some(Contact { position, scale, size, surface }) = probe(place) else {
            (self.last, self.step) = (None, self.longest_step);
            return;
        };
        match self.last.replace((place, Contact { position, scale, size, surface: () })) {
            Some((from, last)) if position.distance(last.position) <= JUMP * self.step * last.scale => {
                let stride = position.distance(last.position) / size;
                self.covered += stride;
                while self.covered >= self.spacing * (1.0 - SLACK) {
                    self.covered -= self.spacing;
                    let between = place.lerp(from, (self.covered / stride).clamp(0.0, 1.0));
                    dabs.extend(probe(between).map(|contact| contact.surface));
                }
            }
            _ => {
                self.covered = 0.0;
                dabs.push(surface);
            }
        }
        // The lower limit keeps a brush far smaller than a pixel from stalling the walk.
        self.step = (self.spacing * size / PROBES_PER_DAB / scale)
            .clamp(self.longest_step / 256.0, self.longest_step);
    }
}
