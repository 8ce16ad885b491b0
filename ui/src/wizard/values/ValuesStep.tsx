import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { Field, Input } from "../../components/Field";
import { NamespaceInput } from "../../components/NamespaceInput";
import { Notice, ProblemNotice } from "../../components/Notice";
import { Status, StatusIcon } from "../../components/Status";
import { Editor } from "../../editor/Editor";
import { useSettled } from "../../lib/hooks";
import type { Chart, Problem } from "../../wire";
import { type Draft, targetOf } from "../draft";
import { Lead, Split, Step } from "../Step";
import { dispatch } from "../store";
import { type Installed, useInstalled } from "./useInstalled";
import styles from "./Values.module.css";

export function ValuesStep({ draft, chart }: { draft: Draft; chart: Chart }) {
  const target = targetOf(draft);
  const installed = useInstalled(target);
  const known = draft.values ?? installed.overrides;
  const values = known ?? "";
  const checked = useSettled(values);
  const { error } = useCall("check_values", { values: checked }, { gcTime: 0 });
  const broken = error !== null && checked === values;

  return (
    <Step
      title="Set the values"
      aside={
        known === undefined && !installed.problem && <Status tone="busy">Checking what is installed…</Status>
      }
      back={<Button onClick={() => dispatch({ type: "go", step: "Chart" })}>Back</Button>}
      actions={
        <Button
          variant="primary"
          disabled={!target.name || known === undefined || broken}
          onClick={() => dispatch({ type: "review", installed: installed.overrides })}
        >
          Continue to review
        </Button>
      }
    >
      <Lead>
        <div className={styles.fields}>
          <Field label="Release name">
            {(id) => (
              <Input
                id={id}
                value={draft.name ?? chart.name}
                onChange={(event) => dispatch({ type: "set", fields: { name: event.target.value } })}
              />
            )}
          </Field>
          <Field label="Namespace">
            {(id) => (
              <NamespaceInput
                id={id}
                context={draft.context}
                value={draft.namespace}
                onChange={(namespace) => dispatch({ type: "set", fields: { namespace } })}
              />
            )}
          </Field>
        </div>
        <Upgrade installed={installed} typed={draft.values} />
      </Lead>
      <Split
        even
        start={
          <>
            <Editor
              label="Your values"
              title={<h2>Your values</h2>}
              value={values}
              onChange={(values) => dispatch({ type: "set", fields: { values } })}
              placeholder="Only what differs from the defaults, as YAML"
              errorLine={error?.line}
            />
            {error && <SyntaxProblem problem={error} />}
          </>
        }
        end={
          <div className={styles.defaults}>
            <Editor
              label="Chart defaults"
              title={
                <>
                  <h2>Chart defaults</h2>
                  <span className="muted truncate">Read-only</span>
                </>
              }
              value={chart.defaultValues}
              placeholder="This chart has no default values."
            />
          </div>
        }
      />
    </Step>
  );
}

function Upgrade({ installed, typed }: { installed: Installed; typed: string | null }) {
  const { release, overrides, problem, retry } = installed;
  if (problem) {
    return (
      <ProblemNotice problem={problem}>
        <Button onClick={retry}>Try again</Button>
      </ProblemNotice>
    );
  }
  if (!release) return null;
  const replaces = typed !== null && !!overrides && typed !== overrides;
  return (
    <Notice
      tone="info"
      title={`This upgrades ${release.name}, now at revision ${release.revision} (${release.chart} ${release.version})`}
      actions={
        replaces && (
          <Button onClick={() => dispatch({ type: "set", fields: { values: null } })}>
            Reset to installed
          </Button>
        )
      }
    >
      <p>
        {overrides === ""
          ? "It has no overrides at present."
          : `${replaces ? "Your values replace all of its overrides." : "You start from its overrides."} A secret left masked stays as it is.`}
      </p>
    </Notice>
  );
}

function SyntaxProblem({ problem }: { problem: Problem }) {
  return (
    <div className={styles.problem} role="alert">
      <StatusIcon tone="bad" />
      <p>
        {problem.line !== null && <strong>Line {problem.line}: </strong>}
        {problem.message} {problem.hint}
      </p>
    </div>
  );
}
