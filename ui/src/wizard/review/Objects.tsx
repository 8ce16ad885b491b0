import { PackageOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Filter } from "../../components/Field";
import { List } from "../../components/List";
import { Empty } from "../../components/Placeholder";
import { Badge } from "../../components/Status";
import { Editor } from "../../editor/Editor";
import { dotted, matches } from "../../lib/text";
import type { Change, DefaultChange, ObjectChange } from "../../wire";
import { Split } from "../Step";
import { Defaults } from "./Defaults";
import styles from "./Review.module.css";

/** In the order shown: what can do the most harm comes first. */
const CHANGES = [
  { change: "delete", label: "Delete", tone: "bad", tally: "to delete" },
  { change: "update", label: "Update", tone: "warning", tally: "to update" },
  { change: "create", label: "Create", tone: "good", tally: "to create" },
  { change: "unchanged", label: "Unchanged", tone: "neutral", tally: "unchanged" },
] as const satisfies { change: Change; [more: string]: string }[];

/** So many need no filter. */
const FEW = 12;

export function Objects({ objects, defaults }: { objects: ObjectChange[]; defaults: DefaultChange[] }) {
  const [selected, setSelected] = useState<string>();
  const [query, setQuery] = useState("");
  const groups = CHANGES.map((kind) => ({
    kind,
    members: objects.filter(({ change }) => change === kind.change),
  }));
  const isUniform = groups.some(({ members }) => members.length === objects.length);
  // Hooks may share a name or have none, so only their place tells them apart.
  const objectRows = groups.flatMap(({ kind, members }) =>
    members.map((object, at): Row => {
      const hook = object.hooks.length > 0 && `${object.hooks.join(", ")} hook`;
      return {
        key: `${kind.change}-${at}`,
        title: object.name,
        aside: !isUniform && <Badge tone={kind.tone}>{kind.label}</Badge>,
        subtitle: dotted(object.kind, object.namespace, hook),
        object,
      };
    }),
  );
  const rows = defaults.length > 0 ? [defaultsRow(defaults), ...objectRows] : objectRows;
  const shown = rows.find(({ key }) => key === selected) ?? objectRows[0];
  if (!shown) {
    return (
      <Empty icon={PackageOpen} title="The chart renders no objects">
        With these values, Helm would only record the release.
      </Empty>
    );
  }
  return (
    <Split
      start={
        <>
          <h2 className={styles.tally}>
            {dotted(
              ...groups.map(({ kind, members }) => members.length > 0 && `${members.length} ${kind.tally}`),
            )}
          </h2>
          {objects.length > FEW && (
            <div className={styles.filter}>
              <Filter label="Filter objects" controls="objects" value={query} onChange={setQuery} />
            </div>
          )}
          <List
            id="objects"
            label="Objects"
            rows={rows.filter(({ title, subtitle }) => matches(query, title, subtitle))}
            rowKey={({ key }) => key}
            selected={shown.key}
            onSelect={({ key }) => setSelected(key)}
            render={(row) => row}
          />
        </>
      }
      end={
        shown.object ? <ObjectText key={shown.key} object={shown.object} /> : <Defaults changes={defaults} />
      }
    />
  );
}

type Row = { key: string; title: string; aside: ReactNode; subtitle: string; object?: ObjectChange };

function defaultsRow(changes: DefaultChange[]): Row {
  const overridden = changes.filter(({ yours }) => yours !== null).length;
  const tone = changes.some(({ effect }) => effect === "orphaned") ? "warning" : "accent";
  return {
    key: "defaults",
    title: "The chart's defaults",
    aside: <Badge tone={tone}>{changes.length} changed</Badge>,
    subtitle: `${overridden || "None"} under your overrides`,
  };
}

function ObjectText({ object: { kind, name, change, before, after } }: { object: ObjectChange }) {
  return (
    <Editor
      label="Object YAML"
      title={
        <>
          <h2 className="truncate">
            {kind} {name}
          </h2>
          {change === "update" && before === after && (
            <span className="muted">Only masked secrets change</span>
          )}
        </>
      }
      value={change === "delete" ? before : after}
      original={change === "update" && before !== after ? before : undefined}
    />
  );
}
