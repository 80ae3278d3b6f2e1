// The surface automaton.
//
// Liquid flows along each link from the higher head to the lower. A head is the cell's height plus
// a pressure that grows with the liquid's depth, so films run downhill and pools level out. A dry
// cell adds a barrier that varies over the surface; a front breaks through where it is low, and
// the wet track then draws the rest after it, as a rivulet.
//
// Both ends of a link work its flow out from the same words, in integers, and a cell never offers
// more than it has. So mass is conserved exactly, on every GPU.

struct Rules {
    // The thickness that clings and does not flow, in cells.
    film: f32,
    // The speed down a vertical wall, in cells a step.
    fluidity: f32,
    pressure: f32,
    tension: f32,
    // In cells a step.
    evaporation: f32,
    step: u32,
}

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> work: array<u32>;
@group(0) @binding(2) var links: Table;
@group(0) @binding(3) var grounds: Table;
@group(0) @binding(4) var<storage, read> places: array<vec4u>;
@group(0) @binding(5) var before: Table;
@group(0) @binding(6) var after: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(7) var<storage, read_write> stains: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> tallies: array<vec4u>;

const SKY = 0x40000000;

// A greater fall moves no more, in cells.
const STEEPEST = 2.0;

// A crease holds back no more than this beyond the film, in cells, so that it dams nothing.
const CREASE = 0.2;

// Hanging liquid drips once it is this much thicker than the film, in cells.
const DROP = 0.7;

// So does any that is this thick, which keeps every number in range.
const DEEPEST = 400.0;

// At this depth, in cells, the square in the pressure is as large as the linear part.
const STIFF_DEPTH = 6.0;

// The flags of an `Addition` in `automaton.rs`, above its blue.
const RESTS = 0x80000000u;
const REPLACES = 0x40000000u;

// Rounding up gives each of eight links one unit more than its share at most.
const SPARE = 12.0;

fn mix_bits(bits: u32) -> u32 {
    let mixed = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return (mixed ^ (mixed >> 13u)) * 0x9e3779b1u;
}

// The state of a cell that has this mass and colour.
fn settle(mass: u32, color: vec3f, ground: Ground) -> vec4u {
    let depth = f32(mass) / (UNIT * ground.area);
    let barrier = (0.02 * rules.pressure + rules.tension * ground.roughness) * saturate(1.0 - 2.0 * depth / rules.film);
    // The square makes a pool rise quickly, though a film's own weight hardly counts.
    let lift = rules.pressure * depth * (1.0 + depth / STIFF_DEPTH) + barrier;

    let free = max(f32(mass) - min(rules.film * ground.cling, rules.film + CREASE) * UNIT * ground.area - SPARE, 0.0);
    let wanted = free / ground.area * rules.fluidity * saturate(depth / (4.0 * rules.film));
    let demand = min(ground.downhill + ground.conductance * (lift + 0.001), STEEPEST * ground.conductance) + ground.brink;
    let stable = 0.85 * UNIT * ground.area / (rules.pressure * (1.0 + depth / (STIFF_DEPTH / 2.0)) * ground.conductance + 1e-3);
    let mobility = u32(4.0 * min(min(wanted, 2047.0), min(0.98 * free / (demand + 1e-3), stable)));

    let packed = pack_color(color);
    return vec4u(mass, u32(SKY - ground.height - i32(lift * UNIT)), packed.x, packed.y | (mobility << 16u));
}

// `work` lists the cells.
@compute @workgroup_size(256)
fn step(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&work) {
        return;
    }
    let cell = work[id.x];
    let own = record(before, cell);
    let ground = unpack_ground(record(grounds, cell));
    var first = record(links, 2u * cell);
    var rest = record(links, 2u * cell + 1u);
    var kept = own.x;
    var gained = 0u;
    var pigment = vec3f(0.0);
    loop {
        let neighbour = first.x & 0xffffffu;
        let other = record(before, neighbour);
        let fall = i32(other.y) - i32(own.y);
        let mobility = select(other.w, own.w, fall > 0) >> 16u;
        let drive = (min(u32(abs(fall)), u32(STEEPEST * UNIT)) * (first.x >> 24u)) >> 4u;
        // Without dither, a thin film's flow would always round to nothing.
        let dither = mix_bits((cell + neighbour) * 0x85ebca77u + (cell ^ neighbour) + rules.step * 0xc2b2ae3du) >> 16u;
        let flow = (drive * mobility + dither) >> 16u;
        let inflow = select(flow, 0u, fall > 0);
        kept -= flow - inflow;
        gained += inflow;
        pigment += f32(inflow) * color_of(other.z, other.w);
        first = vec4u(first.yzw, rest.x);
        rest = vec4u(rest.yzw, 0u);
        continuing {
            break if first.x == 0u;
        }
    }

    var mass = kept + gained;
    let color = (pigment + f32(kept) * color_of(own.z, own.w)) / max(f32(mass), 1.0);
    let chance = f32(mix_bits(cell * 0x85ebca77u + rules.step) >> 16u) / 65536.0;
    let excess = f32(mass) - select(DEEPEST, DROP + rules.film, ground.hangs) * UNIT * ground.area;
    let dripped = min(u32(f32(own.w >> 16u) / 4.0 * ground.brink + max(excess, 0.0) / 2.0 + 0.999 * chance), mass);
    mass -= dripped;
    let dried = min(u32(rules.evaporation * UNIT * ground.area + 0.999 * chance), mass);
    mass -= dried;
    textureStore(after, record_place(cell), settle(mass, color, ground));

    if dried + dripped > 0u {
        let stain = stains[cell];
        // Later pigment covers earlier, so only the top of the stain has a say in its colour.
        let share = f32(dried) / max(min(f32(stain.x), 0.1 * UNIT) + f32(dried), 1.0);
        stains[cell] = vec4u(stain.x + dried, pack_color(mix(color_of(stain.y, stain.z), color, share)), stain.w + dripped);
    }
}

// `work` has four words for each cell: its index, the mass to add, and that mass's colour with
// the flags. With no mass, it only works the state out afresh.
@compute @workgroup_size(256)
fn pour(@builtin(global_invocation_id) id: vec3u) {
    if 4u * id.x >= arrayLength(&work) {
        return;
    }
    let cell = work[4u * id.x];
    let added = work[4u * id.x + 1u];
    let blue = work[4u * id.x + 3u];
    let old = select(record(before, cell), vec4u(0u), (blue & REPLACES) != 0u);
    let color = mix(color_of(old.z, old.w), color_of(work[4u * id.x + 2u], blue), f32(added) / max(f32(old.x + added), 1.0));
    let state = select(settle(old.x + added, color, unpack_ground(record(grounds, cell))), vec4u(0u), (blue & RESTS) != 0u);
    textureStore(after, record_place(cell), state);
}

// For the same `work` and with the states swapped, so that both hold what was poured.
@compute @workgroup_size(256)
fn repeat(@builtin(global_invocation_id) id: vec3u) {
    if 4u * id.x < arrayLength(&work) {
        let cell = work[4u * id.x];
        textureStore(after, record_place(cell), record(before, cell));
    }
}

// `work` has the first and the end cell of each brick. Each gets two vectors of sums: the wet
// cells, the wet mass, the dried mass and the newly dripped mass; and the wet mass's moment,
// with the greatest depth.
@compute @workgroup_size(256)
fn census(@builtin(global_invocation_id) id: vec3u) {
    if 2u * id.x >= arrayLength(&work) {
        return;
    }
    var sums = vec4u(0u);
    var moment = vec3f(0.0);
    var greatest_depth = 0.0;
    let end = work[2u * id.x + 1u];
    for (var cell = work[2u * id.x]; cell < end; cell++) {
        let mass = record(before, cell).x;
        let stain = stains[cell];
        sums += vec4u(min(mass, 1u), mass, stain.x, stain.w);
        moment += f32(mass) * bitcast<vec3f>(places[cell].xyz);
        greatest_depth = max(greatest_depth, f32(mass) / (UNIT * unpack_ground(record(grounds, cell)).area));
        stains[cell].w = 0u;
    }
    tallies[2u * id.x] = sums;
    tallies[2u * id.x + 1u] = bitcast<vec4u>(vec4f(moment, greatest_depth));
}
