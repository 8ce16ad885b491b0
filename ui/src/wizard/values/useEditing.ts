// One YAML text is the truth. The form and the editor both change it, and both show the back end's check of it.
import { keepPreviousData } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { queryClient, useCall } from "../../backend/queries";
import { call } from "../../backend/transport";
import { toastProblem } from "../../components/Toasts";
import type { Edited, Editing, Problem, ValueEdit } from "../../wire";
import { dispatch } from "../store";

/** Text in a field that could not go into the values, with the reason. */
export type Rejected = Record<string, { text: string; message: string } | undefined>;

export type Editor = ReturnType<typeof useEditing>;

export function useEditing(editing: Editing, enabled: boolean) {
  // A review that was refused since adds its reason to the same values.
  const query = useCall(
    "check_values",
    { editing },
    { enabled, placeholderData: keepPreviousData, gcTime: 1000, refetchOnMount: "always" },
  );
  const [rejected, setRejected] = useState<Rejected>({});
  /** The values that a field last wrote. Its row must not move from under the user's hands. */
  const [typed, setTyped] = useState<string | null>(null);
  const [waiting, setWaiting] = useState(0);
  const queue = useRef(Promise.resolve());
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
  async function editInPlace(editing: Editing, edit: ValueEdit & { pointer: string }) {
    const { pointer, before, after } = typing.current;
    const values = pointer === edit.pointer && after === editing.values ? before : editing.values;
    const edited = await call("edit_values", { editing: { ...editing, values }, edit });
    typing.current = { pointer: edit.pointer, before: values, after: edited.values };
    return edited;
  }

  function write(values: string) {
    latest.current.editing = { ...latest.current.editing, values };
    dispatch({ type: "set", fields: { values } });
  }

  function run(change: (editing: Editing) => Promise<Edited>, inField = false) {
    setWaiting((count) => count + 1);
    const done = queue.current.then(async () => {
      const before = latest.current.editing;
      const { values, check } = await change(before);
      if (values === before.values) return;
      queryClient.setQueryData(["check_values", { editing: { ...before, values } }], check);
      if (inField) setTyped(values);
      write(values);
    });
    queue.current = done.catch(() => {}).then(() => setWaiting((count) => count - 1));
    return done;
  }

  // While the YAML is broken, the form keeps what it last knew.
  const [check, setCheck] = useState(query.data);
  if (query.data && query.data !== check) setCheck(query.data);

  return {
    editing,
    check,
    /** Whether `check` is of the values as they are now. */
    isChecked: query.isSuccess && !query.isPlaceholderData,
    isTyped: typed === editing.values,
    isSettled: waiting === 0 && !Object.values(rejected).some(Boolean),
    syntax: query.error,
    rejected,
    /** For the YAML editor, whose word replaces whatever a field could not say. */
    write(values: string) {
      setRejected({});
      write(values);
    },
    whenIdle: (then: () => void) => queue.current.then(then),
    change: (change: (editing: Editing) => Promise<Edited>) => run(change).catch(toastProblem),
    editField(edit: ValueEdit & { pointer: string }) {
      const note = (message?: string) =>
        setRejected((all) => ({
          ...all,
          [edit.pointer]: message && edit.action === "set" ? { text: edit.text, message } : undefined,
        }));
      return run((editing) => editInPlace(editing, edit), true).then(
        () => note(),
        (problem: Problem) => (edit.action === "set" ? note(problem.message) : toastProblem(problem)),
      );
    },
  };
}
