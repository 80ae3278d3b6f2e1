// A model's painted skin. The shader that uses it gives a vertex stage, and `paint_at`.

// Whether the section planes may cross these triangles.
override CLIPPED: bool;

struct Varyings {
    @builtin(position) clip: vec4f,
    // With several samples a pixel's centre may miss the triangle, but its centroid never does.
    // Mesa's software driver corrects for perspective at the centre even so, which scales the
    // position off the surface. The fourth number, 1 at each vertex, is scaled alike and undoes that.
    @location(0) @interpolate(perspective, centroid) at_centroid: vec4f,
    // Centroids are unevenly spaced, so derivatives are taken of this one.
    @location(1) at_center: vec3f,
    // In the cube.
    @location(2) @interpolate(perspective, centroid) normal: vec3f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
}

fn place(position: vec3f, normal: vec3f, uv: vec2f) -> Varyings {
    return Varyings(model.clip_from_cube * vec4f(position, 1.0), vec4f(position, 1.0), position, normal, uv);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let position = in.at_centroid.xyz / in.at_centroid.w;
    let across = dpdx(in.at_center);
    let down = dpdy(in.at_center);
    if (CLIPPED && is_cut_away(position)) || (LATE_DEPTH && in.clip.x < 0.0) {
        discard;
    }
    let side = select(-1.0, 1.0, front);
    var paint = vec4f(0.0);
    if SHADING == BACK_FACES && !front {
        paint = vec4f(1.0, 0.03, 0.02, 0.0);
    } else if shows_paint() {
        paint = paint_at(in, position, across, down, side);
    }
    let turned = (model.view_from_cube * vec4f(in.normal * side, 0.0)).xyz;
    // As in a real X-ray, a wall that is seen along its length is the densest.
    let slant = 1.0 - abs(dot(normalize(turned), to_eye(position)));
    let alpha = select(1.0, 0.22 + 0.6 * slant * slant, SHADING == X_RAY);
    return vec4f(with_cursor(shade(paint.rgb, paint.a, position, turned), position, across, down), alpha);
}
