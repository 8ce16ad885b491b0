// One YAML text is the truth. The form and the editor both change it, and both show the back end's check of it.
import { keepPreviousData, replaceEqualDeep } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { queryClient, useCall } from "../../backend/queries";
import { call } from "../../backend/transport";
import { toastProblem } from "../../components/Toasts";
import { createStore } from "../../lib/store";
import type { Edited, Editing, Problem, ValueEdit } from "../../wire";
import { dispatch } from "../store";

/** Text in a field that could not go into the values, with the reason. */
type Rejected = Record<string, { text: string; message: string } | undefined>;

type Change = (editing: Editing) => Promise<Edited>;
type FieldEdit = ValueEdit & { pointer: string };

export type Editor = ReturnType<typeof useEditing>;

export function useEditing(editing: Editing, enabled: boolean) {
  // A review that was refused since adds its reason to the same values.
  const query = useCall(
    "check_values",
    { editing },
    { enabled, placeholderData: keepPreviousData, gcTime: 1000, refetchOnMount: "always" },
  );
  const [rejections] = useState(() => createStore<Rejected>({}));
  const reject = (all: Rejected) => rejections.set(replaceEqualDeep(rejections.get(), all));
  /** The values that a field last wrote. Its row must not move from under the user's hands. */
  const [typed, setTyped] = useState<string | null>(null);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  // An edit starts from the one before it, which may not have been rendered yet.
  const latest = useRef({ rendered: editing.values, editing });
  if (latest.current.rendered === editing.values) {
    latest.current.editing = { ...editing, values: latest.current.editing.values };
  } else {
    latest.current = { rendered: editing.values, editing };
  }

  // Each keystroke in a field edits the text as it was before the first. Otherwise, passing through the
  // default on the way to another value would drop the key, and its comment with it.
  const typing = useRef({ pointer: "", before: "", after: "" });
  async function editInPlace(editing: Editing, edit: FieldEdit) {
    const { pointer, before, after } = typing.current;
    const goesOn = edit.action === "set" && pointer === edit.pointer && after === editing.values;
    const values = goesOn ? before : editing.values;
    const edited = await call("edit_values", { editing: { ...editing, values }, edit });
    typing.current = { pointer: edit.pointer, before: values, after: edited.values };
    return edited;
  }

  function write(values: string) {
    latest.current.editing = { ...latest.current.editing, values };
    dispatch({ type: "set", fields: { values } });
  }

  async function apply(change: Change, inField: boolean) {
    const before = latest.current.editing;
    const { values, check } = await change(before);
    if (values === before.values) return;
    queryClient.setQueryData(["check_values", { editing: { ...before, values } }], check);
    if (inField) setTyped(values);
    write(values);
  }

  async function editField(edit: FieldEdit) {
    const { [edit.pointer]: _, ...others } = rejections.get();
    try {
      await apply((editing) => editInPlace(editing, edit), true);
      reject(others);
    } catch (error) {
      const problem = error as Problem;
      if (edit.action !== "set") throw problem;
      reject({ ...others, [edit.pointer]: { text: edit.text, message: problem.message } });
    }
  }

  /** Runs once the edits before it have. */
  function enqueue(work: () => unknown) {
    queue.current = queue.current.then(work).catch(toastProblem);
    return queue.current;
  }

  // While the YAML is broken, the form keeps what it last knew. Most keystrokes change none of it.
  const [check, setCheck] = useState(query.data);
  const current = query.data ? replaceEqualDeep(check, query.data) : check;
  if (current !== check) setCheck(current);

  return {
    editing,
    check,
    /** Whether `check` is of the values as they are now. */
    isChecked: query.isSuccess && !query.isPlaceholderData,
    isTyped: typed === editing.values,
    syntax: query.error,
    rejected: rejections.useValue(),
    /** For the YAML editor, whose word replaces whatever a field could not say. */
    write(values: string) {
      reject({});
      write(values);
    },
    whenIdle: enqueue,
    /** Runs once all that was typed is in the values, and not if a field has rejected any of it. */
    whenWritten: (then: () => void) => enqueue(() => Object.keys(rejections.get()).length === 0 && then()),
    change: (change: Change) => enqueue(() => apply(change, false)),
    /** Its row stays where it is. */
    editField: (edit: FieldEdit) => enqueue(() => editField(edit)),
  };
}
