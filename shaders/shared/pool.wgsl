// Addresses in the mask and texel pools. `src/gpu/pool.rs` has the same side.

const POOL_SIDE_BITS = 10u;

fn pool_place(address: u32) -> vec2u {
    return vec2u(address, address >> POOL_SIDE_BITS) & vec2u((1u << POOL_SIDE_BITS) - 1u);
}

fn pool_layer(address: u32) -> u32 {
    return address >> (2u * POOL_SIDE_BITS);
}
