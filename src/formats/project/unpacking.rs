//! Chunks as records again, within a memory budget, and what becomes of damage.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

use super::*;
use crate::{formats::Fault, layers::Room};

pub fn damaged(how: impl Into<String>) -> Fault {
    Fault::Damaged(how.into())
}

pub struct Unpacker<'a> {
    chunks: &'a [String],
    room: Room,
    taken: AtomicUsize,
    /// In a rescue, what was damaged and left out.
    losses: Option<Mutex<Vec<String>>>,
}

impl<'a> Unpacker<'a> {
    pub fn new(chunks: &'a [String], room: Room, rescues: bool) -> Self {
        Self { chunks, room, taken: AtomicUsize::new(0), losses: rescues.then(Mutex::default) }
    }

    pub fn into_losses(self) -> Vec<String> {
        self.losses.map_or_default(|losses| losses.into_inner().expect("no holder panics"))
    }

    /// Damage ends the reading, unless this is a rescue, which goes on without that piece.
    pub fn spare<T>(&self, piece: Result<T, Fault>) -> Result<Option<T>, Fault> {
        match (piece, &self.losses) {
            (Err(Fault::Damaged(how)), Some(losses)) => {
                losses.lock().expect("no holder panics").push(how);
                Ok(None)
            }
            (piece, _) => piece.map(Some),
        }
    }

    pub fn rescues(&self) -> bool {
        self.losses.is_some()
    }

    /// The same for a rule that must hold.
    pub fn check(&self, holds: bool, otherwise: impl Into<String>) -> Result<(), Fault> {
        self.spare(holds.ok_or_else(|| damaged(otherwise))).map(drop)
    }

    /// The records of each chunk in a run; none for one that a rescue has lost. Once they are in a document
    /// they take at least `growth` times their size.
    pub fn groups<Record: Pod + Send>(
        &self,
        Chunks(first, count): Chunks,
        what: &str,
        growth: usize,
    ) -> Result<Vec<Option<Vec<Record>>>, Fault> {
        let chunks = self.chunks.get(first..first.saturating_add(count));
        let chunks = chunks.ok_or_else(|| damaged(format!("chunks of {what} are missing")))?;
        let bytes = chunks.iter().map(|text| growth * chunk::unpacked_bytes(text)).sum();
        let taken = self.taken.fetch_add(bytes, Ordering::Relaxed) + bytes;
        Fault::ensure_room("it", taken, self.room.bytes)?;
        let decoded: Vec<_> = chunks.par_iter().map(|text| chunk::decode(text)).collect();
        let named = (first..).zip(decoded).map(|(index, records)| {
            records.map_err(|fault| damaged(format!("chunk {index}, of {what}, {fault}")))
        });
        named.map(|records| self.spare(records)).collect()
    }

    /// All that are not lost, in one list.
    pub fn records<Record: Pod + Send>(
        &self,
        chunks: Chunks,
        what: &str,
        growth: usize,
    ) -> Result<Vec<Record>, Fault> {
        Ok(self.groups(chunks, what, growth)?.into_iter().flatten().collect::<Vec<_>>().concat())
    }
}
