import { lazy, Suspense } from "react";
import { Toasts } from "../components/Toasts";
import { Switcher } from "../palette/Switcher";
import { RepairProgress } from "../release/repair/RepairProgress";
import { useDraft } from "../wizard/store";
import { useReportUnsaved } from "../wizard/unsaved";
import { useVisible } from "./events";
import { contextOf, useRoute } from "./route";
import { Shell } from "./Shell";
import { useOpenCluster } from "./useOpenCluster";

const Wizard = lazy(() => import("../wizard/Wizard"));

export function App() {
  useReportUnsaved();
  // A hidden window has no views, so it polls nothing, and asks for everything anew when shown.
  return useVisible() && <Views />;
}

function Views() {
  const route = useRoute();
  const draft = useDraft();
  useOpenCluster(draft?.context ?? contextOf(route));
  return (
    <>
      <Suspense>{draft ? <Wizard draft={draft} /> : <Shell route={route} />}</Suspense>
      <RepairProgress />
      <Switcher />
      <Toasts />
    </>
  );
}
