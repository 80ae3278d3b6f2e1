// A skin whose paint is looked up in the tree.

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec4f) -> Varyings {
    return place(position, normal.xyz, vec2f(0.0));
}

// The colour, and the level that it was read from.
fn paint_at(in: Varyings, position: vec3f, across: vec3f, down: vec3f, side: f32) -> vec4f {
    // The face's own normal is noisy under a strong zoom, and the smooth one leans near edges. Their
    // sum is near enough to pick the side of a wall.
    let face = cross(down * 1e6, across * 1e6);
    let sides = sides_of(face * side * inverseSqrt(max(dot(face, face), 1e-20)) + in.normal);
    let level = choose_level(position, across, down);
    return vec4f(look_up(position, level, sides).rgb, level);
}
