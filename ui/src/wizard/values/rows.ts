// What the form lists, and in what order.
import { matches } from "../../lib/text";
import type { ChangedValue, ValueField, ValuesCheck } from "../../wire";

export type Row = { key: string; heading: string } | { key: string; field: ValueField };

/** The settings that stand first, by pointer. */
export type Pinned = { needed: string[]; changed: string[] };

export function pin(fields: ValueField[], check: ValuesCheck | undefined): Pinned {
  const faulty = check?.issues.filter(({ severity }) => severity !== "warning") ?? [];
  const needed = [...faulty, ...fields.filter(({ required }) => required)].map(({ pointer }) => pointer);
  return { needed, changed: check?.changed.map(({ pointer }) => pointer) ?? [] };
}

/** The chart's settings, and the overrides of keys that it does not list. */
export function withOthers(fields: ValueField[], changed: ChangedValue[]): ValueField[] {
  const listed = new Set(fields.map(({ pointer }) => pointer));
  const others = changed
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
  return others.length > 0 ? [...fields, ...others] : fields;
}

export function rowsOf(fields: ValueField[], pinned: Pinned, query: string): Row[] {
  if (query.trim()) {
    const named = fields.filter(({ label }) => matches(query, label));
    const described = fields.filter(
      ({ label, description }) => !matches(query, label) && matches(query, label, description),
    );
    named.sort((a, b) => a.label.length - b.label.length);
    return [...section("By name", named), ...section("By description", described)];
  }
  const left = new Map(fields.map((field) => [field.pointer, field]));
  const take = (pointers: string[]) =>
    pointers.flatMap((pointer) => {
      const field = left.get(pointer);
      return field && left.delete(pointer) ? [field] : [];
    });
  const first = [...section("Required", take(pinned.needed)), ...section("Changed", take(pinned.changed))];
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
