import { expect, test } from "vitest";
import { layOut } from "./layout";

test("a line is drawn once, and passes behind no step", () => {
  const { cells, lines } = layOut([
    { id: "lb", needs: [], depth: 0 },
    { id: "dns", needs: [], depth: 0 },
    { id: "issuer", needs: ["lb"], depth: 1 },
    { id: "probe", needs: ["dns"], depth: 1 },
    { id: "shop", needs: ["lb", "issuer", "dns"], depth: 2 },
  ]);
  expect(lines.map(({ from, to }) => `${from.id}>${to.id}`)).toEqual([
    "lb>issuer",
    "dns>probe",
    "issuer>shop",
    "dns>shop",
  ]);
  expect(cells.get("probe")?.row).not.toBe(cells.get("dns")?.row);
  expect(cells.get("shop")).toMatchObject({ column: 2, row: 0 });
});
