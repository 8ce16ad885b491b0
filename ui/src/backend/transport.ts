// The only module that knows Tauri.
import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { open, save } from "@tauri-apps/plugin-dialog";
import type { Commands, Event } from "../wire";
import { toProblem } from "./problem";

export type Command = keyof Commands;
export type Request<C extends Command> = Commands[C]["request"];
export type Response<C extends Command> = Commands[C]["response"];

/** Runs a back-end operation. It only ever rejects with a `Problem`. */
export async function call<C extends Command>(command: C, request: Request<C>): Promise<Response<C>> {
  try {
    return await invoke<Response<C>>("call", { command, request });
  } catch (error) {
    throw toProblem(error);
  }
}

export function onEvent(handle: (event: Event) => void) {
  return listen<Event>("fitout", ({ payload }) => handle(payload));
}

/** Follows files dragged from the desktop, until the returned function is called. */
export function onDrag(hover: (over: boolean) => void, drop: (paths: string[]) => void) {
  const listening = getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type === "over") return;
    // Dragged text also enters, but with no paths.
    hover(payload.type === "enter" && payload.paths.length > 0);
    if (payload.type === "drop") drop(payload.paths);
  });
  return () => void listening.then((stop) => stop());
}

export function pickFolder(title: string) {
  return open({ title, directory: true });
}

export function pickChartArchive() {
  return open({
    title: "Choose a chart archive",
    filters: [{ name: "Helm chart", extensions: ["tgz", "gz"] }],
  });
}

export function pickKubeconfig() {
  return open({ title: "Choose a kubeconfig" });
}

export function pickKeyFile() {
  return open({
    title: "Choose a key file",
    filters: [{ name: "Google credentials", extensions: ["json"] }],
  });
}

export function pickSavePath(title: string, name: string) {
  return save({ title, defaultPath: name });
}

/** The window closes too, if it was opened only for the quick switcher. */
export function switcherClosed() {
  invoke("switcher_closed").catch(console.error);
}

/** Lets libraries add style elements under the content security policy. */
export const styleNonce = document.getElementById("first-paint")?.nonce ?? "";
