import { useCall } from "../backend/queries";
import { ProblemNotice } from "../components/Notice";

export function KubeconfigProblems() {
  const { data, error } = useCall("contexts", {}, { retryOnMount: false });
  const problems = error ? [error] : (data?.problems ?? []);
  return problems.map((problem) => <ProblemNotice key={problem.message} problem={problem} tone="warning" />);
}
