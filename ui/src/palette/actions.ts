// The registry of all that the palette can do. A new screen adds its entries here.
import {
  ArrowLeftRight,
  Cable,
  Check,
  Columns3,
  Folder,
  FolderPlus,
  Hexagon,
  LayoutGrid,
  List,
  type LucideIcon,
  Package,
  PackagePlus,
  Plug,
  Settings,
  SquareTerminal,
  Undo2,
} from "lucide-react";
import { useCall } from "../backend/queries";
import { makeCurrent, openTerminal, undo } from "../context/operations";
import { describeCluster } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { contextOf, navigate, type Route, useRoute } from "../shell/route";
import { openAddFolder } from "../source/AddFolder";
import type { Context, Release } from "../wire";
import { startInstall } from "../wizard/store";
import type { Action } from "./Finder";
import { openSwitcher } from "./Switcher";

function link(icon: LucideIcon, title: string, detail: string, route: Route): Action {
  return { id: JSON.stringify(route), icon, title, detail, run: () => navigate(route) };
}

export function useActions(): Action[] {
  const { sources, clusters, contexts, contextNamed, contextsQuery } = useInventory();
  const open = contextNamed(contextOf(useRoute()));
  // Only what the open page has already loaded: searching contacts nothing.
  const releases = useCall("releases", { context: open?.name ?? "" }, { enabled: false }).data ?? [];
  const lastEdit = contextsQuery.data?.undo;
  return [
    ...(open && !open.gone ? onContext(open) : []),
    { id: "add-folder", icon: FolderPlus, title: "Add folder…", run: openAddFolder },
    link(LayoutGrid, "Overview", "", { at: "home" }),
    link(List, "Contexts", "Import, export, tidy up", { at: "contexts" }),
    link(Columns3, "Compare clusters", "Chart versions side by side", {
      at: "compare",
      contexts: open ? [open.name] : [],
    }),
    { id: "switch", icon: ArrowLeftRight, title: "Switch context…", run: openSwitcher },
    link(Settings, "Preferences", "", { at: "preferences" }),
    ...(lastEdit
      ? [{ id: "undo", icon: Undo2, title: `Undo: ${lastEdit}`, detail: "Kubeconfig", run: undo }]
      : []),
    ...clusters
      .filter((cluster) => !cluster.context)
      .map((cluster) =>
        link(Plug, `Connect ${cluster.name}…`, describeCluster(cluster), { at: "cluster", id: cluster.id }),
      ),
    ...sources.map(({ label, path }) => link(Folder, label, "Folder", { at: "source", path })),
    ...contexts.map(({ name }) => link(Hexagon, name, "Context", { at: "context", context: name })),
    ...(open ? releases.map((release) => toRelease(open.name, release)) : []),
    ...contexts.filter(({ current, gone }) => !current && !gone).map(switchTo),
  ];
}

function onContext(context: Context): Action[] {
  const { name } = context;
  return [
    {
      id: "install",
      icon: PackagePlus,
      title: "Install a chart…",
      detail: name,
      run: () => startInstall(context),
    },
    {
      id: "terminal",
      icon: SquareTerminal,
      title: "Open terminal here",
      detail: name,
      run: () => openTerminal(name),
    },
    link(Cable, "Connection settings", name, { at: "context", context: name, tab: "Connection" }),
  ];
}

function toRelease(context: string, { name, namespace }: Release) {
  return link(Package, name, `Release in ${namespace}`, { at: "release", context, namespace, name });
}

function switchTo({ name, production }: Context): Action {
  return {
    id: `use ${name}`,
    icon: Check,
    title: `Make ${name} current`,
    detail: production ? "Switch kubectl to production" : "Switch kubectl",
    run: () => makeCurrent(name),
  };
}
