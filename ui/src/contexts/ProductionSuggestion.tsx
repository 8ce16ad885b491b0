import { useState } from "react";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { setProduction } from "../context/operations";
import type { Context } from "../wire";

/** One at a time, since a name is only a hint. */
export function ProductionSuggestion({ contexts }: { contexts: Context[] }) {
  const [skipped, setSkipped] = useState<string[]>([]);
  const name = contexts.find(
    (each) => each.looksLikeProduction && !each.gone && !skipped.includes(each.name),
  )?.name;
  if (name === undefined) return null;
  return (
    <Notice
      tone="info"
      title={`${name} looks like production`}
      actions={
        <>
          <Button variant="quiet" onClick={() => setSkipped([...skipped, name])}>
            Skip
          </Button>
          <Button onClick={() => setProduction(name, true)}>Mark as production</Button>
        </>
      }
    />
  );
}
