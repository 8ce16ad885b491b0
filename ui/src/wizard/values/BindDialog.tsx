import { keepPreviousData } from "@tanstack/react-query";
import { Link2Off, SearchX } from "lucide-react";
import { useState } from "react";
import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Filter, InlineForm, Input } from "../../components/Field";
import { List } from "../../components/List";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import { Status } from "../../components/Status";
import type { StateChoice, ValueField } from "../../wire";
import type { Editor } from "./useEditing";
import styles from "./Values.module.css";

type Props = { field: ValueField; editor: Editor; onClose: () => void };

export function BindDialog({ field: { pointer, label, kind }, editor, onClose }: Props) {
  const [query, setQuery] = useState("");
  const [inner, setInner] = useState("");
  const [lacksKey, setLacksKey] = useState(false);
  const [isBinding, setIsBinding] = useState(false);
  const { context } = editor.editing;
  const key = pointer.slice(pointer.lastIndexOf("/") + 1);
  const found = useCall(
    "state_choices",
    { context, query, key },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );

  async function bind(choice: StateChoice | undefined) {
    if (!choice || isBinding) return;
    const { reference } = choice;
    const key = inner.trim() || null;
    const isWhole = key === null && (choice.kind === kind || (kind !== "map" && kind !== "list"));
    if (kind === "map" && key === null && !isWhole) return setLacksKey(true);
    setIsBinding(true);
    // The row grows as it is bound. Closing first would move the rows below from under the next click.
    await editor.editField(
      isWhole
        ? { action: "set", pointer, text: reference, kind: "string" }
        : { action: "bind-inside", pointer, key, reference },
    );
    onClose();
  }

  function results() {
    if (found.isPending) return <Loading>Reading state…</Loading>;
    if (found.isError) return <Failed problem={found.error} retry={found.refetch} />;
    if (found.data === null) {
      return (
        <Empty icon={Link2Off} title={`No state is known for ${context}`}>
          Add the Terraform folder that made this cluster, and connect to it from there.
        </Empty>
      );
    }
    if (found.data.length === 0) {
      return (
        <Empty icon={SearchX} title="Nothing in state matches">
          Search by address or by value.
        </Empty>
      );
    }
    return (
      <List
        id="state-choices"
        label="Outputs and attributes"
        rows={found.data}
        rowKey={(choice) => choice.reference}
        selected={undefined}
        onSelect={bind}
        render={({ address, shown }) => ({ title: address, subtitle: shown })}
      />
    );
  }

  return (
    <Dialog
      open
      wide
      onClose={onClose}
      title={`Bind ${label}`}
      description="The value is read from Terraform state at each install, so it follows a rebuilt cluster."
      actions={<Button onClick={onClose}>Cancel</Button>}
    >
      <div className={styles.picker}>
        {kind === "map" && (
          <Input
            aria-label="Key"
            placeholder="The key to bind; or leave it empty, and choose a whole map"
            value={inner}
            onChange={(event) => setInner(event.target.value)}
          />
        )}
        {lacksKey && !inner && (
          <Status tone="warning">That is one value, so type the key that it is for.</Status>
        )}
        <InlineForm onSubmit={() => found.isPlaceholderData || bind(found.data?.[0])}>
          <Filter label="Search state" controls="state-choices" value={query} onChange={setQuery} />
        </InlineForm>
        <div>{results()}</div>
      </div>
    </Dialog>
  );
}
