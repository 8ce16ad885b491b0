import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { StatusIcon } from "../../components/Status";
import type { ValueIssue } from "../../wire";
import { dispatch } from "../store";
import type { Editor } from "./useEditing";
import styles from "./Values.module.css";

const isInside = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);

/** Those of a field, and of anything inside it. */
export function issuesAt(editor: Editor, pointer: string) {
  return editor.check?.issues.filter((issue) => isInside(issue.pointer, pointer)) ?? [];
}

type Props = { issue: Pick<ValueIssue, "message" | "severity"> & Partial<ValueIssue>; editor: Editor };

export function IssueLine({ issue: { message, severity, fix, namespace }, editor }: Props) {
  return (
    <div className={styles.issue}>
      <StatusIcon tone={severity === "warning" ? "warning" : "bad"} />
      <p>{message}</p>
      {fix && (
        <Button onClick={() => editor.change((editing) => call("edit_values", { editing, edit: fix[1] }))}>
          <span className="truncate">{fix[0]}</span>
        </Button>
      )}
      {namespace && (
        <Button onClick={() => dispatch({ type: "set", fields: { namespace } })}>
          <span className="truncate">Install in {namespace}</span>
        </Button>
      )}
    </div>
  );
}

/** All that is wrong, under the YAML. A name leads to its field. */
export function Issues({ editor, onFind }: { editor: Editor; onFind: (label: string) => void }) {
  const { syntax, check } = editor;
  if (!syntax && !check?.issues.length) return null;
  const fieldOf = (pointer: string) => check?.changed.find((each) => isInside(pointer, each.pointer))?.label;
  return (
    <section className={styles.issues} aria-label="Problems in your values" aria-live="polite">
      {syntax ? (
        <IssueLine issue={{ message: syntax.message, severity: "blocking" }} editor={editor} />
      ) : (
        check?.issues.map(({ pointer, label, message, severity }) => (
          <button
            type="button"
            className={styles.finder}
            key={pointer + message}
            onClick={() => onFind(fieldOf(pointer) ?? label)}
          >
            <StatusIcon tone={severity === "warning" ? "warning" : "bad"} />
            <span>
              {label} <span className="muted">{message}</span>
            </span>
          </button>
        ))
      )}
    </section>
  );
}
