import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { ProblemNotice } from "../components/Notice";

export function KubeconfigProblems() {
  const { data, error, isFetching, refetch } = useCall("contexts", {}, { retryOnMount: false });
  const problems = error ? [error] : (data?.problems ?? []);
  // An edit is noticed by itself, but a change of permissions is not.
  return problems.map((problem) => (
    <ProblemNotice key={problem.message} problem={problem} tone="warning">
      <Button busy={isFetching} onClick={() => refetch()}>
        Read again
      </Button>
    </ProblemNotice>
  ));
}
