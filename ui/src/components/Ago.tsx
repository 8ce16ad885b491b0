import { useNow } from "../lib/hooks";
import { ago } from "../lib/time";

export function Ago({ time }: { time: string }) {
  const now = useNow(30_000);
  return (
    <time dateTime={time} title={new Date(time).toString()}>
      {ago(time, now)}
    </time>
  );
}
