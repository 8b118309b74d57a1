/** As a `ref`, brings its element into view when it appears. */
export function scrollTo(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
}
