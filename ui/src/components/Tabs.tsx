import { Tabs as Base } from "@base-ui/react/tabs";
import type { ReactNode } from "react";
import styles from "./Tabs.module.css";

type Props<T extends string> = {
  label: string;
  tabs: readonly T[];
  value: T;
  onChange: (tab: T) => void;
  /** `segments` is for a choice within a page. */
  look?: "underline" | "segments";
  /** Controls at the end of the row of tabs. */
  aside?: ReactNode;
  /** The content of the selected tab. */
  children: ReactNode;
};

export function Tabs<T extends string>(props: Props<T>) {
  const { label, tabs, value, onChange, look = "underline", aside, children } = props;
  return (
    <Base.Root className={styles.column} value={value} onValueChange={(tab) => onChange(tab)}>
      <div className={styles[look]}>
        <Base.List className={styles.list} aria-label={label} activateOnFocus>
          {tabs.map((tab) => (
            <Base.Tab key={tab} value={tab} className={styles.tab}>
              {tab}
            </Base.Tab>
          ))}
        </Base.List>
        {aside}
      </div>
      <Base.Panel key={value} value={value} className={styles.column} tabIndex={-1}>
        {children}
      </Base.Panel>
    </Base.Root>
  );
}
