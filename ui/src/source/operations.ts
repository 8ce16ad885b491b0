import { refresh } from "../backend/queries";
import { call } from "../backend/transport";
import { toast, toastProblem } from "../components/Toasts";
import { navigate } from "../shell/route";
import type { Source } from "../wire";

export async function addSource(typed: string) {
  const path = await call("add_source", { path: typed });
  await refresh("sources");
  navigate({ at: "source", path });
}

export async function addDropped(paths: string[]) {
  for (const path of paths) await addSource(path).catch(toastProblem);
}

export function stopWatching({ path, label }: Source) {
  call("remove_source", { path }).then(() => {
    navigate({ at: "home" });
    refresh("sources");
    toast(`Stopped watching ${label}`, () => addSource(path).catch(toastProblem));
  }, toastProblem);
}
