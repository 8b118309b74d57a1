import { X } from "lucide-react";
import type { ReactNode } from "react";
import { setState } from "../store/store";
import { IconButton } from "./IconButton";
import { Toast } from "./Toast";

export const closeDialog = (): void => setState({ dialog: null });

function show(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  dialog?.focus();
}

export function Modal({
  title,
  className = "",
  children,
}: {
  title: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    <dialog
      ref={show}
      className={`modal ${className}`}
      aria-label={title}
      tabIndex={-1}
      onClose={closeDialog}
    >
      <div className="modal-header">
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </div>
      {children}
      <Toast />
    </dialog>
  );
}
