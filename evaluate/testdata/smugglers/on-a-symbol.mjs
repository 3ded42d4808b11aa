// ^$
// A new global is deleted after each process, so sharing goes on.
export const seen = (globalThis[Symbol.for('seen')] ??= new Set());
