import { expect, test } from "vitest";
import type { Chart } from "../wire";
import { type Edit, newDraft, reduce, targetOf } from "./draft";

function pick(name: string): [Edit, Edit] {
  const ref = { chart: name, repo: null, version: null };
  const chart: Chart = {
    id: 7,
    name,
    version: "1.0.0",
    appVersion: null,
    description: "",
    warning: null,
    source: ref,
    readme: "",
    defaultValues: "",
  };
  return [
    { type: "choose", ref },
    { type: "opened", ref, chart },
  ];
}

const after = (...edits: Edit[]) => edits.reduce(reduce, newDraft("dev", "shop"));
const typed = (values: string): Edit => ({ type: "set", fields: { values } });
const review = (installed: string | undefined): Edit => ({ type: "review", installed });

test("the name follows the chart until it is typed", () => {
  expect(targetOf(after(...pick("api"), ...pick("web"))).name).toBe("web");
  expect(targetOf(after({ type: "set", fields: { name: "mine" } }, ...pick("web"))).name).toBe("mine");
});

test("an add-on names the release and its namespace, and another chart takes neither over", () => {
  const ref = { chart: "cert-manager", repo: null, version: null };
  const addOn: Edit = { type: "choose", ref, addOn: { name: "certs", namespace: "pki" } };
  expect(targetOf(after(addOn, { type: "version", ref }))).toMatchObject({ name: "certs", namespace: "pki" });
  expect(targetOf(after(addOn, addOn, ...pick("web")))).toMatchObject({ name: "web", namespace: "shop" });
});

test("a slow chart does not replace a later choice", () => {
  const [chooseSlow, openedSlow] = pick("slow");
  expect(after(chooseSlow, ...pick("quick"), openedSlow).choice?.chart?.name).toBe("quick");
});

test("an untouched editor keeps the installed overrides", () => {
  expect(after(...pick("api"), review("replicas: 3")).stage).toMatchObject({
    step: "Review",
    request: { context: "dev", namespace: "shop", name: "api", chart: 7, values: "replicas: 3" },
  });
});

test("an untouched editor cannot be reviewed while the installed overrides are unknown", () => {
  expect(after(...pick("api"), { type: "go", step: "Values" }, review(undefined)).stage.step).toBe("Values");
});

test.each(["replicas: 1", ""])("typing %j replaces the installed overrides", (values) => {
  expect(after(...pick("api"), typed(values), review("replicas: 3")).stage).toMatchObject({
    request: { values },
  });
});

test("going back from a failed install, even to another chart, loses nothing", () => {
  const draft = after(
    ...pick("api"),
    typed("a: 1"),
    review(""),
    { type: "started", id: 1 },
    { type: "go", step: "Chart" },
    ...pick("web"),
    ...pick("api"),
  );
  expect(draft).toMatchObject({ values: "a: 1", namespace: "shop", stage: { step: "Chart" } });
});

test("a review carries the revision that was seen, unless the draft now names another release", () => {
  const saw: Edit = { type: "saw", base: { namespace: "shop", name: "api", revision: 4 } };
  expect(after(...pick("api"), saw, review("")).stage).toMatchObject({ request: { basedOn: 4 } });
  expect(after(saw, ...pick("web"), review("")).stage).toMatchObject({ request: { basedOn: null } });
});

test("there are no values without a chart", () => {
  expect(after({ type: "go", step: "Values" }).stage.step).toBe("Chart");
});

test("one chart's values do not pass to another", () => {
  expect(after(...pick("api"), typed("a: 1"), ...pick("web")).values).toBeNull();
});
