// A skin that is small on screen, whose paint is read from a baked texture.

@group(3) @binding(0) var mipmaps: texture_2d<f32>;
@group(3) @binding(1) var trilinear: sampler;
// The level of the tree whose texels are as large as the first mipmap's pixels.
@group(3) @binding(2) var<uniform> first_level: vec4f;

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec4f, @location(2) uv: vec2f) -> Varyings {
    return place(position, normal.xyz, uv);
}

// The mipmap is chosen as the tree's level is, so that the two look alike.
fn paint_at(in: Varyings, position: vec3f, across: vec3f, down: vec3f, side: f32) -> vec4f {
    let level = footprint_level(across, down);
    return vec4f(textureSampleLevel(mipmaps, trilinear, in.uv / in.at_centroid.w, first_level.x - level).rgb, level);
}
