// An array of four-word records. `src/gpu/table.rs` has the same row.

alias Table = texture_storage_2d<rgba32uint, read>;

const ROW_BITS = 11u;

fn record_place(index: u32) -> vec2u {
    return vec2u(index & ((1u << ROW_BITS) - 1u), index >> ROW_BITS);
}

fn record(table: Table, index: u32) -> vec4u {
    return textureLoad(table, record_place(index));
}
