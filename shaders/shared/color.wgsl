// Between sRGB values and linear light.

// The polynomial of `src/lanes.rs`: a lookup decodes sixteen texels, too many for `pow`.
fn decode_srgb(x: vec4f) -> vec4f {
    let curve = (((x * -0.1111348 + 0.5183012) * x + 0.5638166) * x + 0.02795602) * x + 0.001061023;
    return select(curve, x * (1.0 / 12.92), x < vec4f(0.04045));
}

// The same for four bytes. `unpack4x8unorm` would divide.
fn decode_bytes(bytes: u32) -> vec4f {
    return decode_srgb(vec4f(vec4i((vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu))) * (1.0 / 255.0));
}

fn encode_srgb(linear: vec3f) -> vec3f {
    let x = saturate(linear);
    return select(1.055 * pow(x, vec3f(1.0 / 2.4)) - 0.055, x * 12.92, x < vec3f(0.0031308));
}
