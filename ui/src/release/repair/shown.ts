import { createStore } from "../../lib/store";

/** The running or finished repair whose progress is on screen. */
const shown = createStore<number | null>(null);

export const useShownRepair = shown.useValue;
export const showRepair = shown.set;
