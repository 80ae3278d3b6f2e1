// Liquid over the paint, from the sums of `liquid_splat.wgsl`. Its colour and edge follow
// `src/liquid/stain.rs`, so that drying changes nothing but the gloss.

override LIT: bool;

@group(1) @binding(0) var<uniform> density: vec4f;
@group(1) @binding(1) var tints: texture_2d<f32>;
@group(1) @binding(2) var amounts: texture_2d<f32>;
@group(1) @binding(3) var slopes: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let tint = textureLoad(tints, pixel, 0);
    let sums = textureLoad(amounts, pixel, 0);
    let total = max(sums.w, 0.05);
    let share = tint.a / total;
    let wet = saturate(sums.z / max(tint.a, 1e-4));
    let edge = (1.0 - smoothstep(0.0, 1.0, (share - 0.5) * 2.2)) * (1.0 - 0.6 * wet);
    let depth = sums.x / max(tint.a, 1e-4) * density.x * (1.0 + edge);
    let inside = smoothstep(0.0, 1.0, (share - 0.42) * 6.0);
    var alpha = inside * depth / (depth + 1.0);
    var color = tint.rgb / max(tint.a, 1e-4) * (1.0 - 0.35 * edge);
    if LIT {
        let slope = textureLoad(slopes, pixel, 0);
        let tilt = (slope.xy - sums.y / total * slope.zw) / total;
        let normal = normalize(vec3f(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.04))));
        let to_eye = vec3f(0.0, 0.0, 1.0);
        let mirrored = reflect(-to_eye, normal);
        let gloss = 0.7 * pow(saturate(dot(mirrored, KEY)), 40.0) + 0.06 * pow(saturate(dot(mirrored, FILL)), 24.0)
            + 0.1 * smoothstep(0.2, 1.0, mirrored.y) * (1.0 - normal.z);
        // Reflections show even where the liquid itself is clear.
        let shine = inside * wet * saturate(gloss);
        color = light(color, normal, to_eye) * alpha * (1.0 - shine) + shine;
        alpha = alpha + shine - alpha * shine;
        color /= max(alpha, 1e-4);
    }
    return vec4f(encode_srgb(color), alpha);
}
