import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/transport";
import { Button } from "../components/Button";
import { toastProblem } from "../components/Toasts";
import { edited } from "../context/operations";
import { navigate } from "../shell/route";
import type { ConnectionFix, Context } from "../wire";
import { ProxyDialog } from "./Proxy";
import { recheck } from "./recheck";
import { SignInButton } from "./SignIn";

const LABELS = {
  "own-token": "Sign in through Fitout",
  "restore-plugin": "Put the plugin back",
  "follow-state": "Update from state",
  "follow-cloud": "Update from the cloud",
  reconnect: "Reconnect…",
  proxy: "Set a proxy…",
  "ask-cloud": "Ask the cloud",
};

type Props = {
  context: Context;
  fix: ConnectionFix;
  primary: boolean;
  asksCloud: boolean;
  askCloud: () => void;
};

export function FixButton({ context: { name, cluster }, fix, primary, asksCloud, askCloud }: Props) {
  const [editsProxy, setEditsProxy] = useState(false);
  const applying = useMutation({
    mutationFn: async () => {
      await edited(await call("apply_fix", { context: name, fix, asksCloud }));
      await recheck(name);
    },
    onError: toastProblem,
  });
  const variant = primary ? "primary" : "plain";
  if (fix.fix === "sign-in") {
    return <SignInButton variant={variant} target={{ context: name }} onDone={() => recheck(name)} />;
  }
  // Its state may not be among the watched sources.
  if (fix.fix === "reconnect" && !cluster) return null;
  const press = () => {
    if (fix.fix === "reconnect" && cluster) navigate({ at: "cluster", id: cluster });
    else if (fix.fix === "proxy") setEditsProxy(true);
    else if (fix.fix === "ask-cloud") askCloud();
    else applying.mutate();
  };
  return (
    <>
      <Button variant={variant} busy={applying.isPending} onClick={press}>
        {fix.fix === "endpoint" ? `Use the ${fix.kind} endpoint` : LABELS[fix.fix]}
      </Button>
      {editsProxy && <ProxyDialog context={name} onClose={() => setEditsProxy(false)} />}
    </>
  );
}
