"""Blender as a reader that is not ours, for the tests and the benchmark.

    blender -b --factory-startup --python-exit-code 1 -P blender.py -- import MODEL
    blender ... -P blender.py -- unwrap MODEL TEXTURE_SIZE
    blender ... -P blender.py -- render MODEL OUT.png SHOWN X Y Z HEIGHT PIXELS

`unwrap` times Smart UV Project on a mesh of triangles. `render` looks down the file's z axis from
(X, Y, Z), orthographically, and shows `color` with no lighting, or `normal` as 0.5 + n / 2.
Each prints a line of JSON.
"""

import json
import math
import sys
import time
from pathlib import Path

import bpy
import numpy
from mathutils import Matrix

# The glTF importer of Blender 3.4 uses a name that NumPy has since dropped.
setattr(numpy, "bool", bool)  # noqa: B010


def load(path: Path) -> Matrix:
    """Returns the way from the file's axes to Blender's."""
    name = str(path)
    match path.suffix.lower():
        case ".obj":
            bpy.ops.wm.obj_import(filepath=name, forward_axis="Y", up_axis="Z")
        case ".stl":
            bpy.ops.wm.stl_import(filepath=name)
        case ".ply":
            bpy.ops.import_mesh.ply(filepath=name)
        case _:
            bpy.ops.import_scene.gltf(filepath=name)
            return Matrix.Rotation(math.pi / 2, 4, "X")
    return Matrix.Identity(4)


def meshes() -> list[bpy.types.Object]:
    return [one for one in bpy.context.scene.objects if one.type == "MESH"]


def unwrap(size: int) -> dict[str, float]:
    (model,) = meshes()
    bpy.context.view_layer.objects.active = model
    start = time.perf_counter()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(angle_limit=math.radians(66), island_margin=0)
    bpy.ops.object.mode_set(mode="OBJECT")
    seconds = time.perf_counter() - start

    uvs = numpy.empty(2 * len(model.data.loops), numpy.float32)
    model.data.uv_layers.active.data.foreach_get("uv", uvs)
    a, b, c = uvs.astype(float).reshape(-1, 3, 2).transpose(1, 0, 2)
    covered = abs(numpy.cross(b - a, c - a)).sum() / 2
    area = sum(face.area for face in model.data.polygons)
    return {"unwrap": seconds, "density": size * math.sqrt(covered / area) * max(model.dimensions)}


def make_unlit(model: bpy.types.Object, shown: str, to_file: Matrix) -> None:
    if not model.data.materials:
        model.data.materials.append(bpy.data.materials.new("Plain"))
    for material in model.data.materials:
        material.use_nodes = True
        nodes, links = material.node_tree.nodes, material.node_tree.links
        shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
        emission = nodes.new("ShaderNodeEmission")
        base = shader.inputs["Base Color"]
        emission.inputs["Color"].default_value = base.default_value
        if shown == "normal":
            # Blender 3.4 takes an OBJ's normal map for sRGB.
            normal_map = shader.inputs["Normal"].links[0].from_node
            normal_map.inputs["Color"].links[0].from_node.image.colorspace_settings.name = "Non-Color"
            turn, shift = nodes.new("ShaderNodeMapping"), nodes.new("ShaderNodeMapping")
            turn.inputs["Rotation"].default_value = to_file.to_euler()
            shift.inputs["Scale"].default_value = shift.inputs["Location"].default_value = (0.5,) * 3
            links.new(normal_map.outputs[0], turn.inputs["Vector"])
            links.new(turn.outputs[0], shift.inputs["Vector"])
            links.new(shift.outputs[0], emission.inputs["Color"])
        elif base.links:
            links.new(base.links[0].from_socket, emission.inputs["Color"])
        elif model.data.color_attributes:
            attribute = nodes.new("ShaderNodeAttribute")
            attribute.attribute_name = model.data.color_attributes[0].name
            links.new(attribute.outputs["Color"], emission.inputs["Color"])
        output = next(node for node in nodes if node.type == "OUTPUT_MATERIAL")
        links.new(emission.outputs[0], output.inputs["Surface"])


def render(from_file: Matrix, out: str, shown: str, numbers: list[float]) -> None:
    x, y, z, height, pixels = numbers
    for model in meshes():
        make_unlit(model, shown, from_file.inverted())
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.matrix_world = from_file @ Matrix.Translation((x, y, z))
    lens = scene.camera.data
    lens.type, lens.ortho_scale = "ORTHO", height
    lens.clip_start, lens.clip_end = height / 1000, height * 100
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.cycles.filter_width = 1
    scene.render.resolution_x = scene.render.resolution_y = int(pixels)
    scene.render.film_transparent, scene.render.dither_intensity = True, 0
    scene.view_settings.view_transform = "Raw" if shown == "normal" else "Standard"
    scene.render.filepath = out
    bpy.ops.render.render(write_still=True)


def main() -> None:
    task, path, *rest = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    start = time.perf_counter()
    from_file = load(Path(path))
    result: dict[str, object] = {"import": time.perf_counter() - start}
    result["triangles"] = sum(len(one.data.loops) - 2 * len(one.data.polygons) for one in meshes())
    result["names"] = sorted(one.name for one in meshes())
    if task == "render":
        render(from_file, rest[0], rest[1], [float(number) for number in rest[2:]])
    elif task == "unwrap":
        result |= unwrap(int(rest[0]))
    print(json.dumps(result), flush=True)


main()
