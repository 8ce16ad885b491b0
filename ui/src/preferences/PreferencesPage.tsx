import { type KeyboardEvent, useState } from "react";
import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button } from "../components/Button";
import { ProblemNotice } from "../components/Notice";
import { Card, PageBody, PageHeader, Section } from "../components/Page";
import { Failed, Loading } from "../components/Placeholder";
import { Setting, Switch } from "../components/Setting";
import { toastProblem } from "../components/Toasts";
import { describeShortcut, shortcutOf } from "../lib/keys";
import { Support } from "./Support";

const setStartAtLogin = (enabled: boolean) => call("set_start_at_login", { enabled }).catch(toastProblem);
const setShortcut = (shortcut: string | null) => call("set_shortcut", { shortcut }).catch(toastProblem);

export function PreferencesPage() {
  // The system's own settings can change what starts at login, and no event tells of that.
  const { data, error, refetch } = useCall("preferences", {}, { staleTime: 0 });
  if (error) return <Failed problem={error} retry={refetch} />;
  if (!data) return <Loading />;
  return (
    <>
      <PageHeader title="Preferences">Light and dark follow your system</PageHeader>
      <PageBody>
        <Section title="Desktop">
          <Card>
            <Setting label="Start at login" hint="Fitout waits in the tray, and contacts no cluster.">
              {(id) => <Switch id={id} checked={data.startAtLogin} onChange={setStartAtLogin} />}
            </Setting>
            <Setting
              label="Quick switcher"
              hint="A shortcut that switches kubectl's context from any application."
            >
              {() => <Recorder shortcut={data.shortcut} />}
            </Setting>
          </Card>
          {data.shortcutProblem && <ProblemNotice problem={data.shortcutProblem} tone="warning" />}
        </Section>
        <Support hasCli={data.hasCli} />
      </PageBody>
    </>
  );
}

function Recorder({ shortcut }: { shortcut: string | null }) {
  const [recording, setRecording] = useState(false);
  function record(event: KeyboardEvent) {
    if (event.key === "Escape") setRecording(false);
    const pressed = shortcutOf(event.nativeEvent);
    if (!pressed) return;
    event.preventDefault();
    event.stopPropagation();
    setRecording(false);
    setShortcut(pressed);
  }
  const idle = shortcut ? describeShortcut(shortcut) : "Record shortcut";
  return (
    <>
      {shortcut && (
        <Button variant="quiet" onClick={() => setShortcut(null)}>
          Clear
        </Button>
      )}
      <Button
        variant={recording ? "primary" : "plain"}
        onClick={({ currentTarget }) => {
          // On macOS a click does not focus a button.
          currentTarget.focus();
          setRecording(!recording);
        }}
        onKeyDown={recording ? record : undefined}
        onBlur={() => setRecording(false)}
      >
        {recording ? "Press the keys…" : idle}
      </Button>
    </>
  );
}
