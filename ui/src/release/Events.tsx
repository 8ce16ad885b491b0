import { BellOff, SearchX } from "lucide-react";
import { useState } from "react";
import { Ago } from "../components/Ago";
import { Filter, Select } from "../components/Field";
import { Banners, Toolbar } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { StatusIcon } from "../components/Status";
import { count, matches } from "../lib/text";
import { Outdated } from "./Outdated";
import styles from "./Release.module.css";
import type { Target } from "./target";
import { useEvents } from "./useLive";

const KINDS = ["All events", "Warnings"] as const;

export function Events({ target }: { target: Target }) {
  const { data, error, refetch } = useEvents(target);
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState<(typeof KINDS)[number]>("All events");
  if (error && !data?.length) return <Failed problem={error} retry={refetch} />;
  if (!data) return <Loading>Reading events…</Loading>;
  if (data.length === 0) {
    return (
      <Empty icon={BellOff} title="No recent events">
        A cluster keeps events for about an hour.
      </Empty>
    );
  }
  const events = data.filter(
    ({ warning, kind, name, reason, message }) =>
      (warning || shown !== "Warnings") && matches(filter, kind, name, reason, message),
  );
  return (
    <>
      <Banners>
        <Outdated problem={error} retry={refetch} />
      </Banners>
      <Toolbar>
        <Filter label="Filter events" value={filter} onChange={setFilter} controls="events" />
        <Select label="Events to show" options={KINDS} value={shown} onChange={setShown} />
        <span className="muted truncate">{count(events.length, "event")}</span>
      </Toolbar>
      {events.length === 0 ? (
        <Empty icon={SearchX} title="No event matches" />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <ol id="events" aria-label="Events" className={styles.events} tabIndex={0}>
          {events.map(({ id, time, warning, kind, name, reason, message, count }) => (
            <li key={id}>
              <span className={styles.sign}>{warning && <StatusIcon tone="warning" label="Warning" />}</span>
              <span className="truncate">
                <strong>{reason}</strong>{" "}
                <span className="muted">
                  {kind} {name}
                </span>
              </span>
              <span className="muted">
                {count > 1 && `${count} times · `}
                <Ago time={time} />
              </span>
              <p>{message}</p>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
