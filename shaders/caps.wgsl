// A cap: the model's interior, where the stencil says that the plane is inside the solid.

struct Vertex {
    @location(0) position: vec3f,
    // The plane's, on the eye's side.
    @location(1) normal: vec3f,
    // The part's own colour in linear light, and the cap's opacity.
    @location(2) color: vec4f,
    // Hatching lies where this is a whole number.
    @location(3) hatch: f32,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) hatch: f32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let turned = model.view_from_cube * vec4f(in.normal, 0.0);
    return Varyings(model.clip_from_cube * vec4f(in.position, 1.0), in.position, turned.xyz, in.color, in.hatch);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let across = dpdx(in.position);
    let down = dpdy(in.position);
    // Lines a point wide, which fade as they crowd together.
    let per_point = max(length(vec2f(dpdx(in.hatch), dpdy(in.hatch))), 1e-9) * frame.pixels_per_point;
    let ink = saturate(1.0 - abs(in.hatch - round(in.hatch)) / per_point) * saturate(1.5 - 4.0 * per_point);
    let color = shade(in.position, across, down, in.normal, in.color.rgb) * (1.0 - 0.55 * ink);
    return vec4f(with_cursor(color, in.position, across, down), in.color.a);
}
