import { Toasts } from "../components/Toasts";
import { deferred } from "../lib/deferred";
import { Switcher } from "../palette/Switcher";
import { RepairProgress } from "../release/repair/RepairProgress";
import { useDraft } from "../wizard/store";
import { useReportUnsaved } from "../wizard/unsaved";
import { useVisible } from "./events";
import { contextOf, useRoute } from "./route";
import { Shell } from "./Shell";
import { useOpenCluster } from "./useOpenCluster";

const Wizard = deferred(async () => (await import("../wizard/Wizard")).default);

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
      {draft ? <Wizard draft={draft} /> : <Shell route={route} />}
      <RepairProgress />
      <Switcher />
      <Toasts />
    </>
  );
}
