import {
  BadgeCheck,
  BookOpen,
  Bot,
  CircleAlert,
  Clock,
  Code,
  Flag,
  Globe,
  Hammer,
  Headset,
  LogIn,
  LogOut,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquare,
  Play,
  Plug,
  Puzzle,
  Repeat1,
  Route,
  Sparkles,
  Split,
  TriangleAlert,
  Type,
  Undo2,
  Variable,
  Workflow,
  Wrench,
} from "lucide-react";
import type { Step } from "../types";

const ICONS: Record<string, LucideIcon> = {
  "badge-check": BadgeCheck,
  "book-open": BookOpen,
  bot: Bot,
  clock: Clock,
  code: Code,
  flag: Flag,
  globe: Globe,
  hammer: Hammer,
  headset: Headset,
  "log-in": LogIn,
  "log-out": LogOut,
  "message-circle-question": MessageCircleQuestion,
  "message-square": MessageSquare,
  play: Play,
  plug: Plug,
  "repeat-1": Repeat1,
  route: Route,
  sparkles: Sparkles,
  split: Split,
  type: Type,
  "undo-2": Undo2,
  variable: Variable,
  workflow: Workflow,
  wrench: Wrench,
};

export function StepIcon({ step }: { step: Step }) {
  const Icon = ICONS[step.icon] ?? Puzzle;
  return (
    <span className="step-icon" data-category={step.category}>
      <Icon />
    </span>
  );
}

export function SeverityIcon({ severity }: { severity: "error" | "warning" }) {
  return severity === "error" ? <CircleAlert className="error" /> : <TriangleAlert className="warning" />;
}
