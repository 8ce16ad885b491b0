import { useState } from "react";
import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button } from "../components/Button";
import { Field, Input } from "../components/Field";
import { FormDialog } from "../components/FormDialog";
import { Setting } from "../components/Setting";
import { edited } from "../context/operations";
import { recheck } from "./recheck";

export function ProxySetting({ context }: { context: string }) {
  const [edits, setEdits] = useState(false);
  const proxy = useCall("proxy", { context }).data;
  return (
    <Setting label="Proxy" hint={proxy ? <code>{proxy}</code> : "For a private cluster: HTTP or SOCKS."}>
      {() => (
        <>
          <Button onClick={() => setEdits(true)}>{proxy ? "Change proxy…" : "Add proxy…"}</Button>
          {edits && <ProxyDialog context={context} onClose={() => setEdits(false)} />}
        </>
      )}
    </Setting>
  );
}

export function ProxyDialog({ context, onClose }: { context: string; onClose: () => void }) {
  const present = useCall("proxy", { context }).data;
  // The present one comes with its password masked, so it is not offered for editing.
  const [text, setText] = useState("");
  const url = text.trim() || null;
  async function submit() {
    await call("set_proxy", { context, url });
    await edited(url ? `Set the proxy of ${context}` : `Removed the proxy of ${context}`);
    recheck(context);
  }
  return (
    <FormDialog
      title={`Proxy for ${context}`}
      description="Fitout, kubectl and Helm will all reach this cluster through it. A tunnel from ssh -D 1080 is socks5://localhost:1080."
      verb={present && !url ? "Remove proxy" : "Use proxy"}
      ready={!!url || !!present}
      submit={submit}
      onClose={onClose}
    >
      <Field label="Proxy address">
        {(id) => (
          <Input
            id={id}
            placeholder={present ?? "socks5://localhost:1080"}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}
