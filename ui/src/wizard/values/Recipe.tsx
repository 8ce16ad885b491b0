import { keepPreviousData } from "@tanstack/react-query";
import { useCall } from "../../backend/queries";
import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { Select } from "../../components/Field";
import { Status, StatusIcon } from "../../components/Status";
import { useSettled } from "../../lib/hooks";
import type { RecipeCandidate, RecipeSlot } from "../../wire";
import styles from "./Form.module.css";
import type { Editor } from "./useEditing";

const NONE = "None";
const CHOOSE = "Choose…";

/** What an add-on's recipe found in state, and what it has to ask. */
export function Recipe({ editor }: { editor: Editor }) {
  const settled = useSettled(editor.editing.values);
  const editing = { ...editor.editing, values: editor.isTyped ? settled : editor.editing.values };
  const filling = useCall("recipe", { editing }, { placeholderData: keepPreviousData, gcTime: 1000 }).data;
  if (!filling || filling.slots.length + filling.warnings.length === 0) return null;
  const canFill = filling.slots.some(({ isSure, candidates }) => isSure && !candidates[0]?.isChosen);
  return (
    <section className={styles.recipe} aria-label="From Terraform">
      <header>
        <h3 className="truncate">{filling.title}, from Terraform</h3>
        {canFill ? (
          <Button onClick={() => editor.change((editing) => call("fill_recipe", { editing }))}>
            Fill in
          </Button>
        ) : (
          filling.slots.some(isOpen) || filling.warnings.length > 0 || <Status tone="good">Filled in</Status>
        )}
      </header>
      {filling.warnings.map((warning) => (
        <p key={warning}>
          <StatusIcon tone="warning" />
          {warning}
        </p>
      ))}
      {filling.slots.map(
        (slot, index) =>
          (slot.isChoice || slot.candidates.length === 0) && (
            <Slot
              key={slot.label}
              slot={slot}
              onChoose={(address) =>
                editor.change((editing) => call("choose_in_recipe", { editing, slot: index, address }))
              }
            />
          ),
      )}
    </section>
  );
}

function isOpen({ candidates }: RecipeSlot) {
  return candidates.length > 1 && !candidates.some(({ isChosen }) => isChosen);
}

function Slot({ slot, onChoose }: { slot: RecipeSlot; onChoose: (address: string | null) => void }) {
  const { label, candidates } = slot;
  const name = ({ shown, address }: RecipeCandidate) => `${shown} (${address})`;
  const chosen = candidates.find(({ isChosen }) => isChosen);
  const blank = isOpen(slot) ? CHOOSE : NONE;
  return (
    <div className={styles.slot}>
      <span>
        {isOpen(slot) && <StatusIcon tone="warning" label="Needs your choice" />}
        {label}
      </span>
      {candidates.length === 0 ? (
        <span className="muted">Not found in state</span>
      ) : (
        <Select
          label={label}
          options={[blank, ...candidates.map(name)]}
          value={chosen ? name(chosen) : blank}
          onChange={(option) => onChoose(candidates.find((each) => name(each) === option)?.address ?? null)}
        />
      )}
    </div>
  );
}
