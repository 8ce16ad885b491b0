import { Archive } from "lucide-react";
import { CopyButton } from "../components/Button";
import { Empty } from "../components/Placeholder";
import type { Release } from "../wire";
import styles from "./Release.module.css";

export function Tiller({ release: { name, namespace } }: { release: Release }) {
  // A label holds no character that a shell would read.
  const command = `helm 2to3 convert ${name} --tiller-ns ${namespace}`;
  return (
    <Empty
      icon={Archive}
      title="A Helm 2 release, which Fitout only lists"
      actions={
        <div className={styles.tools}>
          <code>{command}</code>
          <CopyButton text={command} label="Copy the command" />
        </div>
      }
    >
      Convert its records with Helm 3 and the 2to3 plugin. Its objects are not touched, and it then appears
      here in full.
    </Empty>
  );
}
