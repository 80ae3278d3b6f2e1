// Puts packed changes in their places in a pool, one word to an invocation.

override WORDS_PER_BLOCK: u32;

// For each block, its address and then its words.
@group(0) @binding(0) var<storage, read> changes: array<u32>;
@group(0) @binding(1) var pool: texture_storage_2d_array<r32uint, write>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    let block = id.x / WORDS_PER_BLOCK * (1u + WORDS_PER_BLOCK);
    let within = id.x % WORDS_PER_BLOCK;
    if block < arrayLength(&changes) {
        let address = changes[block] + within;
        textureStore(pool, pool_place(address), pool_layer(address), vec4u(changes[block + 1u + within]));
    }
}
