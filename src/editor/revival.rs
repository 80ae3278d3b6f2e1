//! Going on when the GPU has failed. All that was on it follows from the document, but for wet liquid.

use super::{CommandError, Display, Editor, Liquid};
use crate::gpu::{Gpu, GpuError};

impl Editor {
    /// Draws on a window's GPU from now on. If that fails, it is for the window to bring another.
    pub fn use_gpu(&mut self, gpu: Gpu) {
        _ = self.drop_display();
        let display = self.display.insert(Display::new(gpu));
        if let Some(workspace) = &mut self.workspace {
            display.show(self.settings.upload(display.gpu(), &mut workspace.document));
        }
        self.has_a_window = true;
    }

    pub fn gpu_failure(&self) -> Option<GpuError> {
        self.display.as_ref()?.gpu().check().err()
    }

    /// Lets go of a GPU that has failed, so that the next picture opens another. Returns whether there was one.
    pub(super) fn drop_failed_gpu(&mut self) -> Result<bool, CommandError> {
        let failed = !self.has_a_window && self.gpu_failure().is_some();
        if failed {
            self.drop_display()?;
        }
        Ok(failed)
    }

    /// It is an error that liquid has to go back to an earlier moment.
    fn drop_display(&mut self) -> Result<(), CommandError> {
        if let (Some(GpuError::OutOfMemory), Ok(stats)) = (self.gpu_failure(), self.stats()) {
            self.settings.gpu_budget =
                (self.settings.gpu_budget.min(stats.gpu_bytes) / 2).max(super::apply::LEAST_GPU_BUDGET);
        }
        self.display = None;
        let Some(liquid) = self
            .workspace
            .as_mut()
            .map(|workspace| &mut workspace.liquid)
            .filter(|liquid| liquid.run.is_some())
        else {
            return Ok(());
        };
        let (is_current, version) = (liquid.kept_version == liquid.version, liquid.version + 1);
        *liquid = Liquid::new(std::mem::take(&mut liquid.spill));
        (liquid.version, liquid.kept_version) = (version, version);
        is_current.ok_or(CommandError::LiquidLost)
    }
}
