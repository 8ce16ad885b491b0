import { lazy, Suspense, useEffect } from "react";
import { leaveCluster } from "../backend/queries";
import { Toasts } from "../components/Toasts";
import { useDraft } from "../wizard/store";
import { contextOf, useRoute } from "./route";
import { Shell } from "./Shell";

const Wizard = lazy(() => import("../wizard/Wizard"));

export function App() {
  const route = useRoute();
  const draft = useDraft();
  const open = draft?.context ?? contextOf(route);
  useEffect(() => (open === null ? undefined : () => leaveCluster(open)), [open]);
  return (
    <>
      <Suspense>{draft ? <Wizard draft={draft} /> : <Shell route={route} />}</Suspense>
      <Toasts />
    </>
  );
}
