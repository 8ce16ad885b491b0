import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient } from "../backend/queries";
import { call } from "../backend/transport";
import type { LogPage } from "../wire";
import type { Target } from "./target";

const LINES_KEPT = 10_000;

/** The logs of a release's pods in order of time, growing for as long as this is mounted. */
export function useLogs(target: Target) {
  const [reader] = useState(() => String(Math.random()));
  const queryKey = ["release_logs", { ...target, reader }];
  return useQuery({
    queryKey,
    async queryFn(): Promise<LogPage> {
      const { lines = [], cursor = 0 } = queryClient.getQueryData<LogPage>(queryKey) ?? {};
      const page = await call("release_logs", { ...target, reader, cursor });
      if (page.lines.length === 0) return { ...page, lines };
      const merged = [...lines, ...page.lines].sort((a, b) =>
        a.time < b.time ? -1 : Number(a.time > b.time),
      );
      return { ...page, lines: merged.slice(-LINES_KEPT) };
    },
    refetchInterval: ({ state }) => (state.error && state.error.code !== "unreachable" ? false : 600),
    structuralSharing: false,
    gcTime: 0,
  });
}
