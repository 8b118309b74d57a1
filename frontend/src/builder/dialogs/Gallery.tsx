import { Plus, Upload } from "lucide-react";
import { get } from "../api";
import { boundsOf } from "../canvas/viewport";
import { stepOf } from "../flow/catalog";
import { linksOf } from "../flow/exits";
import { shapeOf } from "../flow/shape";
import { chooseFile } from "../store/files";
import { replaceDraft, templateDraft } from "../store/saving";
import { getState, useBuilder } from "../store/store";
import type { Draft, Flow } from "../types";
import { closeDialog, Modal } from "../ui/Modal";
import { useLoaded } from "../ui/useLoaded";

type Template = { id: string; name: string; description: string };

/** The flow's outline, turned on its side to suit a card. */
function Thumbnail({ flow }: { flow: Flow }) {
  const { x, y, width, height } = boundsOf(flow);
  const middles = new Map(
    flow.nodes.map((node) => [
      node.id,
      { x: node.position.y + 40, y: (node.position.x + shapeOf(node).width / 2) / 2 },
    ]),
  );
  const middle = (id: string) => middles.get(id) ?? { x: 0, y: 0 };
  return (
    <svg className="thumbnail" viewBox={`${y - 40} ${x / 2} ${height + 80} ${width / 2}`} aria-hidden="true">
      {linksOf(flow).map(({ id, source, target }) => {
        const [from, to] = [middle(source), middle(target)];
        const half = (from.x + to.x) / 2;
        return <path key={id} d={`M${from.x} ${from.y}C${half} ${from.y} ${half} ${to.y} ${to.x} ${to.y}`} />;
      })}
      {flow.nodes.map((node) => (
        <rect
          key={node.id}
          data-category={stepOf(node).category}
          x={middle(node.id).x - 40}
          y={middle(node.id).y - 40}
          width={80}
          height={80}
          rx={22}
        />
      ))}
    </svg>
  );
}

async function loadTemplates(): Promise<(Template & { draft: Draft })[]> {
  const listed = await get<Template[]>("visual-builder/templates");
  return Promise.all(
    listed.map(async (template) => ({ ...template, draft: await templateDraft(template.id) })),
  );
}

/** A stored bot takes the template's flow and tests, and keeps its own name and settings. */
function apply(template: Draft): void {
  const { stored, draft } = getState();
  const settings = stored ? { ...draft.settings, tests: template.settings.tests } : template.settings;
  replaceDraft({ flow: template.flow, settings });
}

export function Gallery() {
  const { data: templates, error } = useLoaded("templates", loadTemplates);
  const isBlank = useBuilder((state) => state.draft.flow.nodes.length < 2);
  return (
    <Modal title={isBlank ? "Start a new bot" : "Templates"} className="wide">
      <p className="hint">
        {isBlank
          ? "Begin with a blank canvas, or with a working bot to make your own."
          : "A template replaces the flow on the canvas, and its tests. Undo brings them back."}
      </p>
      <div className="gallery">
        {isBlank && (
          <button type="button" onClick={closeDialog}>
            <span className="thumbnail">
              <Plus />
            </span>
            <strong>Blank canvas</strong>
            Draw your own flow, one step at a time.
          </button>
        )}
        {templates?.map(({ id, name, description, draft }) => (
          <button key={id} type="button" onClick={() => apply(draft)}>
            <Thumbnail flow={draft.flow} />
            <strong>{name}</strong>
            <span title={description}>{description}</span>
          </button>
        ))}
      </div>
      {error && <p className="problem error">{error}</p>}
      <button type="button" className="text-button" onClick={chooseFile}>
        <Upload /> Import a LiteBot or Typebot file
      </button>
    </Modal>
  );
}
