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

// A volume's coarser levels mix in what lies before and behind the plane, so its paint would fade
// as it recedes. The finest level is read instead, at up to 4×4 places across the pixel.
fn look_up_in_plane(position: vec3f, across: vec3f, down: vec3f) -> vec4f {
    let texels = vec2f(length(across), length(down)) * resolution(tree.finest);
    let taps = vec2u(clamp(round(texels), vec2f(1.0), vec2f(4.0)));
    var sum = vec4f(0.0);
    var tap = 0u;
    loop {
        let within = (vec2f(vec2u(tap % taps.x, tap / taps.x)) + 0.5) / vec2f(taps) - 0.5;
        sum += filter_level(tree.finest, position + within.x * across + within.y * down, 0u);
        tap++;
        continuing {
            break if tap == taps.x * taps.y;
        }
    }
    return sum / f32(tap);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let across = dpdx(in.position);
    let down = dpdy(in.position);
    // Lines a point wide, which fade as they crowd together.
    let per_point = max(length(vec2f(dpdx(in.hatch), dpdy(in.hatch))), 1e-9) * frame.pixels_per_point;
    let ink = saturate(1.0 - abs(in.hatch - round(in.hatch)) / per_point) * saturate(1.5 - 4.0 * per_point);
    var paint = vec4f(0.0);
    if shows_paint() {
        paint = look_up_in_plane(in.position, across, down);
    }
    let under = select(in.color.rgb, model.base_color.rgb, SHADING == UNPAINTED);
    let plain = shade(paint.rgb + paint.a * under, f32(tree.finest), in.position, in.normal);
    let color = mix(plain, select(vec3f(0.0), frame.ink.rgb, SHADING >= LINES), 0.55 * ink);
    return vec4f(with_cursor(color, in.position, across, down), in.color.a);
}
