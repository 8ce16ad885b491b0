// Edits to the kubeconfig. Each ends in a toast that offers to take it back.
import { QueryObserver } from "@tanstack/react-query";
import { queryClient, refresh } from "../backend/queries";
import { call, type Request } from "../backend/transport";
import { toast, toastProblem } from "../components/Toasts";
import { navigate } from "../shell/route";
import type { Contexts } from "../wire";

const contexts = new QueryObserver<Contexts>(queryClient, { queryKey: ["contexts", {}], enabled: false });
let withdrawOffer = () => {};

async function edited(message: string) {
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

export function makeCurrent(name: string) {
  call("use_context", { name }).then(() => edited(`kubectl now points at ${name}`), toastProblem);
}

export async function renameContext(name: string, to: string) {
  await call("rename_context", { name, to });
  edited(`Renamed ${name} to ${to}`);
  navigate({ at: "context", context: to, tab: "Connection" });
}

export async function setNamespace(name: string, namespace: string) {
  await call("set_namespace", { name, namespace });
  await edited(`${name} now defaults to ${namespace}`);
}

export function removeContext(name: string) {
  call("remove_contexts", { names: [name] }).then(() => {
    navigate({ at: "home" });
    edited(`Removed ${name} from your kubeconfig`);
  }, toastProblem);
}

/** The mark is Fitout's own setting: the kubeconfig does not change, so there is nothing to undo. */
export function setProduction(name: string, production: boolean) {
  call("set_production", { name, production }).then(() => refresh("contexts"), toastProblem);
}
