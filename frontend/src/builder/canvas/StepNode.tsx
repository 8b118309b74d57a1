import { Handle, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";
import { stepOf, titleOf } from "../flow/catalog";
import { ERROR } from "../flow/exits";
import { HEADER } from "../flow/shape";
import { useBuilder } from "../store/store";
import { bareMessage, problemsAt } from "../store/validation";
import { SeverityIcon, StepIcon } from "../ui/icons";
import { type CanvasNode, handleOf, INLET } from "./elements";

/** Text with each `{{path}}` set off. */
function WithVariables({ text }: { text: string }) {
  return text.split(/\{\{ *([^{}]+?) *\}\}/).map((piece, n) => (n % 2 ? <var key={n}>{piece}</var> : piece));
}

function ProblemMark({ nodeId }: { nodeId: string }) {
  const problems = useBuilder((state) => problemsAt(state.overlay?.flow ? null : state.report, nodeId));
  const [worst] = problems;
  if (!worst) return null;
  const text = problems.map(bareMessage).join("\n");
  return (
    <span className={`node-problem ${worst.severity}`} role="img" aria-label={text} title={text}>
      <SeverityIcon severity={worst.severity} />
    </span>
  );
}

const Card = memo(function Card({ node, shape, routesErrors, entered }: CanvasNode["data"]) {
  const mark = useBuilder((state) => state.overlay?.nodes.get(node.id));
  const step = stepOf(node);
  const { summary, exits } = shape;
  return (
    <div className="node" data-category={step.category} data-tone={mark?.tone}>
      <div className="node-header">
        <StepIcon step={step} />
        <span className="node-title">{titleOf(node)}</span>
        <ProblemMark nodeId={node.id} />
      </div>
      {summary.text && (
        <div
          className={summary.isCode ? "node-text code" : "node-text"}
          style={{ WebkitLineClamp: shape.lines }}
        >
          {summary.isCode ? summary.text : <WithVariables text={summary.text} />}
        </div>
      )}
      {(summary.details.length > 0 || summary.writes) && (
        <div className="node-details">
          <span>
            <WithVariables text={summary.details.join(" · ")} />
          </span>
          {summary.writes && <var title="Saved in this variable">→ {summary.writes}</var>}
        </div>
      )}
      {shape.showsExits && (
        <div className="node-exits">
          {exits.map(({ name, label, width, known }) => (
            <span key={name} className={known ? undefined : "error"} style={{ width }} title={label}>
              {label}
            </span>
          ))}
        </div>
      )}
      {mark?.badge && <span className="node-badge">{mark.badge}</span>}
      {(!step.entry || entered) && (
        <Handle type="target" id={INLET} position={Position.Top} isConnectableStart={false} />
      )}
      {exits.map(({ name, x }) => (
        <Handle key={name} type="source" id={handleOf(name)} position={Position.Bottom} style={{ left: x }} />
      ))}
      {(step.errorRoute || routesErrors) && (
        <Handle
          type="source"
          id={handleOf(ERROR)}
          position={Position.Right}
          className={routesErrors ? "on-error used" : "on-error"}
          style={{ top: HEADER / 2 }}
          title="On error"
        />
      )}
    </div>
  );
});

export function StepNode({ data }: NodeProps<CanvasNode>) {
  return <Card {...data} />;
}
