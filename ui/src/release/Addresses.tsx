import { useMutation } from "@tanstack/react-query";
import { refresh, useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button, CopyButton } from "../components/Button";
import { Card, Section } from "../components/Page";
import { toastProblem } from "../components/Toasts";
import { dotted } from "../lib/text";
import type { Overview, ServicePort } from "../wire";
import styles from "./Release.module.css";
import type { Target } from "./target";

/** How to reach a release: from outside the cluster, or through a port forwarded to this machine. */
export function Addresses({ target, overview: { objects, ports } }: { target: Target; overview: Overview }) {
  const outside = objects.flatMap(({ kind, name, addresses }) =>
    [...new Set(addresses)].map((address) => ({ object: `${kind} ${name}`, address })),
  );
  if (outside.length + ports.length === 0) return null;
  return (
    <Section title="Addresses">
      <Card>
        {outside.map(({ object, address }) => (
          <div key={`${object} ${address}`} className={styles.row}>
            <span className="truncate">
              {address} <span className={styles.aside}>{object}</span>
            </span>
            <CopyButton text={address} label={`Copy ${address}`} />
          </div>
        ))}
        {ports.map((port) => (
          <Port key={`${port.service}:${port.port}`} target={target} port={port} />
        ))}
      </Card>
    </Section>
  );
}

function Port({ target, port: { service, port, name } }: { target: Target; port: ServicePort }) {
  const forward = useCall("forwards", target).data?.find(
    (each) => each.service === service && each.port === port,
  );
  const toggle = useMutation({
    mutationFn: (): Promise<unknown> =>
      forward
        ? call("stop_forward", { local: forward.local })
        : call("start_forward", { ...target, service, port }),
    onSuccess: () => refresh("forwards"),
    onError: toastProblem,
  });
  const address = forward && `127.0.0.1:${forward.local}`;
  return (
    <div className={styles.row}>
      <span className="truncate">
        {service}:{port} <span className={styles.aside}>{dotted("Service", name)}</span>
      </span>
      {address && (
        <>
          <code>{address}</code>
          <CopyButton text={address} label={`Copy ${address}`} />
        </>
      )}
      <Button variant="quiet" busy={toggle.isPending} onClick={() => toggle.mutate()}>
        {forward ? "Stop forwarding" : "Forward port"}
      </Button>
    </div>
  );
}
