import { ArrowUp, Ellipsis, FlaskConical, LifeBuoy, Pencil, Trash2, Undo2 } from "lucide-react";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import type { Release, Repair } from "../wire";
import { isHeld } from "./ReleaseStatus";

export type Upgrade = { version?: string };

type Props = {
  release: Release;
  hasTests: boolean;
  /** A newer version at the chart's source. */
  update: string | undefined;
  onUpgrade: (upgrade: Upgrade) => void;
  onRepair: (repair: Repair) => void;
};

export function ReleaseActions({ release, hasTests, update, onUpgrade, onRepair }: Props) {
  const isFree = !isHeld(release);
  const repair = (repair: Repair) => () => onRepair(repair);
  return (
    <>
      {isFree && update && (
        <Button variant="quiet" onClick={() => onUpgrade({ version: update })}>
          Update to {update}…
        </Button>
      )}
      {isFree && (
        <Button icon={ArrowUp} onClick={() => onUpgrade({})}>
          Upgrade…
        </Button>
      )}
      <Menu
        items={[
          isFree && { label: "Edit values…", icon: Pencil, run: () => onUpgrade({}) },
          isFree &&
            release.revision > 1 && {
              label: "Roll back…",
              icon: Undo2,
              run: repair({ action: "rollback", revision: null }),
            },
          isFree && hasTests && { label: "Run tests…", icon: FlaskConical, run: repair({ action: "test" }) },
          !isFree && { label: "Recover…", icon: LifeBuoy, run: repair({ action: "recover", way: null }) },
          { label: "Uninstall…", icon: Trash2, danger: true, run: repair({ action: "uninstall" }) },
        ]}
      >
        <Button icon={Ellipsis} aria-label="More actions" />
      </Menu>
    </>
  );
}
