// Each cell of the state map as a soft disc on the surface, added up on screen.

struct Scene {
    clip_from_cube: mat4x4f,
    view_from_cube: mat4x4f,
    // A cell's side in the cube, and a disc's radius in cells.
    cell: f32,
    radius: f32,
    // As in `Look`.
    trace: f32,
    density: f32,
}

@group(1) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(1) var depths: texture_depth_multisampled_2d;
@group(1) @binding(2) var<storage, read> places: array<vec4u>;
@group(1) @binding(3) var grounds: Table;
@group(1) @binding(4) var states: Table;
@group(1) @binding(5) var<storage, read> stains: array<vec4u>;

struct Varyings {
    @builtin(position) clip: vec4f,
    // From the disc's middle, in radii: on the disc, and in view space.
    @location(0) offset: vec4f,
    // The surface that is drawn there must lie between these depths to be the disc's own.
    @location(1) @interpolate(linear) own_depths: vec2f,
    @location(2) @interpolate(flat) tint: vec4f,
    // Its thickness in all, how high it stands, and how wet it is.
    @location(3) @interpolate(flat) amounts: vec3f,
    @location(4) @interpolate(flat) normal: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let cell = index / 3u;
    // A triangle round the disc.
    let corner = array(vec2f(-1.74, -1.0), vec2f(1.74, -1.0), vec2f(0.0, 2.0))[index % 3u];
    let center = bitcast<vec3f>(places[cell].xyz);
    let packed = unpack4x8snorm(places[cell].w);
    let normal = normalize(packed.xyz + 1e-6);
    let right = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.7)));
    let aside = right * corner.x + cross(normal, right) * corner.y;
    let position = vec4f(center + aside * scene.radius * scene.cell, 1.0);

    let to_eye = normalize(mix(vec3f(0.0, 0.0, 1.0), -(scene.view_from_cube * vec4f(center, 1.0)).xyz, frame.perspective));
    let turned = (scene.view_from_cube * vec4f(normal, 0.0)).xyz;
    let facing = dot(turned, to_eye);
    let slack = vec4f((vec4f(to_eye, 0.0) * scene.view_from_cube).xyz * 1.2 * scene.cell / max(abs(facing), 0.15), 0.0);
    let behind = scene.clip_from_cube * (position - slack);
    let in_front = scene.clip_from_cube * (position + slack);

    let area = unpack_ground(record(grounds, cell)).area;
    let state = record(states, cell);
    let stain = stains[cell];
    let thickness = vec2f(vec2u(state.x, stain.x)) / (UNIT * max(area, 0.1));
    let all = thickness.x + thickness.y;
    let color = mix(color_of(stain.y, stain.z), color_of(state.z, state.w), thickness.x / (thickness.x + min(thickness.y, 0.2 * scene.trace) + 1e-9));
    let wet = saturate(2.0 * thickness.x / scene.trace);
    // The other side of a wall is not this cell's, unless the wall is a sheet.
    let shown = area > 0.0 && (facing > -0.1 || packed.w != 0.0);
    return Varyings(
        select(vec4f(0.0, 0.0, -1.0, 1.0), scene.clip_from_cube * position, shown),
        vec4f(corner, (scene.view_from_cube * vec4f(aside, 0.0)).xy),
        vec2f(behind.z / behind.w, in_front.z / in_front.w),
        vec4f(color, 1.0) * saturate(all / scene.trace),
        vec3f(min(all, 50.0), 0.45 * wet + 1.5 * thickness.x / (0.6 + thickness.x), wet),
        turned.xy * select(1.0, sign(facing), packed.w != 0.0),
    );
}

struct Sums {
    @location(0) tint: vec4f,
    @location(1) amounts: vec4f,
    // The normal as it is tilted by the height's gradient, and the weights' own gradient.
    @location(2) slopes: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Sums {
    let depth = textureLoad(depths, vec2u(in.clip.xy), 0);
    // That sample is not at the pixel's centre.
    let own = in.own_depths + vec2f(-0.5, 0.5) * fwidth(in.own_depths);
    let falloff = saturate(1.0 - dot(in.offset.xy, in.offset.xy)) * f32(depth >= own.x && depth <= own.y);
    let weight = falloff * falloff;
    let descent = 4.0 * falloff * in.offset.zw / scene.radius;
    return Sums(in.tint * weight, vec4f(in.amounts, 1.0) * weight, vec4f(in.normal * weight + in.amounts.y * descent, descent));
}
