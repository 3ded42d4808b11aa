// What runtime.go offers to these scripts, and to no packet.
declare module 'host' {
  export const seed: number;
  export const epoch: number;
  export function toBase64(text: string): string;
  export function fromBase64(encoded: string): string;
  export function sha256(encoded: string): string;
  export function packetFile(path: string): string | null;
  export function readFile(path: string): string | null;
  export function original(path: string): string | null;
  export function patched(path: string): string | null;
  export function runTests(requestAsJson: string): string;
}

declare module 'referee' {
  const referee: import('killpoint').Referee<unknown>;
  export = referee;
}
