// Averages each pixel's four samples.

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let a = textureLoad(samples, pixel, 0);
    let b = textureLoad(samples, pixel, 1);
    let c = textureLoad(samples, pixel, 2);
    let d = textureLoad(samples, pixel, 3);
    // Squares are near enough to linear light, and give equal samples back exactly.
    let squares = a * a + b * b + c * c + d * d;
    // The samples are premultiplied, and the picture is not.
    return vec4f(sqrt(squares.rgb / max(squares.a, 1e-9)), (a.a + b.a + c.a + d.a) / 4.0);
}
