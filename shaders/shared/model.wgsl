// What the skin and the caps of one model share: its place, its lighting and the brush's outline.

// `Shading` in `src/render/shading.rs`.
override SHADING: u32;
const UNLIT = 1u;
const STEPS = 2u;
const LOD = 3u;
const BRICKS = 4u;
const DETAIL = 5u;
const FILAMENTS = 6u;
const CLAY = 7u;
const UNPAINTED = 8u;
const BACK_FACES = 9u;
const X_RAY = 10u;
const WIREFRAME = 11u;
// And those after it.
const LINES = 13u;

// Whether a skin's shader is to seem to discard. `src/render/surface.rs` says why.
override LATE_DEPTH = false;

struct Model {
    clip_from_cube: mat4x4f,
    // Its unit is the cube's side.
    view_from_cube: mat4x4f,
    // A column for each section plane, which gives the height above it.
    planes: mat3x4f,
    // The brush's sphere, in the cube. The radius is below zero when there is none.
    cursor_center: vec3f,
    cursor_radius: f32,
    // Where the brush begins to fade.
    cursor_core: f32,
    // Whether a point is cut away only when it is above all planes.
    corner: u32,
    // In the cube: at the eye, and how it grows with depth.
    pixel_size: vec2f,
    // Of the skin where it has no paint, in linear light.
    base_color: vec3f,
    // In the cube, for the wires.
    edge_length: f32,
}

@group(1) @binding(0) var<uniform> model: Model;

fn shows_paint() -> bool {
    return SHADING != CLAY && SHADING < LINES;
}

// DirectX 12 has no clip distances, so fragments ask this.
fn is_cut_away(position: vec3f) -> bool {
    let above = vec4f(position, 1.0) * model.planes > vec3f(0.0);
    return select(any(above), all(above), model.corner != 0u);
}

// In view space, from a point of the cube.
fn to_eye(position: vec3f) -> vec3f {
    return normalize(mix(vec3f(0.0, 0.0, 1.0), -(model.view_from_cube * vec4f(position, 1.0)).xyz, frame.perspective));
}

// The sRGB values of a point of the cube, given its colour, the level that was read, and its normal
// in view space.
fn shade(paint: vec3f, level: f32, position: vec3f, normal: vec3f) -> vec3f {
    if SHADING >= LINES {
        return frame.backdrop_top;
    }
    var color = paint;
    switch SHADING {
        case STEPS: { color = heat(log2(f32(lookup_steps)) / 6.0); }
        case LOD: { color = heat((f32(tree.finest) - level) / 6.0); }
        case BRICKS: { color = brick_color(position, u32(round(level))); }
        case DETAIL: {
            let finer = f32(leaf_level(position, f32(tree.finest)) - tree.base);
            color = mix(color, heat(finer / 5.0), 0.55 * saturate(finer));
        }
        case FILAMENTS: { color = nearest_filament(paint); }
        case CLAY: { color = vec3f(0.62, 0.42, 0.3); }
        case UNPAINTED: {
            let gaps = abs(sqrt(paint) - sqrt(model.base_color));
            color = mix(vec3f(1.0, 0.0, 0.7), paint, smoothstep(0.004, 0.02, max(gaps.r, max(gaps.g, gaps.b))));
        }
        default: {}
    }
    if SHADING != UNLIT {
        color = light(color, normalize(normal), to_eye(position));
    }
    return encode_srgb(color);
}

// Draws where the brush's sphere cuts the surface: a light line edged with dark, which shows on
// any paint, and a faint one round the core.
fn with_cursor(srgb: vec3f, position: vec3f, across: vec3f, down: vec3f) -> vec3f {
    let offset = position - model.cursor_center;
    let distance = max(length(offset), 1e-9);
    let per_point = length(vec2f(dot(offset, across), dot(offset, down))) / distance * frame.pixels_per_point;
    let gaps = abs(distance - vec2f(model.cursor_radius, model.cursor_core));
    // On steep surfaces the first-order distance in points is far too small, so it is bounded.
    let points = gaps / clamp(per_point, 1e-9, 0.25 * abs(model.cursor_radius));
    let shown = f32(model.cursor_radius > 0.0);
    let edged = mix(srgb, vec3f(0.0), shown * 0.55 * saturate(2.2 - points.x));
    return mix(edged, vec3f(1.0), shown * max(saturate(1.2 - points.x), 0.3 * saturate(1.0 - points.y)));
}

// A twin of `oklab` in `src/bake/filaments.rs`.
fn oklab(linear: vec3f) -> vec3f {
    let cones = mat3x3f(0.412221, 0.211903, 0.088302, 0.536333, 0.6807, 0.281719, 0.051446, 0.107397, 0.629979);
    let lab = mat3x3f(0.210454, 1.977998, 0.025904, 0.793618, -2.428592, 0.782772, -0.004072, 0.450594, -0.808676);
    return lab * pow(max(cones * linear, vec3f(1e-9)), vec3f(1.0 / 3.0));
}

// With no filaments it is the paint itself.
fn nearest_filament(paint: vec3f) -> vec3f {
    let wanted = oklab(paint);
    var best = vec4f(paint, 1e9);
    for (var index = 0u; index < frame.filament_count; index++) {
        let filament = frame.filaments[index].rgb;
        let gap = distance(oklab(filament), wanted);
        best = select(best, vec4f(filament, gap), gap < best.a);
    }
    return best.rgb;
}

// From blue through green and yellow to red. `src/ui/inspector.rs` draws the same scale.
fn heat(share: f32) -> vec3f {
    let t = 3.0 * saturate(share);
    return decode_srgb(0.15 + 0.8 * saturate(vec4f(t - 1.0, min(t, 3.0 - t), 1.0 - t, 0.0))).rgb;
}

// A random colour for each brick that is present, and grey elsewhere.
fn brick_color(position: vec3f, level: u32) -> vec3f {
    let brick = vec3u(position * resolution(level)) >> vec3u(3u);
    let mixed = dot(brick, vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du)) + level;
    let random = unpack4x8unorm((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du).gba;
    return select(vec3f(0.25), 0.05 + 0.9 * random * random, kind(walk(level, brick)) >= BRICK);
}
