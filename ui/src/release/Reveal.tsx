import { Eye, EyeOff } from "lucide-react";
import { Button } from "../components/Button";

type Props = { revealed: boolean; busy: boolean; onChange: (revealed: boolean) => void };

export function Reveal({ revealed, busy, onChange }: Props) {
  return (
    <Button variant="quiet" icon={revealed ? EyeOff : Eye} busy={busy} onClick={() => onChange(!revealed)}>
      {revealed ? "Hide secrets" : "Reveal secrets"}
    </Button>
  );
}
