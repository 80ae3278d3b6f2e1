// One triangle that covers the screen.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0, 0.0, 1.0);
}
