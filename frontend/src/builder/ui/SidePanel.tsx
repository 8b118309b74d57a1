import { X } from "lucide-react";
import type { ReactNode } from "react";
import { setState } from "../store/store";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  className?: string;
  tools?: ReactNode;
  children: ReactNode;
}

export function SidePanel({ title, className = "", tools, children }: Props) {
  return (
    <aside className={`panel ${className}`} aria-label={title}>
      <div className="panel-header">
        <h2>{title}</h2>
        {tools}
        <IconButton
          icon={X}
          label={`Close ${title.toLowerCase()}`}
          onClick={() => setState({ panel: null })}
        />
      </div>
      {children}
    </aside>
  );
}
