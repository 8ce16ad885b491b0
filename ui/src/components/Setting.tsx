// Rows for a card: each says what it is and why, beside its control.
import { Check } from "lucide-react";
import { type AriaAttributes, type ReactNode, useId } from "react";
import styles from "./Setting.module.css";

type SettingProps = { label: string; hint: ReactNode; children: (id: string) => ReactNode };

export function Setting({ label, hint, children }: SettingProps) {
  const id = useId();
  return (
    <div className={styles.setting}>
      <div className={styles.text}>
        <label htmlFor={id}>{label}</label>
        <p>{hint}</p>
      </div>
      <div className={styles.control}>{children(id)}</div>
    </div>
  );
}

type ToggleProps = { checked: boolean; onChange: (checked: boolean) => void };

export function Switch({ id, checked, onChange }: ToggleProps & { id: string }) {
  return (
    <button
      type="button"
      role="switch"
      id={id}
      className={styles.switch}
      aria-checked={checked}
      onClick={() => onChange(!checked)}
    />
  );
}

/** A checkbox with no words beside it. */
export function Tick({ checked, onChange, ...props }: ToggleProps & AriaAttributes & { id?: string }) {
  return (
    <span className={styles.checkbox}>
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
        {...props}
      />
      {checked && <Check />}
    </span>
  );
}

export function Checkbox({ label, hint, checked, onChange }: ToggleProps & { label: string; hint: string }) {
  const id = useId();
  return (
    <div className={styles.option}>
      <Tick id={id} aria-describedby={`${id}-hint`} checked={checked} onChange={onChange} />
      <div className={styles.text}>
        <label htmlFor={id}>{label}</label>
        <p id={`${id}-hint`}>{hint}</p>
      </div>
    </div>
  );
}
