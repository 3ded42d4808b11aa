// What runtime.go offers to these scripts, and to no packet.
declare module 'host' {
  export const format: number;
  export const seed: number;
  export const epoch: number;
  export function toBase64(text: string): string;
  export function fromBase64(encoded: string): string;
  export function sha256(encoded: string): string;
  /** Puts a question to the harness: a JSON array of a topic and its arguments. */
  export function ask(question: string): any;
}

declare module 'referee' {
  const referee: any;
  export = referee;
}
