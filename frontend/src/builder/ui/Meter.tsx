type Part = "good" | "warning" | "error" | "accent" | "unknown" | "rest";

/** Shares of a whole as one bar. The numbers must stand beside it in words. */
export function Meter({ parts }: { parts: Partial<Record<Part, number>> }) {
  return (
    <span className="meter" aria-hidden="true">
      {Object.entries(parts).map(
        ([part, size]) => size > 0 && <span key={part} data-part={part} style={{ flexGrow: size * 1000 }} />,
      )}
    </span>
  );
}
