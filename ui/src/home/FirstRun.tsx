import icon from "../../../icons/icon.svg";
import { PageBody } from "../components/Page";
import { KubeconfigProblems } from "../context/KubeconfigProblems";
import { AddFolderForm } from "../source/AddFolder";
import { ContextsCard } from "./ContextsCard";
import styles from "./FirstRun.module.css";

export function FirstRun() {
  return (
    <PageBody>
      <div className={styles.column}>
        <div className={styles.target}>
          <img src={icon} alt="" width={64} height={64} draggable={false} />
          <h1>Drop a Terraform folder</h1>
          <p className={styles.pitch}>
            Fitout finds the clusters in its state, connects kubectl to them and installs your charts.
          </p>
          <AddFolderForm />
        </div>
        <KubeconfigProblems />
        <ContextsCard title="Already in your kubeconfig" />
      </div>
    </PageBody>
  );
}
