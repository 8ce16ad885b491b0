import { useEffect, useRef } from "react";
import { isUnreachable, leaveCluster, retryCluster } from "../backend/queries";
import { useInventory } from "./inventory";

/** Keeps the open context's answers in step with its kubeconfig entry, and leaves it afterwards. */
export function useOpenCluster(open: string | null) {
  const { contextNamed, contextsQuery } = useInventory();
  // A destroyed cluster's address may be someone else's by now.
  const context = contextNamed(open)?.gone ? null : open;
  useEffect(() => (context === null ? undefined : () => leaveCluster(context)), [context]);

  const server = contextNamed(context)?.server;
  const readAt = contextsQuery.dataUpdatedAt;
  const last = useRef({ context, server, readAt });
  useEffect(() => {
    const before = last.current;
    last.current = { context, server, readAt };
    if (context === null || context !== before.context || readAt === before.readAt) return;
    // A re-created cluster has a new address, or the same one with a new certificate.
    if (server !== before.server || isUnreachable(context)) retryCluster(context);
  }, [context, server, readAt]);
}
