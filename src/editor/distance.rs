//! Baking textures for the models that are small on screen, one at a time and in the background.

use std::sync::{
    Arc,
    mpsc::{self, Receiver, TryRecvError},
};

use image::RgbaImage;

use crate::{
    bake::Distant,
    document::Document,
    gpu::Gpu,
    mesh::Mesh,
    render::{DistantSkin, Frame, Geometry, ModelOnGpu},
};

/// About what a compact model's atlas has. It says whether one is worth making.
const USUAL_DENSITY: f32 = 450.0;

#[derive(Default)]
pub struct Oven {
    baking: Option<Baking>,
    /// Those that have no atlas, being in too many pieces, or whose baking failed.
    hopeless: Vec<Mesh>,
}

struct Baking {
    mesh: Mesh,
    paint_version: u64,
    /// The atlas and its geometry, if those had to be made, and the mipmaps, unless the atlas proved too coarse for now.
    result: Receiver<(Option<DistantSkin>, Option<Vec<RgbaImage>>)>,
}

impl Oven {
    pub fn is_busy(&self) -> bool {
        self.baking.is_some()
    }

    /// Takes in what is ready, and begins the next that a frame could use.
    pub fn tend(&mut self, gpu: &Gpu, frame: &Frame, document: &Document, models: &mut [ModelOnGpu]) {
        if let Some(baking) = self.baking.take() {
            let model = models.iter_mut().find(|model| model.mesh.has_the_shape_of(&baking.mesh));
            match (baking.result.try_recv(), model) {
                (Err(TryRecvError::Empty), _) => return self.baking = Some(baking),
                (Err(TryRecvError::Disconnected), _) => self.hopeless.push(baking.mesh),
                (Ok((new, mipmaps)), Some(model)) => {
                    let treatments = model.geometry.as_ref().map(|geometry| &geometry.treatments);
                    model.distant = new
                        .filter(|new| Some(&new.geometry.treatments) == treatments)
                        .or(model.distant.take());
                    let mipmaps = mipmaps.filter(|_| model.paint_version == baking.paint_version);
                    if let Some((distant, mipmaps)) = model.distant.as_mut().zip(mipmaps) {
                        distant.set_mipmaps(gpu, &mipmaps);
                    }
                }
                (Ok(_), None) => {}
            }
        }
        self.hopeless.retain(|mesh| models.iter().any(|model| model.mesh.has_the_shape_of(mesh)));
        let is_due = |(index, model): &(usize, &ModelOnGpu)| {
            let (skin, density) = (
                &document.models()[*index].skin,
                model.distant.as_ref().map_or(USUAL_DENSITY, |own| own.atlas.density),
            );
            // With no paint, the tree is as quick.
            skin.painted_bricks() > 0
                && model.distant.as_ref().is_none_or(|own| own.texture.is_none())
                && DistantSkin::suits(density, frame, skin.tree().mesh().fit())
                && !self.hopeless.iter().any(|mesh| mesh.has_the_shape_of(&model.mesh))
        };
        let Some((index, model)) = models.iter().enumerate().find(is_due) else { return };
        let (skin, cutaway) = (document.models()[index].skin.clone(), document.cutaway(index).clone());
        let (gpu, known, (sender, result)) =
            (gpu.holding(), model.distant.as_ref().map(|own| Arc::clone(&own.atlas)), mpsc::channel());
        // On a thread of its own, so that a stroke meanwhile does not queue behind it.
        // If it fails, the model is drawn from its tree as before.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .panic_handler(drop)
            .build()
            .expect("the system has threads to give");
        let frame = *frame;
        pool.spawn(move || {
            let mesh = skin.tree().mesh();
            if let Some(atlas) = known.clone().or_else(|| Distant::new(mesh).map(Arc::new)) {
                let geometry =
                    known.is_none().then(|| Geometry::new(&gpu, mesh, &cutaway, &atlas.uvs, false));
                let mipmaps =
                    DistantSkin::suits(atlas.density, &frame, mesh.fit()).then(|| atlas.mipmaps(&skin));
                _ = sender
                    .send((geometry.map(|geometry| DistantSkin { atlas, geometry, texture: None }), mipmaps));
            }
        });
        self.baking = Some(Baking { mesh: model.mesh.clone(), paint_version: model.paint_version, result });
    }
}
