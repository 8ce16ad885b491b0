import { Eye, EyeOff, Link2, X } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/Button";
import { Input, Select, TextArea } from "../../components/Field";
import { Switch } from "../../components/Setting";
import type { ChangedValue, ValueField } from "../../wire";
import styles from "./Form.module.css";
import type { Editor } from "./useEditing";

const NOT_SET = "Not set";
const ONE_REFERENCE = /^\$\{(tf|cluster):([^$]*)\}$/;

type Props = { id: string; field: ValueField; changed: ChangedValue | undefined; editor: Editor };

/** Shows the value that the chart will see, be it the default or the user's. */
export function Control({ id, field, changed, editor }: Props) {
  const { pointer, label, kind, options } = field;
  const [typing, setTyping] = useState<string | null>(null);
  const [revealed, setRevealed] = useState(false);
  const set = (text: string) => editor.editField({ action: "set", pointer, text, kind });
  const reset = () => editor.editField({ action: "reset", pointer });
  const stored = changed ? changed.text : (field.defaultText ?? "");

  if (stored === null) {
    return (
      <Chip label={`Use the default of ${label}`} onClear={reset}>
        <span className="muted truncate">Default removed</span>
      </Chip>
    );
  }
  const reference = typing === null && changed?.resolved != null && ONE_REFERENCE.exec(stored);
  if (reference) {
    const address = reference[1] === "cluster" ? `cluster ${reference[2]}` : reference[2];
    return (
      <>
        <Chip label={`Unbind ${label}`} onClear={reset}>
          <Link2 />
          <span className="truncate" title={changed.resolved ?? ""}>
            {changed.resolved}
          </span>
        </Chip>
        <p className={styles.origin}>{address}</p>
      </>
    );
  }
  if (kind === "boolean" && (changed?.kind ?? kind) === "boolean") {
    if (field.defaultText === null)
      return <Choose {...{ label, stored, set }} options={["true", "false"]} optional />;
    return <Switch id={id} checked={stored === "true"} onChange={(on) => set(String(on))} />;
  }
  if (options.length > 0 && changed?.resolved == null) {
    return <Choose {...{ label, stored, set, options }} optional={!field.defaultText} />;
  }

  const text = typing ?? editor.rejected[pointer]?.text ?? stored;
  const isSecret = field.secret || changed?.secret === true;
  const shared = {
    id,
    value: text,
    placeholder: field.defaultNote ?? undefined,
    "aria-invalid": editor.rejected[pointer] !== undefined,
    "data-concealed": isSecret && !revealed,
    onChange({ target }: { target: { value: string } }) {
      setTyping(target.value);
      set(target.value);
    },
    onBlur: () => editor.whenIdle(() => setTyping(null)),
  };
  const isBlock =
    kind === "list" || kind === "map" || stored.includes("\n") || field.defaultText?.includes("\n");
  return (
    <>
      <div className={styles.entry}>
        {isBlock ? (
          <TextArea {...shared} rows={1} ref={(area) => fitToText(area)} />
        ) : (
          <Input {...shared} type={isSecret && !revealed ? "password" : "text"} />
        )}
        {isSecret && (
          <Button
            variant="quiet"
            icon={revealed ? EyeOff : Eye}
            aria-label={`${revealed ? "Hide" : "Reveal"} ${label}`}
            onClick={() => setRevealed(!revealed)}
          />
        )}
      </div>
      {changed?.resolved != null && <p className={styles.origin}>→ {changed.resolved}</p>}
    </>
  );
}

/** As a new ref at each render, it follows the text, however that wraps. */
function fitToText(area: HTMLTextAreaElement | null) {
  if (!area) return;
  area.style.height = "auto";
  area.style.height = `${area.scrollHeight + area.offsetHeight - area.clientHeight}px`;
}

type ChooseProps = {
  label: string;
  stored: string;
  options: string[];
  /** The chart has no default for it. */
  optional: boolean;
  set: (text: string) => void;
};

function Choose({ label, stored, options, optional, set }: ChooseProps) {
  return (
    <Select
      label={label}
      options={[...(optional ? [""] : []), ...options].map((option) => option || NOT_SET)}
      value={stored || NOT_SET}
      onChange={(option) => set(option === NOT_SET ? "" : option)}
    />
  );
}

function Chip({
  label,
  onClear,
  children,
}: {
  label: string;
  onClear: () => void;
  children: React.ReactNode;
}) {
  return (
    <div className={styles.chip}>
      {children}
      <Button variant="quiet" icon={X} aria-label={label} onClick={onClear} />
    </div>
  );
}
