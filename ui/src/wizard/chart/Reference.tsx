import { FileArchive, FolderOpen } from "lucide-react";
import type { FormEvent } from "react";
import { pickChartArchive, pickFolder } from "../../backend/transport";
import { Button } from "../../components/Button";
import { Field, Input } from "../../components/Field";
import type { Picker } from "../draft";
import { chooseChart, dispatch } from "../store";
import styles from "./Chart.module.css";

/** Takes a path from a dialog or a drop, either of which may bring none. */
export function choosePath(path: string | null | undefined) {
  if (!path) return;
  dispatch({ type: "browse", picker: { origin: "Path or URL", reference: path, version: "" } });
  chooseChart({ chart: path, repo: null, version: null });
}

export function Reference({ picker: { reference, version } }: { picker: Picker }) {
  function open(event: FormEvent) {
    event.preventDefault();
    chooseChart({ chart: reference.trim(), repo: null, version: version.trim() || null });
  }
  return (
    <>
      <form className={styles.controls} onSubmit={open}>
        <Field label="Chart path or reference">
          {(id) => (
            <Input
              id={id}
              placeholder="Path, repo/name, oci:// or https://"
              value={reference}
              onChange={(event) => dispatch({ type: "browse", picker: { reference: event.target.value } })}
            />
          )}
        </Field>
        <Field label="Version">
          {(id) => (
            <Input
              id={id}
              placeholder="Latest"
              value={version}
              onChange={(event) => dispatch({ type: "browse", picker: { version: event.target.value } })}
            />
          )}
        </Field>
        <Button type="submit" disabled={!reference.trim()}>
          Open chart
        </Button>
      </form>
      <div className={styles.drop}>
        <p className="muted">Or drop a chart on the window</p>
        <Button icon={FolderOpen} onClick={() => pickFolder("Choose a chart folder").then(choosePath)}>
          Choose folder…
        </Button>
        <Button icon={FileArchive} onClick={() => pickChartArchive().then(choosePath)}>
          Choose archive…
        </Button>
      </div>
    </>
  );
}
