// The gradient behind the models, at the far plane.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Varyings(vec4f(2.0 * corner - 1.0, 0.0, 1.0), mix(frame.backdrop_bottom, frame.backdrop_top, corner.y));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color, 1.0) * frame.backdrop_alpha;
}
