//! All bricks that a stroke has come to.

use super::wet_brick::WetBrick;
use crate::tree::BrickId;

/// A stroke's bricks by their ids. Those that it meets together have ids that lie close, so it keeps them in pages.
#[derive(Default)]
pub struct WetBricks {
    pages: Vec<Vec<Option<Box<WetBrick>>>>,
    /// With the ones that are lent.
    pub ids: Vec<BrickId>,
}

impl WetBricks {
    const PAGE: usize = 256;

    pub fn get(&self, id: BrickId) -> Option<&WetBrick> {
        self.pages.get(id.index() / Self::PAGE)?.get(id.index() % Self::PAGE)?.as_deref()
    }

    #[inline]
    fn slot(&mut self, id: BrickId) -> &mut Option<Box<WetBrick>> {
        if self.pages.len() <= id.index() / Self::PAGE {
            self.pages.resize_with(id.index() / Self::PAGE + 1, Vec::new);
        }
        let page = &mut self.pages[id.index() / Self::PAGE];
        if page.is_empty() {
            page.resize_with(Self::PAGE, || None);
        }
        &mut page[id.index() % Self::PAGE]
    }

    /// They have to be given back before they are lent again.
    pub fn lend(&mut self, ids: &[BrickId]) -> Vec<(BrickId, Box<WetBrick>)> {
        let lend = |&id: &BrickId| {
            let wet = self.slot(id).take();
            self.ids.extend(wet.is_none().then_some(id));
            (id, wet.unwrap_or_default())
        };
        ids.iter().map(lend).collect()
    }

    /// It keeps one that it has already.
    pub fn offer(&mut self, id: BrickId, wet: Box<WetBrick>) {
        if let slot @ None = self.slot(id) {
            *slot = Some(wet);
            self.ids.push(id);
        }
    }

    pub fn give_back(&mut self, lent: Vec<(BrickId, Box<WetBrick>)>) {
        lent.into_iter().for_each(|(id, wet)| *self.slot(id) = Some(wet));
    }
}
