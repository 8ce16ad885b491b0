import { Package } from "lucide-react";
import { Empty } from "../../components/Placeholder";
import type { Draft } from "../draft";

export function AddOns(_: { draft: Draft }) {
  return (
    <Empty icon={Package} title="No chart chosen">
      Pick one to read about it. Nothing changes until you have reviewed it.
    </Empty>
  );
}
