// Values are sent whole, so a draft that predates somebody else's upgrade would quietly undo it.
import { useEffect } from "react";
import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { ProblemNotice } from "../../components/Notice";
import { Editor } from "../../editor/Editor";
import type { Problem } from "../../wire";
import { baseOf, type Draft, targetOf } from "../draft";
import { Lead } from "../Step";
import { dispatch } from "../store";
import { useInstalled } from "../values/useInstalled";

/** The revision now installed: 0 for none, undefined while that is not known. */
export function useRevision(draft: Draft) {
  const { release, overrides } = useInstalled(targetOf(draft));
  return overrides === undefined ? undefined : (release?.revision ?? 0);
}

/** Notes which revision the user is editing against. */
export function NoteBase({ draft }: { draft: Draft }) {
  const { namespace, name } = targetOf(draft);
  const revision = useRevision(draft);
  const isNoted = baseOf(draft) !== null;
  useEffect(() => {
    if (!isNoted && revision !== undefined) dispatch({ type: "saw", base: { namespace, name, revision } });
  }, [isNoted, namespace, name, revision]);
  return null;
}

export function Overtaken({
  draft,
  problem,
  revision,
}: {
  draft: Draft;
  problem: Problem;
  revision: number;
}) {
  const target = targetOf(draft);
  const { overrides } = useInstalled(target);
  const base = baseOf(draft);
  const seen = useCall("release", { ...target, revision: base, reveal: false }, { enabled: !!base }).data;
  function accept(next: "edit" | "review") {
    dispatch({ type: "saw", base: { namespace: target.namespace, name: target.name, revision } });
    dispatch(next === "edit" ? { type: "go", step: "Values" } : { type: "review", installed: overrides });
  }
  const before = seen?.values ?? "";
  return (
    <>
      <Lead>
        <ProblemNotice problem={problem} tone="warning">
          <Button onClick={() => accept("review")}>Review mine anyway</Button>
          <Button variant="primary" onClick={() => accept("edit")}>
            Edit values
          </Button>
        </ProblemNotice>
      </Lead>
      <Editor
        label="Their change"
        title={
          <h2>
            {before === overrides ? "Its overrides read the same" : "What they changed in its overrides"}
          </h2>
        }
        value={overrides ?? ""}
        original={before === overrides ? undefined : before}
      />
    </>
  );
}
