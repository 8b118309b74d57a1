interface Props<T extends string> {
  label: string;
  choices: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

/** A choice among two or three things, all in sight. */
export function Segments<T extends string>({ label, choices, value, onChange }: Props<T>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {(Object.keys(choices) as T[]).map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => choice !== value && onChange(choice)}
        >
          {choices[choice]}
        </button>
      ))}
    </fieldset>
  );
}
