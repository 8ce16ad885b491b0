import { createStore } from "../lib/store";

export type Route =
  | { at: "home" }
  | { at: "contexts" }
  | { at: "compare"; contexts: string[] }
  | { at: "preferences" }
  | { at: "source"; path: string }
  | { at: "module"; folder: string }
  | { at: "cluster"; id: string; tab?: "Cluster" | "Stack" | "Terraform" }
  | { at: "context"; context: string; tab?: "Releases" | "Stack" | "Connection" | "Terraform" }
  | { at: "release"; context: string; namespace: string; name: string };

// Never remembered across launches: opening a context contacts its cluster, and only the user may ask for that.
const route = createStore<Route>({ at: "home" });

export const useRoute = route.useValue;
export const navigate = route.set;

export function contextOf(route: Route) {
  return "context" in route ? route.context : null;
}
