import { keepPreviousData } from "@tanstack/react-query";
import { Link2Off, SearchX } from "lucide-react";
import { useState } from "react";
import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Filter, InlineForm } from "../../components/Field";
import { List } from "../../components/List";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import type { StateChoice, ValueField } from "../../wire";
import type { Editor } from "./useEditing";
import styles from "./Values.module.css";

type Props = { field: ValueField; editor: Editor; onClose: () => void };

export function BindDialog({ field: { pointer, label }, editor, onClose }: Props) {
  const [query, setQuery] = useState("");
  const { context } = editor.editing;
  const key = pointer.slice(pointer.lastIndexOf("/") + 1);
  const found = useCall(
    "state_choices",
    { context, query, key },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );

  function bind(choice: StateChoice | undefined) {
    if (!choice) return;
    editor.editField({ action: "set", pointer, text: choice.reference, kind: "string" });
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
        <InlineForm onSubmit={() => found.isPlaceholderData || bind(found.data?.[0])}>
          <Filter label="Search state" controls="state-choices" value={query} onChange={setQuery} />
        </InlineForm>
        <div>{results()}</div>
      </div>
    </Dialog>
  );
}
