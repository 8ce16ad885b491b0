import { ArrowRight, ChevronDown, ChevronLeft, Equal } from "lucide-react";
import { useRef, useState } from "react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Select } from "../components/Field";
import { Menu } from "../components/Menu";
import { Toolbar } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { count } from "../lib/text";
import { Diff, type DiffHandle } from "./Diff";
import styles from "./Release.module.css";
import { Reveal } from "./Reveal";
import type { Target } from "./target";

export type Span = { from: number; to: number };

type Props = { target: Target; revisions: number[]; span: Span; onChange: (span: Span | null) => void };

/** How the values and objects of any two revisions differ. */
export function Changes({ target, revisions, span, onChange }: Props) {
  const [reveal, setReveal] = useState(false);
  const { data, error, isLoading, refetch } = useCall(
    "release_diff",
    { ...target, ...span, reveal },
    { gcTime: 0 },
  );
  const diff = useRef<DiffHandle>(null);
  const isMasked = data?.some(({ lines }) => lines.some(({ text }) => text.includes("••••")));
  const end = (label: string, end: keyof Span) => (
    <Select
      label={label}
      options={revisions.map((revision) => `Revision ${revision}`)}
      value={`Revision ${span[end]}`}
      onChange={(picked) => onChange({ ...span, [end]: Number(picked.replace(/\D/g, "")) })}
    />
  );
  return (
    <>
      <Toolbar>
        <Button
          variant="quiet"
          icon={ChevronLeft}
          aria-label="Back to the history"
          onClick={() => onChange(null)}
        />
        {end("Compare from", "from")}
        <ArrowRight className="muted" />
        {end("Compare to", "to")}
        <div className={styles.tools}>
          {(reveal || isMasked) && <Reveal revealed={reveal} busy={isLoading} onChange={setReveal} />}
          {data && data.length > 1 && (
            <Menu
              items={data.map((section) => ({
                label: section.title,
                run: () => diff.current?.show(section),
              }))}
            >
              <Button variant="quiet" icon={ChevronDown}>
                {count(data.length, "change")}
              </Button>
            </Menu>
          )}
        </div>
      </Toolbar>
      {error ? (
        <Failed problem={error} retry={refetch} />
      ) : !data ? (
        <Loading>Comparing…</Loading>
      ) : data.length === 0 ? (
        <Empty icon={Equal} title="Their values and objects are the same" />
      ) : (
        <Diff ref={diff} sections={data} />
      )}
    </>
  );
}
