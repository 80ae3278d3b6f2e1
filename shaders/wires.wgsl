// A mesh's edges, as lines one pixel wide.

// Whether the section planes may cross them.
override CLIPPED: bool;

// They are brought so many pixels nearer, so that their own faces do not hide them.
const LIFT = 1.5;

// Edges shorter than so many pixels fade, or a dense mesh would be all ink.
const SPARSE = 12.0;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) strength: f32,
}

@vertex
fn vertex(@location(0) position: vec3f) -> Varyings {
    let seen = (model.view_from_cube * vec4f(position, 1.0)).xyz;
    let pixel = dot(model.pixel_size, vec2f(1.0, -seen.z));
    let lifted = position + (vec4f(to_eye(position) * LIFT * pixel, 0.0) * model.view_from_cube).xyz;
    return Varyings(model.clip_from_cube * vec4f(lifted, 1.0), position, clamp(model.edge_length / (SPARSE * abs(pixel)), 0.03, 1.0));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    if CLIPPED && is_cut_away(in.position) {
        discard;
    }
    return select(vec4f(0.0, 0.0, 0.0, 0.6 * in.strength), vec4f(frame.ink.rgb, 0.9 * in.strength), SHADING == WIREFRAME);
}
