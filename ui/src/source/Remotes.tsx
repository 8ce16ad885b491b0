import { call } from "../backend/transport";
import { Ago } from "../components/Ago";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { Card, Section } from "../components/Page";
import { Setting, Switch } from "../components/Setting";
import { Spinner } from "../components/Status";
import { toast, toastProblem } from "../components/Toasts";
import { dotted } from "../lib/text";
import type { Remote } from "../wire";

/** The root modules whose state is elsewhere, each with the switch that allows reading it. */
export function Remotes({ remotes }: { remotes: Remote[] }) {
  if (remotes.length === 0) return null;
  const aside = remotes.some((remote) => !remote.enabled) && (
    <span className="muted">Read with your credentials, so switch on only code that you trust</span>
  );
  return (
    <Section title="Remote state" aside={aside}>
      <Card>
        {remotes.map((remote) => (
          <Setting key={remote.id} label={remote.label} hint={describe(remote)}>
            {(id) => (
              <>
                {remote.loading && <Spinner />}
                <Switch
                  id={id}
                  checked={remote.enabled}
                  onChange={(enabled) => call("set_remote", { id: remote.id, enabled }).catch(toastProblem)}
                />
              </>
            )}
          </Setting>
        ))}
      </Card>
    </Section>
  );
}

function describe({ address, backend, label, program }: Remote) {
  const place = backend === "encrypted" ? "Encrypted by OpenTofu" : `${backend} backend`;
  return dotted(
    address && !address.startsWith(label) ? address : place,
    program && `runs ${program} state pull`,
  );
}

export function RemoteProblem({ remote: { problem, lastRead } }: { remote: Remote }) {
  if (!problem) return null;
  const retry = () => call("check_sources", {}).then(() => toast("Asking again"), toastProblem);
  return (
    <Notice tone="warning" title={problem.message} actions={<Button onClick={retry}>Try again</Button>}>
      <p>
        {problem.hint}{" "}
        {lastRead && (
          <>
            Its clusters are shown as they were <Ago time={lastRead} />.
          </>
        )}
      </p>
    </Notice>
  );
}
