import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { StatusIcon } from "../../components/Status";
import type { ValueIssue } from "../../wire";
import type { Editor } from "./useEditing";
import styles from "./Values.module.css";

/** Those of a field, and of anything inside it. */
export function issuesAt(editor: Editor, pointer: string) {
  return editor.check?.issues.filter((issue) => `${issue.pointer}/`.startsWith(`${pointer}/`)) ?? [];
}

type Props = {
  issue: Pick<ValueIssue, "message" | "severity" | "fix">;
  editor: Editor;
  children?: React.ReactNode;
};

export function IssueLine({ issue: { message, severity, fix }, editor, children }: Props) {
  return (
    <div className={styles.issue}>
      <StatusIcon tone={severity === "warning" ? "warning" : "bad"} />
      <p>
        {children}
        {message}
      </p>
      {fix && (
        <Button onClick={() => editor.change((editing) => call("edit_values", { editing, edit: fix[1] }))}>
          <span className="truncate">{fix[0]}</span>
        </Button>
      )}
    </div>
  );
}

/** All that is wrong, under the YAML. A name leads to its field. */
export function Issues({ editor, onFind }: { editor: Editor; onFind: (label: string) => void }) {
  const { syntax, check } = editor;
  if (!syntax && !check?.issues.length) return null;
  return (
    <section className={styles.issues} aria-label="Problems in your values" aria-live="polite">
      {syntax ? (
        <IssueLine issue={{ message: syntax.message, severity: "blocking", fix: null }} editor={editor} />
      ) : (
        check?.issues.map((issue) => (
          <IssueLine key={issue.pointer + issue.message} issue={{ ...issue, fix: null }} editor={editor}>
            <button type="button" onClick={() => onFind(issue.label)}>
              {issue.label}
            </button>{" "}
          </IssueLine>
        ))
      )}
    </section>
  );
}
