// A query's key is `[command, request]`. Answers stay fresh until an event says otherwise.
import { QueryClient, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import type { Event, Problem } from "../wire";
import { type Command, call, type Request, type Response } from "./transport";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: Problem;
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      retry: false,
      networkMode: "always",
      refetchOnWindowFocus: false,
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

type Options<C extends Command> = Omit<UseQueryOptions<Response<C>>, "queryKey" | "queryFn">;

function query<C extends Command>(command: C, request: Request<C>) {
  return { queryKey: [command, request], queryFn: () => call(command, request) };
}

export function useCall<C extends Command>(command: C, request: Request<C>, options?: Options<C>) {
  return useQuery<Response<C>>({ ...query(command, request), ...options });
}

export function prefetch<C extends Command>(command: C, request: Request<C>) {
  return queryClient.prefetchQuery(query(command, request));
}

/** Asks again wherever the answer is on screen; `request` may be any part of one. */
export async function refresh<C extends Command>(command: C, request: Partial<Request<C>> = {}) {
  const queryKey = [command, request];
  const join = { cancelRefetch: false };
  // An answer on its way may predate the change. Waiting for it also folds a burst of events into one call.
  if (queryClient.isFetching({ queryKey })) {
    await queryClient.refetchQueries({ queryKey, fetchStatus: "fetching" }, join);
  }
  await queryClient.invalidateQueries({ queryKey }, join);
}

const FROM_STATE = [
  "terraform",
  "add_ons",
  "starting_values",
  "check_values",
  "recipe",
  "state_choices",
  "moved_bindings",
] as const;

const ON_RECORDS = [
  "releases",
  "release_scope",
  "release",
  "editable_values",
  "moved_bindings",
  "release_history",
  "release_overview",
  "release_drift",
  "release_events",
] as const;

/** What else an event makes stale, besides the command of its own name. */
const DEPENDENTS: Partial<Record<Event["type"], readonly Command[]>> = {
  sources: ["plan_connect", "export_stack", ...FROM_STATE],
  contexts: ["plan_connect", "clutter", "proxy", "check_connection"],
  runs: ["run_log"],
  stack: ["export_stack"],
};

export function invalidate(event: Exclude<Event, { type: "show" | "visibility" }>) {
  if (event.type === "workloads") refresh("releases", { context: event.context });
  else if (event.type === "releases")
    for (const command of ON_RECORDS) refresh(command, { context: event.context });
  else for (const command of [event.type, ...(DEPENDENTS[event.type] ?? [])]) refresh(command);
}

/** Asks a cluster again for all that is on screen. */
export function retryCluster(context: string) {
  refresh("server_info", { context });
  refresh("namespaces", { context });
  invalidate({ type: "releases", context });
}

export function isUnreachable(context: string) {
  return queryClient.getQueryState(["releases", { context }])?.error?.code === "unreachable";
}

/** Stops following a cluster, and drops its answers: no event would mark them stale. */
export function leaveCluster(context: string) {
  queryClient.removeQueries({ predicate: ({ queryKey }) => contextOf(queryKey[1]) === context });
  call("leave_cluster", { context }).catch(console.error);
}

function contextOf(request: unknown) {
  return (request as { context?: string }).context;
}
