import { keepPreviousData } from "@tanstack/react-query";
import { useEffect } from "react";
import { refresh, useCall } from "../../backend/queries";
import { matches } from "../../lib/text";
import type { AddOn, ChartSearch } from "../../wire";
import type { Draft } from "../draft";
import { chooseChart } from "../store";
import { useAddOns } from "./AddOns";
import { addOnRow, addressRow, hubRow, listedRow, localRow } from "./rows";

/** For a release that exists, and keeps its own name and version. */
const asSource = ({ source }: AddOn, version: string) => chooseChart({ ...source, version });

/** What the search box finds. The cached indexes answer at once, and again when newer ones have come. */
export function useCharts({ context, picker, unsourced }: Draft) {
  const text = picker.text.trim();
  const installed: [string, string] | null = unsourced && [unsourced.chart, unsourced.version];
  // No event tells of new charts or repositories, so look whenever the step is shown.
  const local = useCall("local_charts", {}, { staleTime: 0 });
  const { addOns, open } = useAddOns(context);
  const update = useCall("update_repositories", {}, { staleTime: 0 });
  const search = useCall(
    "search_charts",
    { query: { text, repo: picker.repo, installed } },
    { gcTime: 0, placeholderData: keepPreviousData },
  );
  const onHub = picker.hub === text;
  const hub = useCall("search_hub", { text }, { enabled: onHub });
  useEffect(() => {
    if (update.dataUpdatedAt) refresh("search_charts");
  }, [update.dataUpdatedAt]);

  function rowsFor(found: ChartSearch | undefined) {
    if (onHub) return hub.data?.map(hubRow) ?? [];
    if (found?.address) return [addressRow(found.address, text)];
    const nearby = picker.repo ? [] : (local.data ?? []);
    // With nothing typed, the add-ons have the other pane.
    const recommended = picker.repo || !text ? [] : addOns;
    return [
      ...recommended
        .filter(({ chart, title, description }) => matches(text, chart, title, description))
        .map((addOn) =>
          addOnRow(addOn, () => (unsourced ? asSource(addOn, unsourced.version) : open(addOn))),
        ),
      ...nearby.filter(({ name, description }) => matches(text, name, description)).map(localRow),
      // An answer leaves out the signature that the address may hold.
      ...(found?.charts ?? []).map((chart) =>
        listedRow({ ...chart, source: { ...chart.source, repo: picker.repo ?? chart.source.repo } }),
      ),
    ];
  }
  const shown = onHub ? hub : search;
  return {
    text,
    onHub,
    rows: rowsFor(search.data),
    isAddress: !!search.data?.address,
    isWaiting: shown.isPending || shown.isPlaceholderData || (!onHub && local.isPending),
    isUpdating: update.isFetching && !!search.data?.searched,
    problem: shown.error,
    /** Repositories that are searched as last cached, or not at all. */
    troubles: picker.repo || onHub ? [] : [...(update.data ?? []), ...(search.data?.problems ?? [])],
    retry: shown.refetch,
    /** Waits for the answer to what is typed now, which the rows on screen may predate. */
    openFirst: async () => rowsFor((await search.refetch()).data)[0]?.open(),
  };
}
