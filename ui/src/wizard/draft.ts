// All that the user has chosen in the wizard. Steps keep nothing of their own, so Back loses nothing.
import type { Chart, ChartRef, InstallRequest, Problem, Remedy } from "../wire";

export const STEPS = ["Chart", "Values", "Review", "Install"] as const;

/** Where the chart step was looking. Its text may be anything, a URL with a password included. */
export type Picker = {
  text: string;
  /** One repository that is being browsed, in place of the user's. */
  repo: string | null;
  /** The user asked to send this text to Artifact Hub. Other text must be asked for anew. */
  hub: string | null;
};

type Naming = { name: string | null; namespace: string };

/** The revision of a release that the user saw on coming to its values; 0 if there was none. */
export type Base = { namespace: string; name: string; revision: number };

export type Stage =
  | { step: "Chart" }
  | { step: "Values" }
  | { step: "Review"; request: InstallRequest }
  | { step: "Install"; id: number };

export type Draft = {
  /** What it is saved under. */
  id: string;
  context: string;
  namespace: string;
  /** Null follows the chart's name. */
  name: string | null;
  /** Null until the user edits them: they then follow the installed release's overrides. */
  values: string | null;
  /** The chart that `values` are for, and the values that were typed for the others. */
  valuesFor: string | null;
  setAside: Record<string, string | null>;
  picker: Picker;
  /** The chosen chart, which is still opening while it has neither `chart` nor `problem`. */
  choice: { ref: ChartRef; chart?: Chart; problem?: Problem } | null;
  /** What stood before an add-on brought its own name and namespace. Another chart gets it back. */
  beforeAddOn: Naming | null;
  /** The chart of the release being upgraded, while Fitout does not know where it came from. */
  unsourced: { chart: string; version: string } | null;
  base: Base | null;
  stage: Stage;
};

export type Edit =
  | { type: "browse"; picker: Partial<Picker> }
  | { type: "choose"; ref: ChartRef | null; addOn?: Naming }
  | { type: "version"; ref: ChartRef }
  | { type: "unsourced"; chart: string; version: string }
  | { type: "saw"; base: Base }
  | { type: "opened"; ref: ChartRef; chart?: Chart; problem?: Problem }
  | { type: "set"; fields: Partial<Pick<Draft, "name" | "namespace" | "values">> }
  | { type: "go"; step: "Chart" | "Values" }
  | { type: "review"; installed: string | undefined }
  | { type: "remedies"; remedies: Remedy[] }
  | { type: "started"; id: number };

export function newDraft(context: string, namespace: string, name: string | null = null, text = ""): Draft {
  return {
    id: crypto.randomUUID(),
    context,
    namespace,
    name,
    values: null,
    valuesFor: null,
    setAside: {},
    picker: { text, repo: null, hub: null },
    choice: null,
    beforeAddOn: null,
    unsourced: null,
    base: null,
    stage: { step: "Chart" },
  };
}

/** The release that the draft would install or upgrade. */
export function targetOf({ context, namespace, name, choice }: Draft) {
  return {
    context,
    namespace: namespace.trim() || "default",
    name: (name ?? choice?.chart?.name ?? "").trim(),
  };
}

/** The revision that the draft was written against, if it is for the release that it now names. */
export function baseOf(draft: Draft) {
  const { namespace, name } = targetOf(draft);
  return draft.base?.namespace === namespace && draft.base.name === name ? draft.base.revision : null;
}

/** Whether it holds typed values that no install has been given. */
export function hasEdits({ values, stage }: Draft) {
  return values !== null && stage.step !== "Install";
}

/** One chart's values, which may name a cloud identity, never pass to another. */
function turnTo(draft: Draft, chart: Chart | undefined): Draft {
  const { values, valuesFor, setAside } = draft;
  if (!chart || valuesFor === null || valuesFor === chart.name)
    return { ...draft, valuesFor: chart?.name ?? valuesFor };
  const earlier = Object.hasOwn(setAside, chart.name) ? setAside[chart.name] : null;
  return {
    ...draft,
    values: earlier ?? null,
    valuesFor: chart.name,
    setAside: { ...setAside, [valuesFor]: values },
  };
}

export function reduce(draft: Draft, edit: Edit): Draft {
  const chart = draft.choice?.chart;
  switch (edit.type) {
    case "browse":
      return { ...draft, picker: { ...draft.picker, ...edit.picker } };
    case "choose": {
      const own = draft.beforeAddOn ?? { name: draft.name, namespace: draft.namespace };
      const choice = edit.ref && { ref: edit.ref };
      return { ...draft, ...(edit.addOn ?? own), beforeAddOn: edit.addOn ? own : null, choice };
    }
    case "version":
      return { ...draft, choice: { ref: edit.ref } };
    case "unsourced":
      return { ...draft, unsourced: { chart: edit.chart, version: edit.version } };
    case "saw":
      return { ...draft, base: edit.base };
    case "opened": {
      // A slow download must not replace a chart that was chosen after it.
      const { type: _, ...choice } = edit;
      return draft.choice?.ref === edit.ref ? { ...turnTo(draft, edit.chart), choice } : draft;
    }
    case "set":
      return { ...draft, ...edit.fields };
    case "go":
      return { ...draft, stage: { step: chart ? edit.step : "Chart" } };
    case "review": {
      // `installed` is undefined until the release's overrides are known; going on would clear them.
      const values = draft.values ?? edit.installed;
      const target = targetOf(draft);
      if (!chart || !target.name || values === undefined) return draft;
      const request = { ...target, chart: chart.id, values, basedOn: baseOf(draft), remedies: [] };
      return { ...draft, stage: { step: "Review", request } };
    }
    case "remedies":
      if (draft.stage.step !== "Review") return draft;
      return {
        ...draft,
        stage: { step: "Review", request: { ...draft.stage.request, remedies: edit.remedies } },
      };
    case "started":
      // The revision that this makes is the user's own, and no reason to refuse another try.
      return { ...draft, base: null, stage: { step: "Install", id: edit.id } };
  }
}
