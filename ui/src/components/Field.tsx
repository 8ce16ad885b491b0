import { ChevronsUpDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { cx } from "../lib/text";
import styles from "./Field.module.css";

/** Names and paths are not prose, which macOS would capitalise and correct. */
export const LITERAL = { autoComplete: "off", autoCapitalize: "off", autoCorrect: "off", spellCheck: false };

export function Input(props: ComponentProps<"input">) {
  return <input className={styles.input} {...LITERAL} {...props} />;
}

export function TextArea(props: ComponentProps<"textarea">) {
  return <textarea className={cx(styles.input, styles.area)} {...LITERAL} {...props} />;
}

/** A label above a control, which must take the `id` that it is given. */
export function Field({ label, children }: { label: ReactNode; children: (id: string) => ReactNode }) {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  );
}

/** Controls side by side, submitted with Enter. */
export function InlineForm({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      className={styles.inline}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

type FilterProps = {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** The id of the list that it filters, which the down arrow moves into. */
  controls: string;
};

export function Filter({ label, value, onChange, controls }: FilterProps) {
  return (
    <div className={cx(styles.adorned, styles.filter)}>
      <Search />
      <Input
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") onChange("");
          if (event.key === "ArrowDown") {
            event.preventDefault();
            document.getElementById(controls)?.focus();
          }
        }}
      />
    </div>
  );
}

type SelectProps<T> = { label: string; options: readonly T[]; value: T; onChange: (value: T) => void };

export function Select<T extends string>({ label, options, value, onChange }: SelectProps<T>) {
  return (
    <div className={cx(styles.adorned, styles.select)}>
      <select
        className={styles.input}
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {[...new Set(options.includes(value) ? options : [value, ...options])].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
      <ChevronsUpDown />
    </div>
  );
}
