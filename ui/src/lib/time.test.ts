import { expect, test } from "vitest";
import { ago, stopwatch } from "./time";

const now = Date.parse("2026-03-10T12:00:00Z");

test.each([
  ["2026-03-10T11:59:01Z", "just now"],
  ["2026-03-10T11:59:00Z", "1 min ago"],
  ["2026-03-10T12:00:00.123456789+02:00", "1 h ago"],
  ["2026-03-07T11:00:00Z", "3 d ago"],
  ["2024-01-01T00:00:00Z", "2 y ago"],
  ["2026-03-10T12:05:00Z", "just now"],
  ["soon", "at an unknown time"],
])("%s was %s", (time, expected) => {
  expect(ago(time, now)).toBe(expected);
});

test("a stopwatch pads its seconds and never runs backwards", () => {
  expect([-2, 5.9, 65, 3600].map(stopwatch)).toEqual(["0:00", "0:05", "1:05", "60:00"]);
});
