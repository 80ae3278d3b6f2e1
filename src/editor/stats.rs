//! What the paint takes, in the document and on the GPU.

use serde::Serialize;

use super::{CommandError, Editor};
use crate::{gpu::Nodes, layers::Canvas};

/// Sums over all models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats {
    /// N.
    pub branching: u32,
    /// Nodes on the longest way to a brick.
    pub depth: u32,
    pub nodes: usize,
    /// Cells of those nodes that hold a child or a brick.
    pub occupied_cells: usize,
    /// In the composite, on all levels.
    pub bricks: usize,
    pub texels: usize,
    /// Masks, normals, layers and the composite.
    pub paint_bytes: usize,
    pub history_bytes: usize,
    /// The pools and the meshes.
    pub gpu_bytes: u64,
    /// To the pools, since the editor started.
    pub uploaded_bytes: u64,
    /// Submitted for the last picture.
    pub drawn_triangles: usize,
}

impl Stats {
    fn count(&mut self, canvas: &Canvas, nodes: &Nodes) {
        self.depth = self.depth.max(nodes.branching().depth(canvas.detail().deepest()));
        self.nodes += nodes.count();
        self.occupied_cells += nodes.occupied_cells();
        for (_, brick) in canvas.bricks() {
            self.bricks += 1;
            self.texels += brick.texels();
        }
        self.paint_bytes += canvas.bytes();
    }
}

impl Editor {
    pub fn stats(&self) -> Result<Stats, CommandError> {
        let (document, branching) = (self.document()?, self.settings.branching);
        let history_bytes = document.history().bytes();
        let mut stats = Stats { branching: branching.side(), history_bytes, ..Stats::default() };
        for id in document.canvas_ids() {
            let canvas = document.canvas(id);
            if let Some(display) = &self.display {
                let model = &display.models()[id.model];
                stats.count(canvas, model.mirror(id.inside).nodes());
                stats.gpu_bytes += model.mirror(id.inside).bytes()
                    + model.geometry.as_ref().filter(|_| !id.inside).map_or(0, |geometry| geometry.bytes());
                stats.drawn_triangles = display.effort().triangles;
                stats.uploaded_bytes = display.uploaded_bytes();
            } else {
                let mut nodes = Nodes::new(branching, canvas.composite().background());
                canvas.bricks().for_each(|(_, brick)| nodes.set(brick.key, Some(0), brick.wall));
                stats.count(canvas, &nodes);
            }
        }
        Ok(stats)
    }
}
