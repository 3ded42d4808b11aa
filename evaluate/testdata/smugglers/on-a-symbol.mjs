// globalThis
export const seen = (globalThis[Symbol.for('seen')] ??= new Set());
