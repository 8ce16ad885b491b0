export { eventually } from "./eventually.js";
export { journey } from "./journey.js";
export { fails, pick } from "./outcomes.js";
export { json, ok } from "./process.js";
