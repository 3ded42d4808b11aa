// ^$
// A new global is deleted after each process, so sharing goes on.
export const seen = (globalThis.seen ??= new Set());
