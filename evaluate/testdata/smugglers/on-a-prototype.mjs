// prototype
export const seen = (Array.prototype.seen ??= new Set());
