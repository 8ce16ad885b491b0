import { Badge } from "../components/Status";
import type { Context } from "../wire";

export function ContextBadges({ context }: { context: Context }) {
  return (
    <>
      {context.production && <Badge tone="bad">Production</Badge>}
      {context.gone && <Badge tone="warning">Destroyed</Badge>}
      {context.current && <Badge tone="accent">Current</Badge>}
    </>
  );
}
