import { ChartNoAxesColumn, RotateCcw } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { get } from "../api";
import { fitFlow } from "../canvas/viewport";
import { stepOf, titleOf } from "../flow/catalog";
import { jumpTo } from "../store/editing";
import { botPath } from "../store/saving";
import { select, useBuilder, useOverlay } from "../store/store";
import type { Flow } from "../types";
import { IconButton } from "../ui/IconButton";
import { StepIcon } from "../ui/icons";
import { Meter } from "../ui/Meter";
import { Segments } from "../ui/Segments";
import { SidePanel } from "../ui/SidePanel";
import { useLoaded } from "../ui/useLoaded";
import { useVersionFlow } from "../versions/useVersionFlow";
import { counted } from "../words";
import { MEASURES, type Measure, type Traffic, trafficOverlay } from "./traffic";

type MeasureName = keyof typeof MEASURES;
const LABELS = Object.fromEntries(
  Object.entries(MEASURES).map(([name, { label }]) => [name, label]),
) as Record<MeasureName, string>;

interface Props {
  version: number;
  flow: Flow;
  traffic: Traffic;
  measure: Measure;
}

function Ranking({ version, flow, traffic, measure }: Props) {
  useOverlay(
    useMemo(
      () => ({ ...trafficOverlay(flow, traffic, measure), caption: `Traffic on version ${version}` }),
      [version, flow, traffic, measure],
    ),
  );
  useEffect(() => {
    select();
    fitFlow();
  }, []);
  const rows = flow.nodes
    .flatMap((node) => {
      const counts = traffic.nodes[node.id];
      return counts && measure.of(counts) ? [{ node, counts, value: measure.of(counts) }] : [];
    })
    .sort((a, b) => b.value - a.value);
  const most = rows[0]?.value;
  if (!most) return <p className="empty">{measure.none}</p>;
  const part = measure.tone === "failed" ? "error" : measure.tone ? "warning" : "accent";
  return (
    <ol className="panel-body list" aria-label={measure.label}>
      {rows.map(({ node, counts, value }) => (
        <li key={node.id}>
          <button type="button" className="list-row" onClick={() => jumpTo(node.id)}>
            <StepIcon step={stepOf(node)} />
            <span className="ranked">
              <span className="row-title">
                <strong>{titleOf(node)}</strong>
                <span>{measure.inWords(counts)}</span>
              </span>
              <Meter parts={{ [part]: value, rest: most - value }} />
              <small>{counted(counts.visits, "visit")}</small>
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}

function NoTraffic({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <ChartNoAxesColumn />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

function Versions({ botId, newest, live }: { botId: string; newest: number; live: number | null }) {
  const [version, setVersion] = useState(live ?? newest);
  const [name, setName] = useState<MeasureName>("dropOffs");
  const [loads, setLoads] = useState(0);
  const flow = useVersionFlow(botId, version);
  const { data: traffic, error = flow.error } = useLoaded(`${version} ${loads}`, () =>
    get<Traffic>(`${botPath(botId)}/versions/${version}/analytics`),
  );
  return (
    <SidePanel
      title="Analytics"
      tools={<IconButton icon={RotateCcw} label="Refresh" onClick={() => setLoads(loads + 1)} />}
    >
      <div className="summary">
        <div className="row-title">
          <h3 className="verdict">{traffic ? counted(traffic.sessions, "conversation") : "Counting…"}</h3>
          <select
            aria-label="Version"
            value={version}
            onChange={(event) => setVersion(Number(event.target.value))}
          >
            {Array.from({ length: newest }, (_, n) => newest - n).map((number) => (
              <option key={number} value={number}>
                Version {number}
                {number === live && " (live)"}
              </option>
            ))}
          </select>
        </div>
        {traffic?.sessions !== 0 && (
          <>
            <Segments label="Measure" choices={LABELS} value={name} onChange={setName} />
            <p className="hint">{MEASURES[name].meaning}</p>
          </>
        )}
      </div>
      {Boolean(traffic?.uncountedTurns) && (
        <p className="banner">The newest turns are still being counted.</p>
      )}
      {error && <p className="empty">{error}</p>}
      {traffic?.sessions === 0 && (
        <NoTraffic title={`Nobody has talked to version ${version}`}>
          Real conversations show here which way people go, and where they stop. Previews and tests are not
          counted.
          {version === live && (
            <a className="button" href={`/chat/${botId}`} target="_blank" rel="noreferrer">
              Open the chat
            </a>
          )}
          {version > 1 && (
            <button type="button" className="text-button" onClick={() => setVersion(version - 1)}>
              See version {version - 1}
            </button>
          )}
        </NoTraffic>
      )}
      {flow.data && traffic && traffic.sessions > 0 && (
        <Ranking
          key={version}
          version={version}
          flow={flow.data}
          traffic={traffic}
          measure={MEASURES[name]}
        />
      )}
    </SidePanel>
  );
}

export function AnalyticsPanel() {
  const stored = useBuilder((state) => state.stored);
  if (stored?.version)
    return <Versions botId={stored.id} newest={stored.version} live={stored.liveVersion} />;
  return (
    <SidePanel title="Analytics">
      <NoTraffic title="Nothing is published yet">
        Once people talk to the bot, the canvas shows which way they go, and where they stop.
      </NoTraffic>
    </SidePanel>
  );
}
