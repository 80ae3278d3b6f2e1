// Triangles of one colour each, whose corners come in clip space.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@location(0) clip: vec4f, @location(1) color: vec4f) -> Varyings {
    return Varyings(clip, color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return in.color;
}
