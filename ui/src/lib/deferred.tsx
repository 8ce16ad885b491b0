import { type ComponentType, useEffect } from "react";
import { createStore } from "./store";

/** A component whose code is loaded when it is first shown. React's `lazy` would hold it back for 300 ms. */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const loaded = createStore<ComponentType<Props> | null>(null);
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once, at the top of a module.
  return function Deferred(props: Props) {
    const View = loaded.useValue();
    useEffect(() => void load().then(loaded.set), []);
    return View && <View {...props} />;
  };
}
