// What the form lists, and in what order.
import { matches } from "../../lib/text";
import type { ChangedValue, ValueField, ValuesCheck } from "../../wire";

export type Row = { key: string; heading: string } | { key: string; field: ValueField };

/** What of the user's values decides the order of the rows. */
type Arrangement = {
  /** The settings that stand first, by pointer. */
  pinned: Record<"Required" | "To correct" | "Changed", string[]>;
  /** The overrides of keys that the chart does not list. */
  others: ValueField[];
};

export function arrange(fields: ValueField[], check: ValuesCheck | undefined): Arrangement {
  return { pinned: pin(fields, check), others: unlisted(fields, check?.changed ?? []) };
}

function pin(fields: ValueField[], check: ValuesCheck | undefined) {
  const pointers = (all: { pointer: string }[] = []) => all.map(({ pointer }) => pointer);
  return {
    Required: pointers(fields.filter(({ required }) => required)),
    // An issue may lie inside a field, which is then one of its parents.
    "To correct": pointers(check?.issues).flatMap((pointer) =>
      pointer.split("/").map((_, depth, keys) => keys.slice(0, depth + 1).join("/")),
    ),
    Changed: pointers(check?.changed),
  };
}

function unlisted(fields: ValueField[], changed: ChangedValue[]): ValueField[] {
  const listed = new Set(fields.map(({ pointer }) => pointer));
  return changed
    .filter(({ pointer }) => !listed.has(pointer))
    .map(({ pointer, label, kind, secret }) => ({
      pointer,
      label,
      kind,
      secret,
      description: "",
      defaultText: null,
      defaultNote: null,
      options: [],
      required: false,
    }));
}

export function rowsOf(listed: ValueField[], { pinned, others }: Arrangement, query: string): Row[] {
  const fields = [...listed, ...others];
  if (query.trim()) {
    const named = fields.filter(({ label }) => matches(query, label));
    const described = fields.filter(
      ({ label, description }) => !matches(query, label) && matches(query, label, description),
    );
    const depth = ({ pointer }: ValueField) => pointer.split("/").length;
    named.sort((a, b) => depth(a) - depth(b));
    return [...section("By name", named), ...section("By description", described)];
  }
  const left = new Map(fields.map((field) => [field.pointer, field]));
  const take = (pointers: string[]) =>
    pointers.flatMap((pointer) => {
      const field = left.get(pointer);
      return field && left.delete(pointer) ? [field] : [];
    });
  const first = Object.entries(pinned).flatMap(([heading, pointers]) => section(heading, take(pointers)));
  const groups = new Map<string, ValueField[]>([["General", []]]);
  for (const field of left.values()) {
    const [, top = "", inner] = field.pointer.split("/");
    const name = inner === undefined ? "General" : top;
    groups.get(name)?.push(field) ?? groups.set(name, [field]);
  }
  return [...first, ...[...groups].flatMap(([name, fields]) => section(name, fields))];
}

function section(heading: string, fields: ValueField[]): Row[] {
  if (fields.length === 0) return [];
  return [
    { key: `${heading} ${fields[0]?.pointer}`, heading },
    ...fields.map((field) => ({ key: field.pointer, field })),
  ];
}
