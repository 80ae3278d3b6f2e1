// The octree texture: from a position in the unit cube to its colour.
// `src/tree/filter.rs` is this file's twin, and `src/gpu/mirror.rs` fills the pools.

struct Tree {
    finest: u32,
    // N is 2 to this power.
    node_bits: u32,
}

@group(2) @binding(0) var<uniform> tree: Tree;
@group(2) @binding(1) var node_pool: texture_3d<u32>;
@group(2) @binding(2) var mask_pool: texture_2d_array<u32>;
@group(2) @binding(3) var texel_pool: texture_2d_array<u32>;

// A cell's alpha. The fourth value, zero, is for cells outside the cube.
const CHILD = 1u;
const BRICK = 2u;
const CONSTANT = 3u;

// Loads from the indirection pool so far, for the inspector's view of them.
var<private> lookup_steps = 0u;

fn resolution(level: u32) -> f32 {
    return f32(8u << level);
}

// Walks a level's tree from its root to the leaf cell of a brick.
fn walk(level: u32, brick: vec3u) -> vec4u {
    let bits = tree.node_bits;
    var shift = u32((f32(level) - 0.5) / f32(bits)) * bits;
    var cell = vec4u(level, 0u, 0u, CHILD);
    while cell.a == CHILD {
        let within = (brick >> vec3u(shift)) & vec3u((1u << bits) - 1u);
        cell = textureLoad(node_pool, (cell.rgb << vec3u(bits)) | within, 0);
        shift -= bits;
        lookup_steps++;
    }
    return cell;
}

// A texel's linear colour with weight one, or all zeros if there is no surface or no brick.
fn read_texel(cell: vec4u, texel: vec3u) -> vec4f {
    let spread = (texel & vec3u(1u)) | ((texel & vec3u(2u)) << vec3u(2u)) | ((texel & vec3u(4u)) << vec3u(4u));
    let bit = spread.x | (spread.y << 1u) | (spread.z << 2u);
    let entry = ((cell.r | (cell.g << 8u) | (cell.b << 16u)) << 4u) | (bit >> 5u);
    let record = textureLoad(mask_pool, pool_place(entry), pool_layer(entry), 0);
    let own = 1u << (bit & 31u);
    let address = record.y + countOneBits(record.x & (own - 1u));
    let value = textureLoad(texel_pool, pool_place(address), pool_layer(address), 0).x;
    // In a brick of one colour, that colour stands in place of the address.
    let color = unpack4x8unorm(select(value, record.y, record.y >= 0x80000000u)).rgb;
    return select(vec4f(0.0), vec4f(decode_srgb(color), 1.0), cell.a == BRICK && (record.x & own) != 0u);
}

// Trilinear filtering on one level, among the texels that are on the surface.
fn filter_level(level: u32, position: vec3f) -> vec3f {
    let between_centres = clamp(position * resolution(level) - 0.5, vec3f(0.0), vec3f(resolution(level) - 1.0));
    let lowest = vec3u(between_centres);
    let share = fract(between_centres);
    let home = walk(level, lowest >> vec3u(3u));
    var inherited = home;
    var sum = vec4f(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let step = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let texel = lowest + step;
        var cell = home;
        if any((texel ^ lowest) > vec3u(7u)) {
            cell = walk(level, texel >> vec3u(3u));
        }
        let weights = select(1.0 - share, share, step == vec3u(1u));
        sum += read_texel(cell, texel) * (weights.x * weights.y * weights.z);
        inherited = select(inherited, cell, cell.a == CONSTANT);
    }
    return select(decode_srgb(vec3f(inherited.rgb) / 255.0), sum.rgb / sum.a, sum.a > 0.0);
}

// The level on which a texel is as long as the longer side of a pixel's footprint.
fn choose_level(across: vec3f, down: vec3f) -> f32 {
    let footprint_squared = max(dot(across, across), dot(down, down));
    return clamp(-0.5 * log2(footprint_squared) - 3.0, 0.0, f32(tree.finest));
}

// The colour in linear light, blended from the two levels nearest to `level`.
fn look_up(position: vec3f, level: f32) -> vec3f {
    var color = vec3f(0.0);
    for (var whole = floor(level); whole <= ceil(level); whole += 1.0) {
        color += filter_level(u32(whole), position) * (1.0 - abs(level - whole));
    }
    return color;
}
