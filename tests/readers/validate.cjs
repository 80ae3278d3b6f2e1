// Prints the Khronos validator's errors and warnings for a GLB, as JSON.
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
require("gltf-validator")
    .validateBytes(bytes)
    .then(report => console.log(JSON.stringify(report.issues.messages.filter(message => message.severity < 2))));
