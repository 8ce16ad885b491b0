// All that the user has chosen in the wizard. Steps keep nothing of their own, so Back loses nothing.
import type { Chart, ChartRef, InstallRequest, Problem } from "../wire";

export const STEPS = ["Chart", "Values", "Review", "Install"] as const;
export const ORIGINS = ["Watched", "Repository", "Path or URL"] as const;

/** Where the chart step was looking. */
export type Picker = {
  origin: (typeof ORIGINS)[number];
  repo: string | null;
  repoUrl: string;
  filter: string;
  reference: string;
  version: string;
};

export type Stage =
  | { step: "Chart" }
  | { step: "Values" }
  | { step: "Review"; request: InstallRequest }
  | { step: "Install"; id: number };

export type Draft = {
  context: string;
  namespace: string;
  /** Null follows the chart's name. */
  name: string | null;
  /** Null until the user edits them: they then follow the installed release's overrides. */
  values: string | null;
  picker: Picker;
  /** The chosen chart, which is still opening while it has neither `chart` nor `problem`. */
  choice: { ref: ChartRef; chart?: Chart; problem?: Problem } | null;
  stage: Stage;
};

export type Edit =
  | { type: "browse"; picker: Partial<Picker> }
  | { type: "choose"; ref: ChartRef }
  | { type: "opened"; ref: ChartRef; chart?: Chart; problem?: Problem }
  | { type: "set"; fields: Partial<Pick<Draft, "name" | "namespace" | "values">> }
  | { type: "go"; step: "Chart" | "Values" }
  | { type: "review"; installed: string | undefined }
  | { type: "started"; id: number };

export function newDraft(context: string, namespace: string, name: string | null = null, filter = ""): Draft {
  return {
    context,
    namespace,
    name,
    values: null,
    picker: { origin: "Watched", repo: null, repoUrl: "", filter, reference: "", version: "" },
    choice: null,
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

/** Whether it holds typed values that no install has been given. */
export function hasEdits({ values, stage }: Draft) {
  return values !== null && stage.step !== "Install";
}

export function reduce(draft: Draft, edit: Edit): Draft {
  const chart = draft.choice?.chart;
  switch (edit.type) {
    case "browse":
      return { ...draft, picker: { ...draft.picker, ...edit.picker } };
    case "choose":
      return { ...draft, choice: { ref: edit.ref } };
    case "opened": {
      // A slow download must not replace a chart that was chosen after it.
      const { type: _, ...choice } = edit;
      return draft.choice?.ref === edit.ref ? { ...draft, choice } : draft;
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
      return { ...draft, stage: { step: "Review", request: { ...target, chart: chart.id, values } } };
    }
    case "started":
      return { ...draft, stage: { step: "Install", id: edit.id } };
  }
}
