// Edits to the kubeconfig. Each ends in a toast that offers to take it back.
import { QueryObserver } from "@tanstack/react-query";
import { queryClient, refresh } from "../backend/queries";
import { call, pickKubeconfig, pickSavePath, type Request } from "../backend/transport";
import { toast, toastProblem } from "../components/Toasts";
import { count } from "../lib/text";
import { navigate } from "../shell/route";
import type { Clutter, Contexts } from "../wire";

const contexts = new QueryObserver<Contexts>(queryClient, { queryKey: ["contexts", {}], enabled: false });
let withdrawOffer = () => {};

export async function edited(message: string) {
  await Promise.all([refresh("contexts"), refresh("sources")]);
  withdrawOffer();
  const edit = queryClient.getQueryData<Contexts>(["contexts", {}])?.undo;
  const close = toast(message, edit ? undo : undefined);
  // Undo takes back the latest edit, so the offer must go if the tray or the CLI makes another.
  const stop = contexts.subscribe(({ data }) => data?.undo === edit || withdrawOffer());
  withdrawOffer = () => {
    stop();
    close();
  };
}

export function undo() {
  call("undo", {}).then((edit) => {
    refresh("contexts");
    toast(`Undone: ${edit}`);
  }, toastProblem);
}

export async function connect(request: Request<"connect">) {
  const context = await call("connect", request);
  await edited(`Added ${context} to your kubeconfig`);
  navigate({ at: "context", context });
}

/** Resolves to whether it worked. */
export function makeCurrent(name: string) {
  return call("use_context", { name })
    .then(() => edited(`kubectl now points at ${name}`))
    .then(
      () => true,
      (problem) => {
        toastProblem(problem);
        return false;
      },
    );
}

export async function renameContext(name: string, to: string) {
  await call("rename_context", { name, to });
  edited(`Renamed ${name} to ${to}`);
}

export async function setNamespace(name: string, namespace: string) {
  await call("set_namespace", { name, namespace });
  await edited(`${name} now defaults to ${namespace}`);
}

export function removeContexts(names: string[], next?: () => void) {
  call("remove_contexts", { names }).then(() => {
    next?.();
    edited(`Removed ${summary(names)} from your kubeconfig`);
  }, toastProblem);
}

/** From the context's own page, which goes with it. */
export function removeContext(name: string) {
  removeContexts([name], () => navigate({ at: "home" }));
}

export async function importText(text: string) {
  await edited(`Imported ${summary(await call("import_text", { text }))}`);
}

/** Resolves to whether a file was chosen. */
export async function importFile() {
  const path = await pickKubeconfig();
  if (path) await edited(`Imported ${summary(await call("import_file", { path }))}`);
  return !!path;
}

export async function exportContext(name: string) {
  const path = await pickSavePath(`Export ${name}`, `${name.replace(/[^\p{L}\p{N}._-]+/gu, "-")}.yaml`);
  if (!path) return;
  call("export_context", { name, path }).then(
    () => toast(`Exported ${name}, with its credentials`),
    toastProblem,
  );
}

export async function tidy(entries: Clutter[]) {
  await call("tidy", { entries });
  await edited("Tidied up your kubeconfig");
}

export function openTerminal(name: string) {
  call("open_terminal", { name }).catch(toastProblem);
}

function summary(names: string[]) {
  return names.length === 1 ? names[0] : count(names.length, "context");
}

/** The mark is Fitout's own setting: the kubeconfig does not change, so there is nothing to undo. */
export function setProduction(name: string, production: boolean) {
  call("set_production", { name, production }).then(() => refresh("contexts"), toastProblem);
}
