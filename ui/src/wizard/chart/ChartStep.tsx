import { Package } from "lucide-react";
import { Button } from "../../components/Button";
import { DropOverlay } from "../../components/DropOverlay";
import { Notice } from "../../components/Notice";
import { Empty } from "../../components/Placeholder";
import type { Draft } from "../draft";
import { Lead, Split, Step } from "../Step";
import { dispatch } from "../store";
import { AddOns } from "./AddOns";
import { ChartDetails } from "./ChartDetails";
import { ChartSearch, choosePath } from "./ChartSearch";

export function ChartStep({ draft }: { draft: Draft }) {
  const { choice, unsourced, name } = draft;
  return (
    <Step
      title="Choose a chart"
      actions={
        <Button
          variant="primary"
          disabled={!choice?.chart}
          onClick={() => dispatch({ type: "go", step: "Values" })}
        >
          Continue to values
        </Button>
      }
    >
      <Lead>
        {unsourced && (
          <Notice tone="info" title={`Where did ${name} come from?`}>
            <p>
              It runs {unsourced.chart} {unsourced.version}, but Helm keeps neither the chart's source nor its
              subcharts. Choose the source once, and Fitout remembers it.
            </p>
          </Notice>
        )}
      </Lead>
      <Split
        start={<ChartSearch draft={draft} />}
        end={
          choice ? (
            <ChartDetails choice={choice} />
          ) : unsourced ? (
            <Empty icon={Package} title="No source chosen">
              Pick it from the list, or paste its address.
            </Empty>
          ) : (
            <AddOns context={draft.context} />
          )
        }
      />
      <DropOverlay label="Drop a chart folder or archive" onDrop={([path]) => choosePath(path)} />
    </Step>
  );
}
