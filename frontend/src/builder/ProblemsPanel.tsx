import { CircleCheck } from "lucide-react";
import { titleOf } from "./flow/catalog";
import { excerpt } from "./flow/edit";
import { page } from "./page";
import { jumpTo } from "./store/editing";
import { editFlow } from "./store/history";
import { useBuilder } from "./store/store";
import { bareMessage, type Problem, problemsIn } from "./store/validation";
import { SeverityIcon } from "./ui/icons";
import { SidePanel } from "./ui/SidePanel";

/** An edge to a missing node cannot be drawn, so it cannot be selected and deleted either. */
function removeDanglingEdges(): void {
  editFlow((flow) => ({ ...flow, ...excerpt(flow, new Set(flow.nodes.map(({ id }) => id))) }));
}

function ProblemRow({ problem }: { problem: Problem }) {
  const title = useBuilder((state) => {
    const node = state.draft.flow.nodes.find(({ id }) => id === problem.nodeId);
    return node && titleOf(node);
  });
  const content = (
    <>
      <SeverityIcon severity={problem.severity} />
      <span>
        <strong>{title ?? "The flow"}</strong>
        {title ? bareMessage(problem) : problem.message}
      </span>
    </>
  );
  return (
    <li>
      {title ? (
        <button type="button" className="list-row" onClick={() => jumpTo(problem.nodeId ?? "")}>
          {content}
        </button>
      ) : (
        <div className="list-row">{content}</div>
      )}
      {problem.code === "dangling_edge" && page.canEdit && (
        <button type="button" className="text-button" onClick={removeDanglingEdges}>
          Remove edges that lead nowhere
        </button>
      )}
    </li>
  );
}

export function ProblemsPanel() {
  const problems = problemsIn(useBuilder((state) => state.report));
  return (
    <SidePanel title="Problems" className="narrow">
      {problems.length ? (
        <>
          <ul className="panel-body list">
            {problems.map((problem, n) => (
              <ProblemRow key={n} problem={problem} />
            ))}
          </ul>
          <p className="panel-note">
            Errors block preview and publishing; warnings do not. A draft can always be saved.
          </p>
        </>
      ) : (
        <div className="empty">
          <CircleCheck className="good" />
          <strong>No problems</strong>
          The flow is ready to preview and publish.
        </div>
      )}
    </SidePanel>
  );
}
