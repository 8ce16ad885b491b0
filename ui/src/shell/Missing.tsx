import { SearchX } from "lucide-react";
import { Button } from "../components/Button";
import { Empty, Loading } from "../components/Placeholder";
import { useInventory } from "./inventory";
import { navigate } from "./route";

/** For a page whose subject has gone, or has only just been made and is not listed yet. */
export function Missing({ title, children }: { title: string; children: string }) {
  const { sourcesQuery, contextsQuery } = useInventory();
  if (sourcesQuery.isFetching || contextsQuery.isFetching) return <Loading />;
  return (
    <Empty
      icon={SearchX}
      title={title}
      actions={<Button onClick={() => navigate({ at: "home" })}>Go to overview</Button>}
    >
      {children}
    </Empty>
  );
}
