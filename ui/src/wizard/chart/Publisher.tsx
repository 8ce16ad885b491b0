// Adds a repository to Helm's list, or gives Helm a login. Fitout keeps neither.
import { Plus } from "lucide-react";
import { useState } from "react";
import { refresh, useCall } from "../../backend/queries";
import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { Field, Input } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import type { ChartRef, Problem, Publisher } from "../../wire";

/** Shows only where a login could mend the problem. */
export function LogIn({ problem, chart, then }: { problem: Problem; chart: ChartRef; then: () => void }) {
  const [open, setOpen] = useState(false);
  const publisher = useCall("publisher", { chart }, { gcTime: 0 }).data;
  if (!publisher || problem.code !== "unauthorized") return null;
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        Log in…
      </Button>
      {open && <PublisherDialog withLogin publisher={publisher} then={then} onClose={() => setOpen(false)} />}
    </>
  );
}

export function AddRepository({ chart }: { chart: ChartRef }) {
  const [open, setOpen] = useState(false);
  const publisher = useCall("publisher", { chart }, { gcTime: 0 }).data;
  if (publisher?.kind !== "repository" || publisher.listed) return null;
  return (
    <>
      <Button
        variant="quiet"
        icon={Plus}
        aria-label="Add to your repositories"
        onClick={() => setOpen(true)}
      />
      {open && <PublisherDialog publisher={publisher} onClose={() => setOpen(false)} />}
    </>
  );
}

type Props = { publisher: Publisher; withLogin?: boolean; then?: () => void; onClose: () => void };

function PublisherDialog({ publisher, withLogin, then, onClose }: Props) {
  const repository = publisher.kind === "repository" ? publisher : null;
  const [typed, setTyped] = useState({ name: repository?.name ?? "", username: "", password: "" });
  const { name, username, password } = typed;
  async function submit() {
    await call("add_publisher", {
      publisher: repository ? { ...repository, name } : publisher,
      login: withLogin ? { username, password } : null,
    });
    refresh("publisher");
    refresh("chart_versions");
    then?.();
  }
  const field = (label: string, key: keyof typeof typed) => (
    <Field label={label}>
      {(id) => (
        <Input
          id={id}
          type={key === "password" ? key : "text"}
          value={typed[key]}
          onChange={(event) => setTyped({ ...typed, [key]: event.target.value })}
        />
      )}
    </Field>
  );
  const kept = withLogin
    ? `Helm keeps the login${repository ? ", unencrypted, in your repositories.yaml" : ""}, and its command line uses it too.`
    : "It joins the list that Helm's command line uses too.";
  return (
    <FormDialog
      title={withLogin ? `Log in to the ${publisher.kind}` : "Add the repository"}
      description={`${publisher.kind === "registry" ? publisher.address : publisher.url}. ${kept}`}
      verb={withLogin ? "Log in" : "Add"}
      ready={(!repository || !!name.trim()) && (!withLogin || (!!username && !!password))}
      submit={submit}
      onClose={onClose}
    >
      {withLogin && field("User name", "username")}
      {withLogin && field("Password or token", "password")}
      {repository && !repository.listed && field("Name in your list", "name")}
    </FormDialog>
  );
}
