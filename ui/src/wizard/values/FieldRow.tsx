import { CircleSlash, Ellipsis, Link2, Undo2 } from "lucide-react";
import { Fragment, memo, useId } from "react";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import type { ValueField } from "../../wire";
import { Control } from "./Control";
import styles from "./Form.module.css";
import { IssueLine, issuesAt } from "./Issues";
import type { Editor } from "./useEditing";

type Props = { field: ValueField; editor: Editor; onBind: () => void };

/** All of the editor that a row shows. Its functions act on the latest values, whichever render made them. */
function shown({ field: { pointer }, editor }: Props) {
  const changed = editor.check?.changed.find((each) => each.pointer === pointer);
  return JSON.stringify([changed, editor.rejected[pointer], issuesAt(editor, pointer)]);
}

/** A keystroke redraws its own row alone. */
export const FieldRow = memo(
  Row,
  (before, after) => before.field === after.field && shown(before) === shown(after),
);

function Row({ field, editor, onBind }: Props) {
  const id = useId();
  const { pointer, label, description } = field;
  const changed = editor.check?.changed.find((each) => each.pointer === pointer);
  const rejected = editor.rejected[pointer];
  const split = label.endsWith("]") ? label.lastIndexOf("[") : label.lastIndexOf(".") + 1;
  const canRemove = field.defaultText !== null && changed?.text !== null;
  return (
    <div className={styles.row} data-changed={changed !== undefined}>
      <div className={styles.about}>
        <label htmlFor={id}>
          <span className="muted">
            <Breakable path={label.slice(0, split)} />
          </span>
          {label.slice(split)}
        </label>
        {description && <p title={description}>{description.replace(/\n+/g, "\n")}</p>}
      </div>
      <div className={styles.control}>
        <Control id={id} field={field} changed={changed} editor={editor} />
      </div>
      <div className={styles.tools}>
        <Button variant="quiet" icon={Link2} aria-label={`Bind ${label} to Terraform`} onClick={onBind} />
        <Menu
          items={[
            (changed !== undefined || rejected !== undefined) && {
              label: "Use the default",
              icon: Undo2,
              run: () => editor.editField({ action: "reset", pointer }),
            },
            canRemove && {
              label: "Remove the default",
              icon: CircleSlash,
              run: () => editor.editField({ action: "remove", pointer }),
            },
          ]}
        >
          <Button
            variant="quiet"
            icon={Ellipsis}
            aria-label={`More for ${label}`}
            disabled={!changed && !rejected && !canRemove}
          />
        </Menu>
      </div>
      {rejected && <IssueLine issue={{ message: rejected.message, severity: "blocking" }} editor={editor} />}
      {issuesAt(editor, pointer).map((issue) => (
        <IssueLine key={issue.pointer + issue.message} issue={issue} editor={editor} />
      ))}
    </div>
  );
}

/** A long path wraps between its keys. */
function Breakable({ path }: { path: string }) {
  return path.match(/[^.]*\.|[^.]+/g)?.map((key, depth) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a path never changes.
    <Fragment key={depth}>
      {key}
      <wbr />
    </Fragment>
  ));
}
