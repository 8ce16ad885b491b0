import { expect, test } from "vitest";
import { arrange, rowsOf } from "./rows";

const field = (label, more = {}) => ({
  pointer: `/${label.replaceAll(".", "/")}`,
  label,
  description: "",
  ...more,
});
const fields = [
  field("image.tag", { description: "The build" }),
  field("replicas"),
  field("build.cache"),
  field("cluster", { required: true }),
];
const shown = (rows) => rows.map((row) => row.heading ?? row.field.label).join(" ");

test("required and changed values come first, each once", () => {
  const check = { issues: [], changed: [field("cluster"), field("build.cache"), field("stray")] };
  const rows = rowsOf(fields, arrange(fields, check), "");
  expect(shown(rows)).toBe("Required cluster Changed build.cache stray General replicas image image.tag");
});

test("a search puts names before descriptions", () => {
  expect(shown(rowsOf(fields, arrange(fields, undefined), "BUILD"))).toBe(
    "By name build.cache By description image.tag",
  );
});
