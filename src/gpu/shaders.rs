//! The WGSL sources, each joined to the shared files that it uses.

use super::Gpu;

pub struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! shader {
    ($name:literal $(, $shared:literal)*) => {
        Shader {
            name: $name,
            source: concat!(
                $(include_str!(concat!("../../shaders/shared/", $shared, ".wgsl")),)*
                include_str!(concat!("../../shaders/", $name, ".wgsl")),
            ),
        }
    };
}

pub const SCATTER: Shader = shader!("scatter", "pool");
pub const BACKDROP: Shader = shader!("backdrop", "frame");
pub const SURFACE: Shader = shader!("surface", "color", "frame", "pool", "lookup", "studio", "model", "skin");
pub const DISTANT: Shader = shader!("distant", "color", "frame", "pool", "lookup", "studio", "model", "skin");
pub const WIRES: Shader = shader!("wires", "color", "frame", "pool", "lookup", "studio", "model");
pub const CAPS: Shader = shader!("caps", "color", "frame", "pool", "lookup", "studio", "model");
pub const FLAT: Shader = shader!("flat");
pub const LIQUID_STEP: Shader = shader!("liquid_step", "table", "liquid");
pub const LIQUID_SPLAT: Shader = shader!("liquid_splat", "frame", "table", "liquid");
pub const LIQUID_LOOK: Shader = shader!("liquid_look", "screen", "color", "studio");
pub const RESOLVE: Shader = shader!("resolve", "screen");

impl Shader {
    pub fn compile(&self, gpu: &Gpu) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source.into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.name), source })
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::{front::wgsl, valid};

    use super::*;

    #[test]
    fn every_shader_is_valid_with_no_optional_capability() {
        let all = [
            SCATTER,
            BACKDROP,
            SURFACE,
            DISTANT,
            WIRES,
            CAPS,
            FLAT,
            LIQUID_STEP,
            LIQUID_SPLAT,
            LIQUID_LOOK,
            RESOLVE,
        ];
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
        assert_eq!(folder.filter(|entry| entry.as_ref().unwrap().path().is_file()).count(), all.len());
        for Shader { name, source } in all {
            let module =
                wgsl::parse_str(source).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
            let mut validator =
                valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::default());
            validator.validate(&module).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
        }
    }
}
