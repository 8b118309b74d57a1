import { useEffect } from "react";
import { setState, useBuilder } from "../store/store";

/** An open dialog covers the page and makes it inert, so it shows the toast itself. */
export function Toast() {
  const toast = useBuilder((state) => state.toast);
  useEffect(() => {
    if (!toast) return;
    const timer = setTimeout(() => setState({ toast: null }), toast.isError ? 8000 : 3000);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div className="toasts" role="status">
      {toast && <div className={toast.isError ? "toast failure" : "toast"}>{toast.text}</div>}
    </div>
  );
}
