export { eventually } from "./eventually.js";
export { journey } from "./journey.js";
export { json, ok } from "./process.js";
