import { queryClient, refresh, retryCluster } from "../backend/queries";

/** For after anything that may have mended a connection, or broken it. */
export function recheck(context: string) {
  retryCluster(context);
  return refresh("check_connection", { context });
}

export function retryIfFailed(context: string) {
  if (queryClient.getQueryState(["releases", { context }])?.error) retryCluster(context);
}
