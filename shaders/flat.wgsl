// Triangles of one colour each, whose corners come in clip space.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // Dashes to a pixel, in x and in y. Going by the pixel keeps them in step from one short line to the next.
    @location(1) @interpolate(flat) dashes: vec2f,
}

@vertex
fn vertex(@location(0) clip: vec4f, @location(1) color: vec4f, @location(2) dashes: vec4f) -> Varyings {
    return Varyings(clip, color, dashes.xy);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color.rgb, in.color.a * f32(fract(dot(in.clip.xy, in.dashes)) < 0.6));
}
