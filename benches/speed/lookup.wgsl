// Two ways to colour a plane that fills the picture: by the program's own lookup, and as in
// Lefebvre, Hornus and Neyret's chapter, which walks an octree down to each of eight texels.

struct Plane {
    corner: vec3f,
    across: vec3f,
    down: vec3f,
}

@group(0) @binding(0) var<uniform> plane: Plane;
@group(0) @binding(1) var octree: texture_3d<u32>;
@group(0) @binding(2) var stored_octree: texture_storage_3d<rgba8uint, read>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0, 0.0, 1.0);
}

fn on_plane(pixel: vec4f) -> vec3f {
    return plane.corner + pixel.x * plane.across + pixel.y * plane.down;
}

@fragment
fn by_bricks(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let level = choose_level(on_plane(pixel), plane.across, plane.down);
    return vec4f(encode_srgb(look_up(on_plane(pixel), level, 0u).rgb), 1.0);
}

// Its alpha is 1 on the surface, and 0 off it.
fn walk_to_texel(texel: vec3u, stored: bool) -> vec4f {
    var cell = vec4u(0u, 0u, 0u, CHILD);
    var shift = tree.base + 2u;
    loop {
        let place = (cell.rgb << vec3u(1u)) | ((texel >> vec3u(shift)) & vec3u(1u));
        if stored {
            cell = textureLoad(stored_octree, place);
        } else {
            cell = textureLoad(octree, place, 0);
        }
        shift--;
        continuing {
            break if cell.a != CHILD;
        }
    }
    return vec4f(decode_srgb(vec4f(cell) * (1.0 / 255.0)).rgb, 1.0) * f32(cell.a == CONSTANT);
}

fn eight_walks(pixel: vec4f, stored: bool) -> vec4f {
    let between_centres = on_plane(pixel) * resolution(tree.base) - 0.5;
    var sum = vec4f(0.0);
    var corner = 0u;
    loop {
        let step = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let weights = select(1.0 - fract(between_centres), fract(between_centres), step == vec3u(1u));
        sum += walk_to_texel(vec3u(between_centres) + step, stored) * weights.x * weights.y * weights.z;
        corner++;
        continuing {
            break if corner == 8u;
        }
    }
    return vec4f(encode_srgb(sum.rgb / sum.a), 1.0);
}

@fragment
fn by_eight_walks(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return eight_walks(pixel, false);
}

// From a storage texture, as the program's own pools are.
@fragment
fn by_eight_stored_walks(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return eight_walks(pixel, true);
}
