import { Button } from "../../components/Button";
import { DropOverlay } from "../../components/DropOverlay";
import { Tabs } from "../../components/Tabs";
import { type Draft, ORIGINS } from "../draft";
import { Split, Step } from "../Step";
import { dispatch } from "../store";
import { ChartDetails } from "./ChartDetails";
import { choosePath, Reference } from "./Reference";
import { RepositoryCharts } from "./RepositoryCharts";
import { WatchedCharts } from "./WatchedCharts";

export function ChartStep({ draft: { picker, choice } }: { draft: Draft }) {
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
      <Split
        start={
          <Tabs
            label="Where the chart is"
            look="segments"
            tabs={ORIGINS}
            value={picker.origin}
            onChange={(origin) => dispatch({ type: "browse", picker: { origin } })}
          >
            {picker.origin === "Watched" && <WatchedCharts chosen={choice?.ref} />}
            {picker.origin === "Repository" && <RepositoryCharts picker={picker} chosen={choice?.ref} />}
            {picker.origin === "Path or URL" && <Reference picker={picker} />}
          </Tabs>
        }
        end={<ChartDetails choice={choice} />}
      />
      <DropOverlay label="Drop a chart folder or archive" onDrop={([path]) => choosePath(path)} />
    </Step>
  );
}
