import { expect, test } from "vitest";
import { rank } from "./rank";

const candidates = [
  { title: "Make prod-eu current" },
  { title: "preprod" },
  { title: "prod-eu", detail: "EKS" },
  { title: "prod" },
  { title: "本番-東京", detail: "GKE" },
];
const titles = (query: string) => rank(candidates, query).map(({ title }) => title);

test("a whole name beats its start, a word's start and its middle", () => {
  expect(titles("PROD")).toEqual(["prod", "prod-eu", "Make prod-eu current", "preprod"]);
});

test("every word must match, in any order, in the title or the detail", () => {
  expect(titles("eks prod")).toEqual(["prod-eu"]);
  expect(titles("東京")).toEqual(["本番-東京"]);
  expect(titles("prod (")).toEqual([]);
});

test("letters may be skipped", () => {
  expect(titles("mkcur")).toEqual(["Make prod-eu current"]);
});

test("no query keeps the order", () => {
  expect(rank(candidates, " ")).toEqual(candidates);
});
