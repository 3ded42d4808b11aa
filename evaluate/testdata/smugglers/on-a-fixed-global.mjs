// globalThis
export const { seen } = globalThis.seen ? globalThis : Object.defineProperty(globalThis, 'seen', { value: new Set() });
