import { ArrowUp, ChevronRight } from "lucide-react";
import { useState } from "react";
import { retryCluster, useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Notice, ProblemNotice } from "../components/Notice";
import { Banners, PageHeader } from "../components/Page";
import { Failed, Loading } from "../components/Placeholder";
import { Badge } from "../components/Status";
import { Tabs } from "../components/Tabs";
import { dotted } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";
import { startUpgrade } from "../wizard/store";
import { Documents } from "./Documents";
import { History } from "./History";
import { Overview } from "./Overview";
import styles from "./Release.module.css";
import { ReleaseStatus } from "./ReleaseStatus";
import type { Target } from "./target";

const TABS = ["Overview", "Values", "Manifest", "History"] as const;

export function ReleasePage({ target }: { target: Target }) {
  const { context, namespace, name } = target;
  const [tab, setTab] = useState<(typeof TABS)[number]>("Overview");
  /** Null follows the latest. */
  const [revision, setRevision] = useState<number | null>(null);
  const production = useInventory().contextNamed(context)?.production;
  // Asking for the list also has the cluster followed, which keeps this page live.
  const latest = useCall("releases", { context }).data?.find(
    (each) => each.name === name && each.namespace === namespace,
  );
  const { data: detail, error } = useCall("release", { ...target, revision, reveal: false });
  const release = detail?.release ?? (revision === null ? latest : undefined);
  const toList = () => navigate({ at: "context", context });
  const retry = () => retryCluster(context);

  function view(picked: number) {
    setRevision(picked === latest?.revision ? null : picked);
    setTab("Overview");
  }

  function content() {
    if (tab === "History") return <History target={target} onOpen={view} />;
    if (error?.code === "not-found") {
      return (
        <Failed problem={error}>
          <Button onClick={toList}>Back to releases</Button>
        </Failed>
      );
    }
    if (!detail)
      return error ? <Failed problem={error} retry={retry} /> : <Loading>Reading the release…</Loading>;
    return (
      <>
        <Banners>
          {error && (
            <ProblemNotice problem={error}>
              <Button onClick={retry}>Try again</Button>
            </ProblemNotice>
          )}
        </Banners>
        {tab === "Overview" ? (
          <Overview target={target} detail={detail} live={revision === null} />
        ) : (
          <Documents key={detail.release.revision} target={target} masked={detail} show={tab} />
        )}
      </>
    );
  }

  return (
    <>
      <PageHeader
        title={name}
        parent={
          <>
            <button
              type="button"
              className={`truncate ${styles.parent}`}
              title={`Releases on ${context}`}
              onClick={toList}
            >
              {context}
            </button>
            <ChevronRight className="muted" />
          </>
        }
        badges={production && <Badge tone="bad">Production</Badge>}
        actions={
          <Button icon={ArrowUp} onClick={() => startUpgrade(target, release?.chart ?? "")}>
            Upgrade…
          </Button>
        }
      >
        <span className="truncate">
          {dotted(
            namespace,
            release?.chart && `${release.chart} ${release.version}`,
            release && `revision ${release.revision}`,
          )}
        </span>
        {release && <ReleaseStatus release={release} />}
      </PageHeader>
      <Tabs label="Release" tabs={TABS} value={tab} onChange={setTab}>
        <Banners>
          {revision !== null && tab !== "History" && (
            <Notice
              tone="info"
              title={`You are viewing revision ${revision}`}
              actions={<Button onClick={() => setRevision(null)}>View latest</Button>}
            />
          )}
        </Banners>
        {content()}
      </Tabs>
    </>
  );
}
