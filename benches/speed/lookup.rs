//! A picture that is all filtered paint, by the program's lookup and by the chapter's eight walks.

use std::time::Instant;

use glam::{DVec3, UVec3, Vec3};
use octopaint::{
    editor::Editor,
    formats,
    gpu::{Branching, Gpu, Mirror},
    layers::Canvas,
    mesh::Soup,
};
use wgpu::util::DeviceExt;

use super::{Bench, Result, SIZE, Wait};

/// The edges of a slanted square.
const EDGES: [DVec3; 2] = [DVec3::new(0.96, 0.0, 0.28), DVec3::new(-0.0784, 0.96, 0.2688)];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const RUNS: usize = 7;

/// A cell's alpha, as in `shaders/shared/lookup.wgsl`.
const CHILD: u8 = 1;
const CONSTANT: u8 = 2;

/// The chapter's indirection pool: nodes of 2×2×2 cells, down to single texels.
fn octree(gpu: &Gpu, canvas: &Canvas) -> wgpu::TextureView {
    let mut nodes = vec![[[0u8; 4]; 8]];
    for (id, brick) in canvas.bricks().filter(|(_, brick)| brick.key.level() == canvas.level()) {
        let Some(texels) = canvas.composite().get(id) else { continue };
        brick.mask.for_each(|rank, [x, y, z, _]| {
            let texel = brick.key.corner().as_uvec3() + UVec3::new(x.into(), y.into(), z.into());
            let cell = |shift: u8| (texel >> shift & 1).dot(UVec3::new(1, 2, 4)) as usize;
            let mut node = 0;
            for shift in (1..canvas.level().0 + 3).rev() {
                if nodes[node][cell(shift)][3] != CHILD {
                    nodes[node][cell(shift)] = (nodes.len() as u32 | u32::from(CHILD) << 24).to_le_bytes();
                    nodes.push(Default::default());
                }
                node = u32::from_le_bytes(nodes[node][cell(shift)]) as usize & 0xff_ffff;
            }
            let [red, green, blue] = texels.get(rank).rgb().0;
            nodes[node][cell(0)] = [red, green, blue, CONSTANT];
        });
    }
    let size = wgpu::Extent3d {
        width: 512,
        height: 512,
        depth_or_array_layers: 2 * nodes.len().div_ceil(1 << 16) as u32,
    };
    let mut cells = vec![[0; 4]; (size.width * size.height * size.depth_or_array_layers) as usize];
    for (index, &cell) in nodes.as_flattened().iter().enumerate() {
        let [x, y, z] = [0, 1, 2].map(|axis| 2 * ((index / 8) >> (8 * axis) & 0xff) + (index >> axis & 1));
        cells[(z * 512 + y) * 512 + x] = cell;
    }
    let descriptor = texture(
        size,
        wgpu::TextureFormat::Rgba8Uint,
        wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING,
    );
    let octree = gpu.device.create_texture_with_data(
        &gpu.queue,
        &descriptor,
        Default::default(),
        cells.as_flattened(),
    );
    octree.create_view(&Default::default())
}

fn texture(
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    let dimension =
        if size.depth_or_array_layers > 1 { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 };
    wgpu::TextureDescriptor {
        label: Some("lookup"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
    }
}

struct Pass<'a> {
    gpu: &'a Gpu,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pools: wgpu::BindGroup,
}

impl Pass<'_> {
    /// The least seconds, and the picture.
    fn draw(&self, entry: &str, plane: &wgpu::BindGroup) -> Result<(f64, Vec<u8>)> {
        let Self { gpu, module, layout, pools } = self;
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let size = wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 };
        let target = gpu.device.create_texture(&texture(
            size,
            FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        ));
        let (view, mut least) = (target.create_view(&Default::default()), f64::MAX);
        for _ in 0..RUNS {
            let start = Instant::now();
            gpu.run(entry, |encoder| {
                let attachment = wgpu::RenderPassColorAttachment {
                    view: &view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                };
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(attachment)],
                    ..Default::default()
                });
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, plane, &[]);
                pass.set_bind_group(2, pools, &[]);
                pass.draw(0..3, 0..1);
            });
            gpu.wait()?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        let bytes = 4 * SIZE.element_product() as usize;
        let copy = gpu.empty_storage("picture", bytes);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE.x), ..Default::default() };
        gpu.run("read", |encoder| {
            encoder.copy_texture_to_buffer(
                target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &copy, layout },
                size,
            )
        });
        Ok((least, gpu.read(&copy, bytes)?))
    }
}

pub fn lookup(gpu: &Gpu) -> Result {
    let folder = tempfile::tempdir()?;
    let mut bench =
        Bench::new(Editor::new(None), &folder.path().join("plane.obj"), folder.path(), Wait::Frame);
    formats::write_obj(
        &bench.model,
        &Soup::default().with_sheet("plane", [1, 1], |u, v| EDGES[0] * u + EDGES[1] * v),
    )?;
    bench.open()?;
    // The grain leaves no brick uniform.
    bench.script(r#"Gradient(from: (0, 0, 0), to: (1, 1, 0), color: "2980b9", to_color: "f1c40f")"#)?;
    bench.script(
        r#"Brush(color: "c0392b", radius: 2, grain: 0.5, reach: Through), Stroke(points: [(0.5, 0.5, 0.3)])"#,
    )?;
    let mut canvas = bench.editor.document()?.active_model().skin.clone();
    let (mirror, octree) =
        (Mirror::new(gpu, &mut canvas, Branching::default(), u64::MAX), octree(gpu, &canvas));

    let (view_dimension, format) = (wgpu::TextureViewDimension::D3, wgpu::TextureFormat::Rgba8Uint);
    let sampled = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension,
        multisampled: false,
    };
    let stored = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::ReadOnly,
        format,
        view_dimension,
    };
    let own = gpu.layout("plane", wgpu::ShaderStages::FRAGMENT, &[Gpu::UNIFORM, sampled, stored]);
    let source = [
        include_str!("../../shaders/shared/color.wgsl"),
        include_str!("../../shaders/shared/pool.wgsl"),
        include_str!("../../shaders/shared/lookup.wgsl"),
        include_str!("lookup.wgsl"),
    ]
    .concat();
    let pass = Pass {
        gpu,
        module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("lookup"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        }),
        layout: gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("lookup"),
            bind_group_layouts: &[Some(&own), None, Some(&Mirror::layout(gpu))],
            immediate_size: 0,
        }),
        pools: mirror.bind_group(gpu).clone(),
    };
    println!("\nlookup");
    for (name, texels_per_pixel) in
        [("four pixels to a texel", 0.25), ("a pixel to a texel", 0.99), ("blending two levels", 1.4)]
    {
        let [across, down] = EDGES.map(|edge| edge.as_vec3() * texels_per_pixel * canvas.level().texel());
        let middle = canvas.tree().mesh().fit().to_cube((EDGES[0] + EDGES[1]) / 2.0).as_vec3();
        let plane: [Vec3; 3] = [middle - (across * SIZE.x as f32 + down * SIZE.y as f32) / 2.0, across, down];
        let plane = gpu.buffer(
            "plane",
            wgpu::BufferUsages::UNIFORM,
            bytemuck::bytes_of(&plane.map(|vector| vector.extend(0.0))),
        );
        let plane = gpu.bind(
            "plane",
            &own,
            [
                plane.as_entire_binding(),
                wgpu::BindingResource::TextureView(&octree),
                wgpu::BindingResource::TextureView(&octree),
            ],
        );
        let (seconds, picture) = pass.draw("by_bricks", &plane)?;
        bench.note(name, seconds);
        for (name, entry) in [
            ("  eight walks", "by_eight_walks"),
            ("  the same in a storage texture", "by_eight_stored_walks"),
        ] {
            let theirs = pass.draw(entry, &plane)?;
            let gap = picture.iter().zip(theirs.1).map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0);
            println!(
                "{name:<56}{:>9.2} ms, {:.1} x ours; bytes differ by up to {gap}",
                theirs.0 * 1e3,
                theirs.0 / seconds
            );
        }
    }
    Ok(())
}
