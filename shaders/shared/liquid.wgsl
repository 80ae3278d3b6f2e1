// The liquid's state map. `src/liquid/automaton.rs` and `ground.rs` have the same layouts.

// The mass of a film one cell thick over one square cell, and one cell of height.
const UNIT = 4096.0;

// A cell's state is four words:
//   x  its mass
//   y  how far its head, the level that it presses to, lies below the sky. A cell that is not
//      being stepped has zero, so nothing flows into it
//   z  red and green
//   w  blue, and how much mass a link moves for each unit of conductance and fall, in quarters
// Its stain is four more: the mass that has dried, its colour likewise, and the mass that has
// dripped since the last census.

fn color_of(red_green: u32, blue: u32) -> vec3f {
    return vec3f(unpack2x16unorm(red_green), unpack2x16unorm(blue).x);
}

fn pack_color(color: vec3f) -> vec2u {
    return vec2u(pack2x16unorm(color.rg), pack2x16unorm(vec2f(color.b, 0.0)));
}

struct Ground {
    height: i32,
    area: f32,
    conductance: f32,
    downhill: f32,
    roughness: f32,
    brink: f32,
    cling: f32,
    hangs: bool,
}

fn unpack_ground(words: vec4u) -> Ground {
    let low = vec3f(vec3i(words.yzw & vec3u(0xffffu))) / 1024.0;
    let high = vec3f(vec3i(words.yzw >> vec3u(16u))) / 1024.0;
    return Ground(bitcast<i32>(words.x), low.x, high.x, low.y, high.y, low.z, high.z % 32.0, high.z >= 32.0);
}
