import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** Fields that are folded away, unless some of them are in use. */
export function Fold({ title, inUse = 0, children }: { title: string; inUse?: number; children: ReactNode }) {
  const [open, setOpen] = useState(inUse > 0);
  return (
    <details className="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {title}
        {inUse > 0 && <small>{inUse} set</small>}
      </summary>
      {open && <div className="form">{children}</div>}
    </details>
  );
}
