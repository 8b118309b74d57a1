import { useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "../api";

/** What `load` gives, loaded again whenever `key` changes. A null key loads nothing. */
export function useLoaded<T>(key: string | null, load: () => Promise<T>): { data?: T; error?: string } {
  const [result, setResult] = useState<{ key: string; data?: T; error?: string }>();
  const start = useEffectEvent(load);
  useEffect(() => {
    if (key === null) return;
    let wanted = true;
    start().then(
      (data) => wanted && setResult({ key, data }),
      (error) => wanted && setResult({ key, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return result?.key === key ? result : {};
}
