import { CircleCheck, CircleDashed, CircleX, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = {
  good: CircleCheck,
  warning: TriangleAlert,
  error: CircleX,
  muted: CircleDashed,
  busy: LoaderCircle,
};

/** How a check came out, as the heading of its results. */
export function Verdict({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <h3 className="verdict">
      <Icon className={tone} />
      <span>{children}</span>
    </h3>
  );
}
