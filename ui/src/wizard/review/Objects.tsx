import { PackageOpen } from "lucide-react";
import { useState } from "react";
import { List } from "../../components/List";
import { Empty } from "../../components/Placeholder";
import { Badge } from "../../components/Status";
import { Editor } from "../../editor/Editor";
import { dotted } from "../../lib/text";
import type { Change, ObjectChange } from "../../wire";
import { Split } from "../Step";
import styles from "./Review.module.css";

/** In the order shown: what can do the most harm comes first. */
const CHANGES = [
  { change: "delete", label: "Delete", tone: "bad", tally: "to delete" },
  { change: "update", label: "Update", tone: "warning", tally: "to update" },
  { change: "create", label: "Create", tone: "good", tally: "to create" },
  { change: "unchanged", label: "Unchanged", tone: "neutral", tally: "unchanged" },
] as const satisfies { change: Change; [more: string]: string }[];

export function Objects({ objects }: { objects: ObjectChange[] }) {
  const [selected, setSelected] = useState<string>();
  const groups = CHANGES.map((kind) => ({
    kind,
    members: objects.filter(({ change }) => change === kind.change),
  }));
  // Hooks may share a name or have none, so only their place tells them apart.
  const rows = groups.flatMap(({ kind, members }) =>
    members.map((object, at) => ({ key: `${kind.change}-${at}`, kind, object })),
  );
  const shown = rows.find(({ key }) => key === selected) ?? rows[0];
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
          <List
            id="objects"
            label="Objects"
            rows={rows}
            rowKey={({ key }) => key}
            selected={shown.key}
            onSelect={({ key }) => setSelected(key)}
            render={({ kind, object }) => ({
              title: object.name,
              aside: <Badge tone={kind.tone}>{kind.label}</Badge>,
              subtitle: dotted(
                object.kind,
                object.namespace,
                object.hooks.length > 0 && `${object.hooks.join(", ")} hook`,
              ),
            })}
          />
        </>
      }
      end={<ObjectText key={shown.key} object={shown.object} />}
    />
  );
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
