import { useState } from "react";
import { Button } from "../components/Button";
import { Field, Input } from "../components/Field";
import { Card, Section } from "../components/Page";
import type { FoundCluster } from "../wire";
import { plan } from "./operations";
import styles from "./Stack.module.css";

/** Asks for the variables that the app's environment lacks. */
export function SecretsForm({
  cluster,
  names,
  patient,
}: {
  cluster: FoundCluster;
  names: string[];
  patient: boolean;
}) {
  const [variables, setVariables] = useState<Record<string, string>>({});
  return (
    <Section title="Not set in the environment">
      <Card>
        <form
          className={styles.secrets}
          onSubmit={(event) => {
            event.preventDefault();
            plan(cluster, { variables, patient });
          }}
        >
          {names.map((name, index) => (
            <Field key={name} label={name}>
              {(id) => (
                <Input
                  id={id}
                  type="password"
                  autoFocus={index === 0}
                  value={variables[name] ?? ""}
                  onChange={(event) => setVariables({ ...variables, [name]: event.target.value })}
                />
              )}
            </Field>
          ))}
          <div className={styles.tools}>
            <span className={styles.about}>Kept in memory until you dismiss the run.</span>
            <Button type="submit" variant="primary" disabled={names.some((name) => !variables[name])}>
              Continue
            </Button>
          </div>
        </form>
      </Card>
    </Section>
  );
}
