//! On X11 a pen moves the pointer like a mouse, and its pressure is a further axis of its device.
//! A connection of our own follows that axis.

use std::{
    collections::VecDeque,
    error::Error,
    sync::{Arc, Mutex},
};

use egui::Event;
use rustc_hash::FxHashMap;
use x11rb::{
    connection::Connection,
    protocol::{
        Event as XEvent,
        xinput::{ConnectionExt as _, Device, EventMask, Fp3232, RawButtonPressEvent, XIEventMask},
        xproto::ConnectionExt as _,
    },
    rust_connection::RustConnection,
};

use super::touch;

/// More than the slowest frame has pointer events.
const MOST_KEPT: usize = 1024;

/// One for each movement of the pointer, from the oldest. A mouse has none.
#[derive(Clone, Default)]
pub struct Pressures {
    recent: Arc<Mutex<VecDeque<Option<f32>>>>,
    /// Whether the last that was reported was a pen's.
    was_pen: bool,
}

/// A device's axis of pressure.
#[derive(Clone, Copy)]
struct Axis {
    number: u32,
    least: f32,
    most: f32,
}

fn to_float(Fp3232 { integral, frac }: Fp3232) -> f32 {
    integral as f32 + frac as f32 / 2f32.powi(32)
}

impl Axis {
    fn of(connection: &RustConnection, device: u16, label: u32) -> Option<Self> {
        let devices = connection.xinput_xi_query_device(device).ok()?.reply().ok()?.infos;
        let axis = devices
            .iter()
            .flat_map(|info| &info.classes)
            .filter_map(|class| class.data.as_valuator())
            .find(|axis| axis.label == label)?;
        Some(Self { number: axis.number.into(), least: to_float(axis.min), most: to_float(axis.max) })
            .filter(|axis| axis.least < axis.most)
    }

    /// An event has values only for the axes in its mask.
    fn read(self, event: &RawButtonPressEvent) -> Option<f32> {
        let has = |axis: u32| {
            event.valuator_mask.get(axis as usize / 32).is_some_and(|word| word >> (axis % 32) & 1 != 0)
        };
        let value = event
            .axisvalues
            .get((0..self.number).filter(|&axis| has(axis)).count())
            .filter(|_| has(self.number))?;
        Some(((to_float(*value) - self.least) / (self.most - self.least)).clamp(0.0, 1.0))
    }
}

impl Pressures {
    pub fn listen() -> Result<Self, Box<dyn Error>> {
        let (connection, screen) = RustConnection::connect(None)?;
        // From 2.1 on, raw events come even while a drag holds the pointer.
        connection.xinput_xi_query_version(2, 1)?.reply()?;
        let label = connection.intern_atom(false, b"Abs Pressure")?.reply()?.atom;
        let masks = [
            EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![XIEventMask::RAW_MOTION] },
            EventMask { deviceid: Device::ALL.into(), mask: vec![XIEventMask::HIERARCHY] },
        ];
        connection.xinput_xi_select_events(connection.setup().roots[screen].root, &masks)?.check()?;

        let pressures = Self::default();
        let (recent, mut axes) = (Arc::clone(&pressures.recent), FxHashMap::default());
        std::thread::spawn(move || {
            while let Ok(event) = connection.wait_for_event() {
                let XEvent::XinputRawMotion(event) = event else {
                    // A device has come or gone, and its number may be another's now.
                    axes.clear();
                    continue;
                };
                let axis = *axes
                    .entry(event.sourceid)
                    .or_insert_with(|| Axis::of(&connection, event.sourceid, label));
                let mut recent = recent.lock().expect("no holder panics");
                let pressure =
                    axis.map(|axis| axis.read(&event).or(recent.back().copied().flatten()).unwrap_or(0.0));
                if recent.len() == MOST_KEPT {
                    recent.pop_front();
                }
                recent.push_back(pressure);
            }
        });
        Ok(pressures)
    }

    /// The last movement of a frame goes with the last pressure, and so on backwards.
    pub fn add_events(&mut self, events: &mut Vec<Event>) {
        let recent = self.recent.lock().expect("no holder panics");
        let mut moves = events.iter().filter(|event| matches!(event, Event::PointerMoved(_))).count();
        for event in std::mem::take(events) {
            if let Event::PointerMoved(pos) = event {
                let pressure = recent.get(recent.len().saturating_sub(moves)).copied().flatten();
                if std::mem::replace(&mut self.was_pen, pressure.is_some()) || pressure.is_some() {
                    events.push(touch(pos, pressure));
                }
                moves -= 1;
            }
            events.push(event);
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::Pos2;

    use super::*;

    #[test]
    fn pressure_is_found_among_the_axes_that_an_event_has() {
        let axis = Axis { number: 2, least: 0.0, most: 2048.0 };
        let event = |mask: u32, values: &[i32]| RawButtonPressEvent {
            valuator_mask: vec![mask],
            axisvalues: values.iter().map(|&integral| Fp3232 { integral, frac: 0 }).collect(),
            ..Default::default()
        };
        let read = [event(0b1111, &[7, 8, 512, 9]), event(0b110, &[8, 1024]), event(0b1011, &[7, 8, 9])]
            .map(|event| axis.read(&event));
        assert_eq!(read, [Some(0.25), Some(0.5), None]);
    }

    #[test]
    fn each_move_gets_its_own_pressure_until_the_mouse_takes_over() {
        let mut pressures = Pressures::default();
        pressures.recent.lock().unwrap().extend([Some(0.9), Some(0.2), Some(0.6), None, None]);
        let (at, moved) = (Pos2::ZERO, Event::PointerMoved(Pos2::ZERO));
        let mut events = vec![moved.clone(); 4];
        pressures.add_events(&mut events);
        let [light, firm, gone] = [Some(0.2), Some(0.6), None].map(|pressure| touch(at, pressure));
        assert_eq!(events, [light, moved.clone(), firm, moved.clone(), gone, moved.clone(), moved]);
    }
}
