// globalThis
export const seen = (globalThis.seen ??= new Set());
