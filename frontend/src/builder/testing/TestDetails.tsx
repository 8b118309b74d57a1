import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { isEnter } from "../../chat/keys";
import { ApiError, messageOf } from "../api";
import { asText, parse, stringify } from "../json";
import { TextEditor } from "../properties/TextEditor";
import { getState, notify } from "../store/store";
import { IconButton } from "../ui/IconButton";
import { TestScript } from "./TestScript";
import { replaceTest, runTests } from "./tests";
import type { FlowTest, TestResult } from "./types";

function TestEditor({ test, onDone }: { test: FlowTest; onDone: (test?: FlowTest) => void }) {
  const [text, setText] = useState(() => stringify(test, 2));
  const [error, setError] = useState("");

  /** The server reads it first, since a test that it cannot read would keep the bot from being saved. */
  async function apply() {
    try {
      const edited = parse<FlowTest>(text);
      await runTests(getState().draft, [edited]);
      onDone(edited);
    } catch (refusal) {
      setError(refusal instanceof ApiError ? refusal.message : `This is not JSON: ${messageOf(refusal)}`);
    }
  }

  return (
    <div className="step-details">
      <TextEditor kind="json" label="The test as JSON" value={text} onChange={setText} />
      {error && (
        <p className="problem error" role="alert">
          {error}
        </p>
      )}
      <div className="actions">
        <button type="button" className="button primary" onClick={apply}>
          Apply
        </button>
        <button type="button" className="button" onClick={() => onDone()}>
          Cancel
        </button>
      </div>
    </div>
  );
}

interface Props {
  index: number;
  test: FlowTest;
  result?: TestResult;
  /** Whether the result is of the test and the flow as they are now. */
  isCurrent: boolean;
  onDeleted: () => void;
}

export function TestDetails({ index, test, result, isCurrent, onDeleted }: Props) {
  const [editing, setEditing] = useState(false);
  const replace = (other: FlowTest) => replaceTest(index, other);

  function rename(field: HTMLInputElement) {
    field.value = field.value.trim() || test.name;
    if (field.value !== test.name) replace({ ...test, name: field.value } as FlowTest);
  }

  function remove() {
    replaceTest(index);
    onDeleted();
    notify(`Deleted “${test.name}”. Undo brings it back.`);
  }

  function finishEditing(edited?: FlowTest) {
    if (edited) replace(edited);
    setEditing(false);
  }

  if (editing) return <TestEditor test={test} onDone={finishEditing} />;
  return (
    <div className="step-details">
      <div className="test-tools">
        <input
          key={test.name}
          aria-label="Test name"
          maxLength={200}
          defaultValue={test.name}
          onBlur={(event) => rename(event.target)}
          onKeyDown={(event) => isEnter(event.nativeEvent) && event.currentTarget.blur()}
        />
        <IconButton icon={Pencil} label="Edit the test" onClick={() => setEditing(true)} />
        <IconButton icon={Trash2} label="Delete the test" onClick={remove} />
      </div>
      {test.description && <p className="hint">{asText(test.description)}</p>}
      <TestScript test={test} result={result} onAccept={isCurrent ? replace : undefined} />
    </div>
  );
}
