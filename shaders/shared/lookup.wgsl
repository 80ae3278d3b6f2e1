// The octree texture: from a position in the unit cube to its colour.
// `src/tree/filter.rs` is this file's twin, and `src/gpu/mirror.rs` fills the pools.
//
// Loops end with `break if`: a software driver runs one more turn of a loop that tests first, with the
// results masked. It runs untaken branches too, so there are few, and the eight corners are not a loop.

struct Tree {
    // The level of the paint where it is not refined, and the finest that is anywhere.
    base: u32,
    finest: u32,
    // N is 2 to this power.
    node_bits: u32,
    // What a constant cell's RGB lacks.
    background_through: f32,
}

@group(2) @binding(0) var<uniform> tree: Tree;
// Every GPU can load from a storage texture of this one format.
@group(2) @binding(1) var node_pool: texture_storage_3d<r32uint, read>;
@group(2) @binding(2) var mask_pool: texture_storage_2d_array<r32uint, read>;
@group(2) @binding(3) var texel_pool: texture_storage_2d_array<r32uint, read>;

// A cell's alpha. Zero is for cells outside the cube.
const CHILD = 1u;
const CONSTANT = 2u;
const BRICK = 3u;
// A brick in two sheets, across X. Y and Z follow.
const WALL = 4u;

// Set in a record's addresses when the brick has one value for all its texels.
const UNIFORM = 0x80000000u;

// Loads from the indirection pool so far, for the inspector's view of them.
var<private> lookup_steps = 0u;

fn resolution(level: u32) -> f32 {
    return f32(8u << level);
}

// Walks a level's tree from its root to the leaf cell of a brick. The cell's bytes come packed.
fn walk(level: u32, brick: vec3u) -> u32 {
    let bits = tree.node_bits;
    var shift = u32((f32(level) - 0.5) / f32(bits)) * bits;
    var cell = level;
    loop {
        let within = (brick >> vec3u(shift)) & vec3u((1u << bits) - 1u);
        let node = (vec3u(cell) >> vec3u(0u, 8u, 16u)) & vec3u(0xffu);
        cell = textureLoad(node_pool, (node << vec3u(bits)) | within).x;
        shift -= bits;
        lookup_steps++;
        continuing {
            break if kind(cell) != CHILD;
        }
    }
    return cell;
}

fn kind(cell: u32) -> u32 {
    return cell >> 24u;
}

// Of the sheet that a face is in. `sides` has a bit for each axis that its normal is against.
fn sheet(cell: u32, sides: u32) -> u32 {
    return cell + (((sides << WALL) >> kind(cell)) & 1u);
}

// As `Wall::sheet_for`, with the same bias.
fn sides_of(normal: vec3f) -> u32 {
    return dot(select(vec3u(0u), vec3u(1u, 2u, 4u), normal < vec3f(-0.1 * length(normal))), vec3u(1u));
}

struct Sum {
    // In linear light. The fourth is the share that comes through from under the paint.
    color: vec4f,
    weight: f32,
}

// Adds the texel at a bit of a brick's mask, unless there is no surface there, or no brick.
fn add_texel(sum: ptr<function, Sum>, cell: u32, bit: u32, share: f32) {
    let entry = ((cell & 0xffffffu) << 5u) | ((bit >> 5u) << 1u);
    let place = pool_place(entry);
    let record = vec2u(
        textureLoad(mask_pool, place, pool_layer(entry)).x,
        textureLoad(mask_pool, place | vec2u(1u, 0u), pool_layer(entry)).x,
    );
    let own = 1u << (bit & 31u);
    let address = select(record.y + countOneBits(record.x & (own - 1u)), record.y - UNIFORM, record.y >= UNIFORM);
    let value = textureLoad(texel_pool, pool_place(address), pool_layer(address)).x;
    let weight = select(0.0, share, (kind(cell) >= BRICK) & ((record.x & own) != 0u));
    (*sum).color += decode_bytes(value ^ 0xff000000u) * weight;
    (*sum).weight += weight;
}

// Four corners that lie side by side in x and y.
fn add_texels(sum: ptr<function, Sum>, cells: vec4u, bits: vec4u, shares: vec4f) {
    add_texel(sum, cells.x, bits.x, shares.x);
    add_texel(sum, cells.y, bits.y, shares.y);
    add_texel(sum, cells.z, bits.z, shares.z);
    add_texel(sum, cells.w, bits.w, shares.w);
}

// What each axis gives to a texel's bit, in Morton order.
fn axis_bits(texel: vec3u) -> vec3u {
    let spread = (texel & vec3u(1u)) | ((texel & vec3u(2u)) << vec3u(2u)) | ((texel & vec3u(4u)) << vec3u(4u));
    return spread << vec3u(0u, 1u, 2u);
}

// Corner 0 is the lowest; bits 0, 1 and 2 are a step in x, y and z.
fn corner_step(corner: u32) -> vec3u {
    return (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
}

// Trilinear filtering on one level, among the texels that are on the surface.
fn filter_level(level: u32, position: vec3f, sides: u32) -> vec4f {
    let between_centres = clamp(position * resolution(level) - 0.5, vec3f(0.0), vec3f(resolution(level) - 1.0));
    let lowest = vec3u(between_centres);
    let share = fract(between_centres);

    // The tree is walked once for each brick that the corners lie in: mostly one, at most eight.
    let crossings = dot(select(vec3u(0u), vec3u(1u, 2u, 4u), (lowest & vec3u(7u)) == vec3u(7u)), vec3u(1u));
    var near_cells = vec4u();
    var far_cells = vec4u();
    var inherited = 0u;
    var any_brick = false;
    var crossed = 0u;
    loop {
        let cell = sheet(walk(level, (lowest >> vec3u(3u)) + corner_step(crossed)), sides);
        near_cells = select(near_cells, vec4u(cell), (vec4u(0u, 1u, 2u, 3u) & vec4u(crossings)) == vec4u(crossed));
        far_cells = select(far_cells, vec4u(cell), (vec4u(4u, 5u, 6u, 7u) & vec4u(crossings)) == vec4u(crossed));
        inherited = select(inherited, cell, kind(cell) == CONSTANT);
        any_brick |= kind(cell) >= BRICK;
        // The next subset of the crossings.
        crossed = (crossed - crossings) & crossings;
        continuing {
            break if crossed == 0u;
        }
    }

    var sum = Sum();
    if any_brick {
        let low = axis_bits(lowest);
        let high = axis_bits(lowest + 1u);
        let bits = vec2u(low.x, high.x).xyxy | vec2u(low.y, high.y).xxyy;
        let shares = vec2f(1.0 - share.x, share.x).xyxy * vec2f(1.0 - share.y, share.y).xxyy;
        add_texels(&sum, near_cells, bits | vec4u(low.z), shares * (1.0 - share.z));
        add_texels(&sum, far_cells, bits | vec4u(high.z), shares * share.z);
    }
    let background = vec4f(decode_bytes(inherited).rgb, tree.background_through);
    return select(background, sum.color / sum.weight, sum.weight > 0.0);
}

// The level on which a texel has the area of a pixel's footprint. Going by the footprint's longer
// side would blur all paint that is seen aslant, so that only counts beyond 9 to 1.
fn footprint_level(across: vec3f, down: vec3f) -> f32 {
    let longer_squared = max(dot(across, across), dot(down, down));
    let area = max(length(cross(across, down)), longer_squared / 9.0);
    return -0.5 * log2(max(area, 1e-20)) - 3.0;
}

// The same, but no finer than the paint there.
fn choose_level(position: vec3f, across: vec3f, down: vec3f) -> f32 {
    let wanted = clamp(footprint_level(across, down), 0.0, f32(tree.finest));
    return min(wanted, f32(leaf_level(position, wanted)));
}

// The level of the paint at a point, or the first that is as fine as `wanted`. Refined bricks are
// always present.
fn leaf_level(position: vec3f, wanted: f32) -> u32 {
    var level = tree.base;
    while f32(level) < wanted {
        if kind(walk(level + 1u, vec3u(position * resolution(level + 1u)) >> vec3u(3u))) < BRICK {
            break;
        }
        level++;
    }
    return level;
}

// A texel's colour, blended from the two levels nearest to `level`.
fn look_up(position: vec3f, level: f32, sides: u32) -> vec4f {
    var color = vec4f(0.0);
    var whole = floor(level);
    loop {
        color += filter_level(u32(whole), position, sides) * (1.0 - abs(level - whole));
        whole += 1.0;
        continuing {
            break if whole > ceil(level);
        }
    }
    return color;
}
