import { keepPreviousData } from "@tanstack/react-query";
import { FileKey } from "lucide-react";
import { useCall } from "../backend/queries";
import { pickKeyFile } from "../backend/transport";
import { Button } from "../components/Button";
import { Input, Select } from "../components/Field";
import { Setting } from "../components/Setting";
import type { FoundCluster, IdentityCandidate, IdentityChoice } from "../wire";
import styles from "./Connection.module.css";

const ROLES = {
  "aws-iam": { label: "Assume a role", example: "arn:aws:iam::ACCOUNT:role/NAME" },
  gcp: { label: "Act as a service account", example: "NAME@PROJECT.iam.gserviceaccount.com" },
};

type Props = {
  cluster: FoundCluster;
  choice: IdentityChoice;
  onChange: (choice: IdentityChoice) => void;
  /** Why the role will not do. */
  fault?: string;
};

/** Rows for a card. */
export function IdentityPicker({ cluster, choice, onChange, fault }: Props) {
  const proposal = useCall(
    "identities",
    { cluster: cluster.id, choice: { identity: choice.identity } },
    { placeholderData: keepPreviousData, gcTime: 0 },
  ).data;
  if (!proposal) return null;
  const { chosen, candidates } = proposal;
  const choose = (identity?: string | null) => identity && onChange({ auth: choice.auth, identity });
  const role = cluster.auth === "aws-iam" || cluster.auth === "gcp" ? ROLES[cluster.auth] : undefined;
  return (
    <>
      <Setting
        label="Identity"
        hint={chosen.reason ?? "The context keeps it, whatever your shell says later."}
      >
        {() => (
          <div className={styles.controls}>
            <Select
              label="Identity"
              options={candidates.map(title)}
              value={title(chosen)}
              onChange={(picked) => choose(candidates.find((each) => title(each) === picked)?.name)}
            />
            {cluster.auth === "gcp" && (
              <Button
                icon={FileKey}
                aria-label="Choose a key file"
                onClick={() => pickKeyFile().then(choose)}
              />
            )}
          </div>
        )}
      </Setting>
      {role && (
        <Setting
          label={role.label}
          hint={fault ? <span className={styles.fault}>{fault}</span> : "Optional."}
        >
          {(id) => (
            <div className={styles.controls}>
              <Input
                id={id}
                placeholder={role.example}
                aria-invalid={!!fault}
                value={choice.role ?? chosen.role ?? ""}
                onChange={(event) => onChange({ ...choice, role: event.target.value })}
              />
            </div>
          )}
        </Setting>
      )}
    </>
  );
}

/** "the AWS profile ops" as "AWS profile ops". */
function title({ label }: IdentityCandidate) {
  return label.replace(/^(?:the|your) (.)/, (_, first) => first.toUpperCase());
}
