import { useState } from "react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Field, Input, Select } from "../components/Field";
import { FormDialog } from "../components/FormDialog";
import { ProblemNotice } from "../components/Notice";
import { renameContext, setNamespace } from "../context/operations";
import type { Context } from "../wire";

type Props = { context: Context; onClose: () => void };

export function RenameDialog({ context: { name }, onClose }: Props) {
  const [text, setText] = useState(name);
  const to = text.trim();
  return (
    <FormDialog
      title={`Rename ${name}`}
      description="Scripts that name this context will need its new name."
      verb="Rename"
      ready={!!to && to !== name}
      submit={() => renameContext(name, to)}
      onClose={onClose}
    >
      <Field label="New name">
        {(id) => (
          <Input
            id={id}
            value={text}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

export function NamespaceDialog({ context: { name, namespace }, onClose }: Props) {
  const [text, setText] = useState(namespace ?? "");
  const chosen = text.trim() || "default";
  // Only on request: listing signs in to the cluster.
  const { data, error, isFetching, refetch } = useCall(
    "namespaces",
    { context: name },
    { enabled: false, gcTime: 0 },
  );
  return (
    <FormDialog
      title={`Set the namespace of ${name}`}
      description="Where kubectl and new installs start."
      verb="Save"
      ready={chosen !== (namespace ?? "default")}
      submit={() => setNamespace(name, chosen)}
      onClose={onClose}
    >
      <Field label="Namespace name">
        {(id) => (
          <Input
            id={id}
            placeholder="default"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
      {data ? (
        <Select label="Namespaces in the cluster" options={data} value={chosen} onChange={setText} />
      ) : (
        <Button busy={isFetching} onClick={() => refetch()}>
          List from the cluster
        </Button>
      )}
      {error && <ProblemNotice problem={error} tone="warning" />}
    </FormDialog>
  );
}
