import { dirname } from "node:path";

/** Shows the values that the templates see. It runs no pods, so it installs at once. */
export const ECHO = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
binaryData:
  values: {{ toJson .Values | b64enc }}
`;

/** Writes a chart with the given files, and returns its folder. */
export async function writeChart(world, name, files = { "templates/echo.yaml": ECHO }, version = "1.0.0") {
  const folder = `charts/${name}-${version}`;
  for (const [file, content] of Object.entries(files)) await world.write(`${folder}/${file}`, content);
  const metadata = `apiVersion: v2\nname: ${name}\nversion: ${version}\n`;
  return dirname(await world.write(`${folder}/Chart.yaml`, metadata));
}
