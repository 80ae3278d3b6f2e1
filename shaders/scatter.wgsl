// Puts packed changes in their places in a pool, one entry to an invocation.

override ENTRIES_PER_BLOCK: u32;

// For each block, its address and then its words.
@group(0) @binding(0) var<storage, read> changes: array<u32>;
@group(0) @binding(1) var masks: texture_storage_2d_array<rg32uint, write>;
@group(0) @binding(1) var texels: texture_storage_2d_array<r32uint, write>;

struct Entry {
    exists: bool,
    address: u32,
    // Of its first word in `changes`.
    offset: u32,
}

fn find_entry(index: u32, words_per_entry: u32) -> Entry {
    let block = index / ENTRIES_PER_BLOCK * (1u + ENTRIES_PER_BLOCK * words_per_entry);
    let within = index % ENTRIES_PER_BLOCK;
    return Entry(block < arrayLength(&changes), changes[block] + within, block + 1u + within * words_per_entry);
}

@compute @workgroup_size(64)
fn scatter_masks(@builtin(global_invocation_id) id: vec3u) {
    let entry = find_entry(id.x, 2u);
    if entry.exists {
        let words = vec4u(changes[entry.offset], changes[entry.offset + 1u], 0u, 0u);
        textureStore(masks, pool_place(entry.address), pool_layer(entry.address), words);
    }
}

@compute @workgroup_size(64)
fn scatter_texels(@builtin(global_invocation_id) id: vec3u) {
    let entry = find_entry(id.x, 1u);
    if entry.exists {
        textureStore(texels, pool_place(entry.address), pool_layer(entry.address), vec4u(changes[entry.offset]));
    }
}
