import { useMutation } from "@tanstack/react-query";
import { CloudDownload } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/transport";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { Card, Section } from "../components/Page";
import { IdentityPicker } from "../connection/IdentityPicker";
import { SignInNotice } from "../connection/SignIn";
import type { FoundCluster, IdentityChoice } from "../wire";
import styles from "./Cluster.module.css";
import { Connect } from "./Connect";

/** A cluster that state does not fully describe. Its cloud may know the rest. */
export function Incomplete({ cluster }: { cluster: FoundCluster }) {
  const [choice, setChoice] = useState<IdentityChoice>({});
  const request = { cluster: cluster.id, choice };
  const asking = useMutation({ mutationFn: () => call("ask_cloud", request) });
  if (asking.isSuccess) return <Connect cluster={cluster} initialChoice={choice} />;
  return (
    <>
      <Notice tone="warning" title="This cluster cannot be connected yet">
        <p>
          State lacks its {new Intl.ListFormat("en").format(cluster.missing)}. Let terraform apply finish, or
          add an output for it; this page follows the state.
        </p>
      </Notice>
      {cluster.provider !== "other" && (
        <Section title="Get the rest from its cloud">
          <Card>
            <IdentityPicker cluster={cluster} choice={choice} onChange={setChoice} />
            <div className={styles.footer}>
              <p>This only reads, and the cluster itself is not contacted.</p>
              <Button
                variant="primary"
                icon={CloudDownload}
                busy={asking.isPending}
                onClick={() => asking.mutate()}
              >
                Ask the cloud
              </Button>
            </div>
          </Card>
          {asking.error && <SignInNotice problem={asking.error} target={request} onDone={asking.mutate} />}
        </Section>
      )}
    </>
  );
}
