// Studio lighting. The lamps move with the camera, so the side that is being painted is always lit,
// and they are white, so that colours can be judged. Directions are in view space.

const KEY = vec3f(-0.45, 0.6, 0.66);
const FILL = vec3f(0.75, -0.05, 0.66);
const RIM = vec3f(0.45, 0.65, -0.61);

fn light(color: vec3f, normal: vec3f, to_eye: vec3f) -> vec3f {
    let sky = 0.13 + 0.07 * normal.y;
    let diffuse = sky + 0.72 * saturate(dot(normal, KEY)) + 0.22 * saturate(dot(normal, FILL));

    // A satin sheen, which also lets black paint show its form.
    let highlight = pow(saturate(dot(normal, normalize(KEY + to_eye))), 40.0);
    let edge = 1.0 - saturate(dot(normal, to_eye));
    let rim = edge * edge * saturate(dot(normal, RIM));
    return color * (diffuse + 0.3 * rim) + 0.06 * highlight + 0.08 * rim + 0.004 * diffuse;
}
