// What all passes of a frame share. `src/render/renderer.rs` fills it.

struct Frame {
    // sRGB values.
    backdrop_top: vec3f,
    // 1, or 0 for an orthographic camera.
    perspective: f32,
    backdrop_bottom: vec3f,
    // Device pixels to a point of the interface.
    pixels_per_point: f32,
    // The sRGB values that show on the backdrop.
    ink: vec4f,
    // In linear light.
    filaments: array<vec4f, 15>,
    filament_count: u32,
    backdrop_alpha: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
