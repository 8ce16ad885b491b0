import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useCall } from "../../backend/queries";
import { Button, CopyButton } from "../../components/Button";
import { Input } from "../../components/Field";
import { ProblemNotice } from "../../components/Notice";
import { Loading } from "../../components/Placeholder";
import type { InstallRequest, Review } from "../../wire";
import type { Draft } from "../draft";
import { Lead, Step } from "../Step";
import { submit } from "../store";
import { Checks, Findings } from "./Findings";
import { Objects } from "./Objects";
import { Refused, toValues } from "./Refused";
import styles from "./Review.module.css";

const BACK = <Button onClick={toValues}>Back</Button>;

export function ReviewStep({ draft, request }: { draft: Draft; request: InstallRequest }) {
  // Never reused: a review speaks of the cluster as it was.
  const { data, error, isFetching, refetch } = useCall("review_install", { install: request }, { gcTime: 0 });
  if (data && !error && !isFetching)
    return <Reviewed draft={draft} request={request} review={data} reviewAgain={refetch} />;
  return (
    <Step title="Review" back={BACK}>
      {error && !isFetching ? (
        <Refused draft={draft} request={request} problem={error} retry={refetch} />
      ) : (
        <Loading>Rendering the chart, and checking it against the cluster…</Loading>
      )}
    </Step>
  );
}

type ReviewedProps = { draft: Draft; request: InstallRequest; review: Review; reviewAgain: () => void };

function Reviewed({ draft, request, review, reviewAgain }: ReviewedProps) {
  const [typed, setTyped] = useState("");
  const start = useMutation({ mutationFn: () => submit(draft, review.id, review.production ? typed : null) });
  const deletes = review.findings.some(({ check }) => check === "data");
  const toType = review.production ? review.context : deletes ? review.name : null;
  const blocked = review.findings.some(({ blocks }) => blocks);
  const verb = review.upgrades ? "Upgrade" : "Install";
  return (
    <Step
      title="Review"
      back={BACK}
      actions={
        <>
          {blocked && <Button onClick={toValues}>Edit values</Button>}
          {toType && !blocked && (
            <div className={styles.confirm}>
              <label htmlFor="confirmation" className="truncate" title={toType}>
                Type <strong>{toType}</strong> to confirm
              </label>
              <Input id="confirmation" value={typed} onChange={(event) => setTyped(event.target.value)} />
            </div>
          )}
          <Button
            variant="primary"
            disabled={blocked || (toType !== null && typed !== toType)}
            busy={start.isPending}
            onClick={() => start.mutate()}
          >
            {verb} release
          </Button>
        </>
      }
    >
      <Lead>
        {start.error && (
          <ProblemNotice problem={start.error}>
            <Button onClick={() => reviewAgain()}>Review again</Button>
          </ProblemNotice>
        )}
        <Summary review={review} />
        <Checks findings={review.findings} />
        <Findings findings={review.findings} remedies={request.remedies} />
      </Lead>
      <Objects objects={review.objects} defaults={review.defaults} />
      <div className={styles.command}>
        <code className="truncate" title={review.command}>
          {review.command}
        </code>
        <CopyButton text={review.command} label="Copy Helm command" />
      </div>
    </Step>
  );
}

function Summary({ review }: { review: Review }) {
  const { name, chart, version, upgrades, namespace, context } = review;
  return (
    <div className={styles.summary}>
      <p>
        {upgrades ? (
          <>
            Upgrade <strong>{name}</strong> from revision {upgrades.revision} ({upgrades.chart}{" "}
            {upgrades.version}) to {chart} {version}
          </>
        ) : (
          <>
            Install {chart} {version} as <strong>{name}</strong>
          </>
        )}
        , in {review.createsNamespace && "the new "}namespace <strong>{namespace}</strong> on{" "}
        <strong>{context}</strong>.
      </p>
      <code className="muted">{review.server}</code>
    </div>
  );
}
